import pytest

from agent_record.text.markdown import PARSED_CHARACTERS, tree


def test_blocks_and_spans_become_nodes():
    assert tree("# Plan\n\n3. *a* `b`\n4. [c](https://x.test)\n\n```sh\nls\n```") == [
        ["h1", "Plan"],
        ["ol", "3", ["li", ["em", "a"], " ", ["code", "b"]], ["li", ["a", "https://x.test", "c"]]],
        ["pre", "ls"],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "inside"),
    [
        ("<img src=x onerror=alert(1)>", "<img src=x onerror=alert(1)>"),
        ("[a](javascript:alert(1))", "[a](javascript:alert(1))"),
        ("[a](/record/-/logout)", ["span", "a"]),
        ("[a](//x.example)", ["span", "a"]),
        ("![cat](https://x.example/c.png)", ["a", "https://x.example/c.png", "[image: cat]"]),
    ],
)
def test_no_html_image_or_script_link_gets_through(text, inside):
    assert tree(text) == [["p", inside]]


@pytest.mark.parametrize(
    "text",
    ["*" * 3000 + "x" + "*" * 3000, ">" * 40 + " x", "[" * (PARSED_CHARACTERS + 1)],
    ids=["emphasis", "quotes", "long"],
)
def test_deep_or_long_text_is_given_as_it_is(text):
    assert tree(text) == [["pre", text]]
