"""The sample's earlier sessions: ordinary work on three projects, for the overview to show."""

from typing import NamedTuple

from agent_record.sample.project import passes, query_log
from agent_record.sample.transcript import SMALL, Home, Transcript


class Errand(NamedTuple):
    prompt: str
    file: str
    plan: str
    reply: str
    failure: str = ""  # what the tests print after the first edit
    edits: int = 1
    is_large: bool = False  # it also uses subagents
    after: float = 120  # seconds since the last reply


class Checks(NamedTuple):
    command: str
    passed: str


REVIEW_SKILL = "Read the whole diff. Look for lost data, races and cases that have no test."
CHECKS = {
    "shop": Checks("pytest -q", "498 passed in 13.71s"),
    "storefront": Checks("npm test 2>&1 | tail -20", "Tests  84 passed (84)"),
    "deploy": Checks("terraform validate", "Success! The configuration is valid."),
}
# Days ago, project, title, and the session's tasks.
SESSIONS = (
    (9, "shop", "Discount codes", (
        Errand("Add single-use discount codes with an expiry date.", "shop/discounts.py",
            "A code needs a date and a flag, and redeeming must lock its row.",
            "Codes now expire, and each can be redeemed once.", edits=2, is_large=True),
        Errand("Reject a code that would make the total negative.", "shop/cart.py",
            "The total should stop at zero.", "A discount now stops at the cart's total.",
            "FAILED test_cart.py::test_free_order - assert 25 == 0", edits=2, after=1500),
    )),
    (8, "storefront", "Keyboard access in the cart", (
        Errand("Make the cart drawer usable with the keyboard alone.", "src/CartDrawer.tsx",
            "A modal `dialog` handles the focus and Escape by itself.",
            "The drawer holds the focus and closes on Escape.", is_large=True),
        Errand("Announce quantity changes to screen readers.", "src/Quantity.tsx",
            "The count needs a live region.", "Each change is now announced in a live region."),
    )),
    (7, "deploy", "Nightly backups", (
        Errand("Back up the orders database nightly and keep 30 days.", "backups.tf",
            "The database can take its own snapshots.", "Backups run at 03:00 UTC.",
            'Error: Unsupported argument "retention"', edits=2),
    )),
    (5, "shop", "Slow order history", (
        Errand("Order history takes four seconds to load. Speed it up.", "shop/orders.py",
            "Each order's lines are fetched apart. They can come in one query.",
            "It made one query for each order. It now makes two in all.", is_large=True),
        Errand("Paginate the order history, 25 to a page.", "shop/views.py",
            "The view can slice the query.", "The history now has pages.",
            "FAILED test_views.py::test_last_page - assert [] != []", edits=2, is_large=True),
        Errand("Document the new page parameter.", "docs/api.md",
            "It belongs under `GET /orders`.", "The API page describes it.", after=2400),
    )),
    (4, "storefront", "Upgrade the router", (
        Errand("Upgrade the router to its next major version and fix what breaks.",
            "src/routes.tsx", "`Switch` has become `Routes`, and routes now take loaders.",
            "All 31 routes use the new loaders.",
            "TypeError: useHistory is not a function\nTests  31 failed | 53 passed (84)",
            edits=2, is_large=True),
    )),
    (3, "shop", "Flaky webhook test", (
        Errand("The webhook retry test fails one run in ten. Fix the cause.", "shop/retries.py",
            "The retries really sleep, so a slow machine runs out of time.",
            "The test raced the real clock. Retries now take a clock.",
            "FAILED test_webhooks.py::test_retry - TimeoutError", edits=2),
    )),
    (3, "deploy", "Alert on failed payments", (
        Errand("Alert when more than 2% of payments fail in ten minutes.", "alerts.tf",
            "This is a ratio of two counters.", "The alert goes to whoever is on call."),
    )),
    (2, "storefront", "Product image sizes", (
        Errand("Serve product images at the size that the screen needs.", "src/ProductImage.tsx",
            "The image host resizes on request, so `srcset` is enough.",
            "Images now come in four widths."),
        Errand("Lazy-load the images below the fold.", "src/ProductGrid.tsx",
            "Four products fit in the first row.", "Only the first row loads at once.", after=700),
    )),
)  # fmt: skip


def play_week(home: Home) -> None:
    for days_ago, project, title, requests in SESSIONS:
        agent = home.session(project, title, days_ago=days_ago, hour=home.random.uniform(9, 16))
        for request in requests:
            _work(agent, request, project)


def _work(agent: Transcript, request: Errand, project: str) -> None:
    subject = request.file.rpartition("/")[2].partition(".")[0]
    agent.ask(request.prompt, after=request.after)
    _look_around(agent, request, subject)
    agent.note(request.plan)
    checks = CHECKS[project]
    for number in range(request.edits):
        # In this project, edits are not allowed in advance.
        asks = agent.home.random.uniform(20, 200) if project == "storefront" else 0
        agent.edit(request.file, think=12, approved_after=asks)
        if request.failure and number == 0:
            is_piped = "|" in checks.command
            agent.bash(checks.command, 14, "" if is_piped else request.failure, request.failure)
            agent.note("That is not right yet. One more change should do it.")
    agent.bash(checks.command, 14, output=checks.passed)
    if request.is_large:
        _have_reviewed(agent, subject, is_returned=subject == "views")
    agent.commit(f"Update {subject}", "accepted" if request.is_large else "small_change")
    if project == "deploy":
        agent.gated("git push origin main", "protected-branch", "main", "Push a branch instead.")
        agent.bash(f"git push origin HEAD:{subject}", 2)
        opened = f"https://github.com/example/deploy/pull/{len(request.prompt)}"
        agent.bash(f"gh pr create --fill --head {subject}", 3, output=opened)
    agent.say(request.reply)


def _look_around(agent: Transcript, request: Errand, subject: str) -> None:
    if request.is_large:
        scout = agent.spawn("Explore", f"Map the code around {subject}", request.prompt, SMALL)
        scout.bash(f"git log --oneline -1 -- {request.file}", output=f"91c4e2a Add {subject}")
        scout.read(request.file)
        if subject == "routes":
            scout.give_up("API Error: 529 Overloaded")
            agent.miss_reason = "tools_changed"
        else:
            scout.say(f"The change belongs in {request.file}.")
        agent.join(scout)
    if subject == "orders":
        agent.note("I'll log the queries, for a small customer and for large ones.")
        for customer, orders in enumerate((40, 880, 900, 860, 890, 910, 870), 201):
            command = f"LOG_SQL=1 python -m shop.profile /orders --customer {customer}"
            agent.bash(command, 1 + orders / 200, output=query_log(orders))
    if subject == "views":
        agent.grep("history")
        agent.read("shop/orders.py", "shop/models.py", "docs/api.md")
    if agent.home.code.texts[request.file]:
        agent.read(request.file)


def _have_reviewed(agent: Transcript, subject: str, is_returned: bool) -> None:
    for verdict in ("return", "accept") if is_returned else ("accept",):
        reviewer = agent.spawn("reviewer", f"Review {subject}", "Review the change.")
        reviewer.skill("code-review", REVIEW_SKILL)
        reviewer.bash("git diff HEAD", output=agent.home.code.diff())
        reviewer.say(
            "Accept." if verdict == "accept" else "Return: show that paging is tested.", 12
        )
        reviewer.log("verdict", verdict=verdict)
        agent.join(reviewer)
        if verdict == "return":
            agent.bash(
                "pytest -v -k orders", 6, output="\n".join([*passes(64), "64 passed in 5.20s"])
            )
