"""The sample's latest session, whose last task has one of everything that a timeline draws."""

from agent_record.sample.project import passes
from agent_record.sample.transcript import SMALL, Home, Transcript
from agent_record.sample.week import REVIEW_SKILL

SUBJECT = "Keep money in integer cents"
MIGRATION_SKILL = "Number each migration, give it a `down`, and convert rows in the same step."
NO_DATABASE = (
    'psql: error: connection to server at "localhost", port 5432 failed: Connection refused'
)
REFUND_FAILURE = """
    def test_split_three_ways():
>       assert sum(split(1000, 3)) == 1000
\x1b[31mE       assert 999 == 1000\x1b[0m

tests/test_refunds.py:6: AssertionError
FAILED tests/test_refunds.py::test_split_three_ways - assert 999 == 1000
\x1b[31m1 failed\x1b[0m, 511 passed in 21.40s"""
REPLY = """Money is now integer cents in the cart, checkout and refunds, and it is committed.

- Migration `0042_cents` converts old orders, and can be reversed.
- A split refund lost a cent, so the remainder now goes to the first share.
- All 512 tests pass, and the reviewer accepted the change.

**The finance reports are not checked**, because their database was not running."""


def play_showcase(home: Home) -> None:
    agent = home.session("shop", "Fix rounding in checkout totals", days_ago=1, hour=14.1)
    agent.ask("A customer was charged $59.96 for a cart that showed $59.97. Find the cause.")
    agent.note("A missing cent is usually rounding, so I'll see where we round.")
    agent.grep(r"round\(")
    agent.read("shop/cart.py", "shop/checkout.py")
    agent.bash("python -c 'print(19.99 * 100 * 3)'", output="5996.999999999999")
    agent.say("Prices are floats. The cart rounds its total and checkout truncates it.", 8)

    agent.ask(
        "Move all money from floats to integer cents, including refunds and the payment "
        "provider's API. Have it reviewed, then commit.",
        after=900,
    )
    agent.skill("database-migrations", MIGRATION_SKILL)
    agent.bash("git status --short && git log --oneline -1", output="4be1c07 Update retries")
    agent.note(
        "This touches the code, the provider and the reports. I'll survey all three at once."
    )
    agent.join(_survey_code(agent), _survey_provider(agent), _survey_reports(agent))
    agent.say("Fourteen places use floats. Should old orders be converted too, or only new?", 7)
    agent.ask("Convert them too, in a migration.", after=45)
    agent.note("First the helpers and the migration, then each place that uses them.")
    agent.edit("shop/money.py", think=11)
    agent.edit("migrations/0042_cents.py", think=14, approved_after=70)
    agent.read("shop/refunds.py", "shop/reports.py", "tests/test_refunds.py")
    agent.edit("shop/cart.py", "shop/checkout.py", "shop/refunds.py")
    agent.bash("pytest -q 2>&1 | tail -3", 22, output=REFUND_FAILURE.split("\n\n")[1])
    agent.note("One refund test fails. I'll run it all again to see the whole report.")
    agent.bash("pytest -v", 22, "\n".join([*passes(511), REFUND_FAILURE]))
    agent.note(
        "Floor division drops the remainder: 1000 split three ways is 333 each.",
        thinking="The shares must add up to the total. Giving the odd cents to the first card is "
        "simple, and never differs from a fair split by more than a few cents.",
    )
    agent.edit("shop/refunds.py", think=12)
    agent.bash("pytest -q", 21, output="\x1b[32m512 passed\x1b[0m in 20.85s")
    agent.compact()
    agent.commit(SUBJECT, "no_verdict", "Have the change reviewed before committing.")
    agent.note("The commit hook wants a review first.")
    agent.join(_review(agent))
    agent.commit(SUBJECT, "accepted")
    agent.say(REPLY, 8)


def _survey_code(parent: Transcript) -> Transcript:
    brief = "List every place that stores, adds or rounds money, with its type."
    agent = parent.spawn("Explore", "Find every use of money", brief, SMALL)
    agent.grep("price|total|amount")
    agent.read("shop/models.py", "shop/discounts.py", "shop/tax.py")
    agent.bash("git grep -n float -- shop", output=agent.home.code.grep("float"))
    agent.read("shop/refunds.py")
    agent.say("Fourteen uses in six modules. Refunds divide a total, so they need a rule.", 11)
    return agent


def _survey_provider(parent: Transcript) -> Transcript:
    brief = "Find out which unit the payment provider expects, and what we send it."
    agent = parent.spawn("general-purpose", "Check the payment provider's API", brief)
    agent.read("shop/payments/client.py")
    docs = "https://payments.example.com/docs"
    agent.fetch(f"{docs}/v1/amounts", 2, error="Request failed with status 404")
    agent.fetch(f"{docs}/v2/amounts", 9, "Every `amount` is a whole number of cents.")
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
    agent.note("The report reads a view, so I need its definition from the database.")
    for _ in range(3):
        agent.bash(r"psql finance -c '\d+ settled_orders'", 5, NO_DATABASE)
    agent.give_up(f"it reached its limit of 5 turns. Its last command printed: {NO_DATABASE}")
    return agent


def _review(parent: Transcript) -> Transcript:
    brief = "Review the uncommitted change for lost cents and for an unsafe migration."
    agent = parent.spawn("reviewer", "Review the move to cents", brief)
    agent.skill("code-review", f"{REVIEW_SKILL} Run the tests that the change touches.")
    agent.bash("git diff HEAD", output=agent.home.code.diff())
    agent.read("migrations/0042_cents.py")
    tests = "pytest -q tests/test_refunds.py tests/test_migrations.py"
    agent.bash(tests, 12, output="31 passed in 11.62s")
    agent.say("Accept. Shares always add up to the total, and the migration reverses.", 13)
    agent.log("verdict", verdict="accept")
    return agent
