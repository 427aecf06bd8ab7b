"""The sample's earlier sessions: ordinary work on three projects, for the overview to show."""

from typing import NamedTuple

from agent_record.sample.transcript import SMALL, Home, Transcript


class Request(NamedTuple):
    prompt: str
    file: str
    reply: str
    failure: str = ""  # what the first test run prints
    size: int = 1  # rounds of reading and editing; a large request also uses subagents


TESTS = {"shop": "pytest -q", "storefront": "npm test", "deploy": "terraform validate"}
# Days ago, project, title, and the session's tasks.
SESSIONS = (
    (9, "shop", "Discount codes", (
        Request("Add single-use discount codes with an expiry date.", "shop/discounts.py",
            "Codes now expire, and each can be redeemed once.", size=5),
        Request("Reject a code that would make the total negative.", "shop/cart.py",
            "A discount now stops at the cart's total.", "FAILED test_cart.py::test_free_order"),
    )),
    (8, "storefront", "Keyboard access in the cart", (
        Request("Make the cart drawer usable with the keyboard alone.", "src/CartDrawer.tsx",
            "The drawer holds the focus and closes on Escape.", size=3),
        Request("Announce quantity changes to screen readers.", "src/Quantity.tsx",
            "Each change is now announced in a live region."),
    )),
    (7, "deploy", "Nightly backups", (
        Request("Back up the orders database nightly and keep 30 days.", "backups.tf",
            "Backups run at 03:00 UTC.", "Error: Unsupported argument \"retention\"", 2),
    )),
    (5, "shop", "Slow order history", (
        Request("Order history takes four seconds to load. Speed it up.", "shop/orders.py",
            "It made one query for each order. It now makes two in all.", size=4),
        Request("Paginate the order history, 25 to a page.", "shop/views.py",
            "The history now has pages.", "FAILED test_views.py::test_last_page", 2),
        Request("Document the new page parameter.", "docs/api.md", "The API page describes it."),
    )),
    (4, "storefront", "Upgrade the router", (
        Request("Upgrade the router to its next major version and fix what breaks.",
            "src/routes.tsx",
            "All 31 routes use the new loaders.", "TypeError: useHistory is not a function", 12),
    )),
    (3, "shop", "Flaky webhook test", (
        Request("The webhook retry test fails one run in ten. Fix the cause.", "shop/retries.py",
            "The test raced the real clock. Retries now take a clock.",
            "FAILED test_webhooks.py::test_retry - TimeoutError", 3),
    )),
    (3, "deploy", "Alert on failed payments", (
        Request("Alert when more than 2% of payments fail in ten minutes.", "alerts.tf",
            "The alert goes to whoever is on call."),
    )),
    (2, "storefront", "Product image sizes", (
        Request("Serve product images at the size that the screen needs.", "src/ProductImage.tsx",
            "Images now come in four widths.", size=2),
        Request("Lazy-load the images below the fold.", "src/ProductGrid.tsx",
            "Only the first row loads at once."),
    )),
)  # fmt: skip


def play_week(home: Home) -> None:
    for days_ago, project, title, requests in SESSIONS:
        agent = home.session(project, title, days_ago=days_ago, hour=home.random.uniform(9, 16))
        for request in requests:
            _work(agent, request, TESTS[project])


def _work(agent: Transcript, request: Request, tests: str) -> None:
    subject = request.file.rpartition("/")[2].partition(".")[0]
    agent.ask(request.prompt, after=400)
    agent.grep(subject)
    if request.size > 2:
        scout = agent.spawn("Explore", f"Map the code around {subject}", request.prompt, SMALL)
        scout.bash(f"git log --oneline -10 -- {request.file}")
        scout.read("README.md", request.file)
        scout.say(f"The change belongs in {request.file}.")
        agent.join(scout)
    for attempt in range(request.size):
        agent.read(request.file, tokens=7_000)
        agent.edit(request.file, request.file, think=12)
        agent.bash(tests, 14, request.failure if attempt % 3 == 0 else "", tokens=2_000)
    if request.failure:
        agent.edit(request.file)
        agent.bash(tests, 14)
    if request.size > 3:
        for verdict in ("return", "accept") if request.failure else ("accept",):
            reviewer = agent.spawn("reviewer", f"Review {subject}", "Review the change.")
            reviewer.skill("code-review")
            reviewer.bash("git diff", tokens=6_000)
            reviewer.say("Accept." if verdict == "accept" else "Return: one case has no test.", 12)
            reviewer.log("verdict", verdict=verdict)
            agent.join(reviewer)
            if verdict == "return":
                agent.edit(request.file)
    reason = "accepted" if request.size > 3 else "small_change"
    agent.gated(f'git commit -am "Update {subject}"', "review", reason)
    if request.size == 2:
        agent.gated("git push origin main", "protected-branch", "main", "Push a branch instead.")
    agent.say(request.reply)
