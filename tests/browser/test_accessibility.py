import pytest
from axe_playwright_python.sync_playwright import Axe


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 375)])
def test_no_serious_finding_and_no_sideways_scroll(site, showcase, scheme, width):
    site.page.emulate_media(color_scheme=scheme)
    site.page.set_viewport_size({"width": width, "height": 800})
    [(failed,)] = site.sql("select id from steps where step = 'agent' and error like '%529%'")
    pages = [
        ("overview", {"gate": "review"}),
        ("overview", {"q": "refund"}),
        ("session_tasks", {"session": showcase["session"]}),
        ("trace", {**showcase, "select": failed}),
        *(("trace", {**showcase, "view": view}) for view in ("conversation", "changes", "cost")),
        ("trace", {"session": "twin"}),
    ]
    for name, parameters in pages:
        page = site.open(name, **parameters)
        violations = Axe().run(page).response["violations"]
        serious = [
            (violation["id"], violation["nodes"][0]["html"])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        ]
        assert serious == [], (name, parameters)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    site.expect_refusals()
