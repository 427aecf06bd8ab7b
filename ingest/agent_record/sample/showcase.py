"""The sample's latest session, whose last task has one of everything that a timeline draws."""

from agent_record.sample.transcript import SMALL, Home, Transcript

COMMIT = 'git add -A && git commit -m "Keep money in integer cents"'
REFUND_FAILURE = (
    "FAILED tests/test_refunds.py::test_split_three_ways - assert 999 == 1000\n"
    "1 failed, 211 passed in 21.40s"
)


def play_showcase(home: Home) -> None:
    agent = home.session("shop", "Fix rounding in checkout totals", days_ago=1, hour=14.1)
    agent.ask("A customer was charged $59.96 for a cart that showed $59.97. Find the cause.")
    agent.grep(r"round\(")
    agent.read("shop/cart.py", "shop/checkout.py", tokens=6_000)
    agent.bash("python -c 'print(int(19.99 * 3 * 100))'")
    agent.say("Prices are floats. The cart rounds its total and checkout truncates it.", 8)

    agent.ask(
        "Move all money from floats to integer cents, including refunds and the payment "
        "provider's API. Have it reviewed, then commit.",
        after=150,
    )
    agent.skill("database-migrations")
    agent.bash("git status --short && git log --oneline -5")
    agent.join(_survey_code(agent), _survey_provider(agent), _survey_reports(agent))
    agent.say("Fourteen places use floats. Should old orders be converted too, or only new?", 7)
    agent.ask("Convert them too, in a migration.", after=45)
    agent.edit("shop/money.py", "migrations/0042_cents.py", think=14, tool="Write")
    agent.read("shop/refunds.py", "shop/reports.py", "tests/test_refunds.py", tokens=19_000)
    agent.edit("shop/cart.py", "shop/checkout.py", "shop/refunds.py")
    agent.bash("pytest -q", 22, REFUND_FAILURE, tokens=24_000)
    agent.compact()
    agent.edit("shop/refunds.py", think=12)
    agent.bash("pytest -q", 21)
    agent.gated(COMMIT, "review", "no_verdict", "Have the change reviewed before committing.")
    agent.join(_review(agent))
    agent.gated(COMMIT, "review", "accepted")
    agent.say(
        "Money is now integer cents in the cart, checkout, refunds and reports, and migration 0042 "
        "converts old orders. A split refund lost a cent, so the remainder now goes to the first "
        "share. All 212 tests pass, the reviewer accepted the change, and it is committed.",
        8,
    )


def _survey_code(parent: Transcript) -> Transcript:
    brief = "List every place that stores, adds or rounds money, with its type."
    agent = parent.spawn("Explore", "Find every use of money", brief, SMALL)
    agent.grep("price|total|amount")
    agent.read("shop/models.py", "shop/discounts.py", "shop/tax.py")
    agent.bash("git grep -n 'float(' -- shop")
    agent.read("shop/refunds.py")
    agent.say("Fourteen uses in six modules. Refunds divide a total, so they need a rule.", 11)
    return agent


def _survey_provider(parent: Transcript) -> Transcript:
    brief = "Find out which unit the payment provider expects, and what we send it."
    agent = parent.spawn("general-purpose", "Check the payment provider's API", brief)
    agent.read("shop/payments/client.py")
    agent.fetch("https://payments.example.com/docs/v1/amounts", 2, "Request failed with status 404")
    agent.fetch("https://payments.example.com/docs/v2/amounts", 9)
    nested = agent.spawn("Explore", "Trace the webhook amounts", "Follow `amount` inward.", SMALL)
    nested.grep("amount_received")
    nested.read("shop/payments/webhooks.py", "tests/test_webhooks.py")
    nested.say("The webhook divides cents by 100 and stores the float.", 6)
    agent.join(nested)
    agent.say("The provider uses cents. We convert both ways, and need not.", 9, final_count=False)
    return agent


def _survey_reports(parent: Transcript) -> Transcript:
    brief = "Check whether the finance reports depend on prices being floats."
    agent = parent.spawn("Explore", "Check the finance reports", brief, SMALL)
    agent.read("shop/reports.py", "sql/monthly_revenue.sql")
    agent.give_up("API Error: 529 Overloaded")
    return agent


def _review(parent: Transcript) -> Transcript:
    brief = "Review the uncommitted change for lost cents and for an unsafe migration."
    agent = parent.spawn("reviewer", "Review the move to cents", brief)
    agent.skill("code-review")
    agent.bash("git diff --stat && git diff", tokens=11_000)
    agent.read("migrations/0042_cents.py")
    agent.bash("pytest -q tests/test_refunds.py tests/test_migrations.py", 12)
    agent.say("Accept. Shares always add up to the total, and the migration reverses.", 13)
    agent.log("verdict", verdict="accept")
    return agent
