"""Markdown as a tree that a page draws node by node, so that no text ever becomes markup."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Text, or [tag, child, ...]. A link's first child is its address, and a numbered list's its start.
Node = str | list[Any]

PARSED_CHARACTERS = 64_000  # longer text is shown as it is: the parser takes a second a megabyte
DEEPEST = 18  # so is text nested deeper, which the parser would drop
_LINKED = ("http://", "https://", "mailto:")


def tree(text: str) -> list[Node]:
    if len(text) <= PARSED_CHARACTERS:
        with suppress(RecursionError):
            return _nodes(_parser().parse(text))
    return [["pre", text]]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _nodes(tokens: Sequence["Token"]) -> list[Node]:
    open_nodes: list[list[Any]] = [[]]
    for token in tokens:
        if token.hidden:  # the paragraph around an item of a tight list
            continue
        if token.nesting > 0:
            open_nodes[-1].append(node := _opening(token))
            open_nodes.append(node)
            if len(open_nodes) > DEEPEST:
                raise RecursionError
        elif token.nesting < 0:
            open_nodes.pop()
        else:
            open_nodes[-1] += _leaves(token)
    return open_nodes[0]


def _opening(token: "Token") -> list[Any]:
    if token.tag == "a":
        return _link(str(token.attrs["href"]))
    return ["ol", str(token.attrs.get("start", 1))] if token.tag == "ol" else [token.tag]


def _link(address: str) -> list[Any]:
    return ["a", address] if address.lower().startswith(_LINKED) else ["span"]


def _leaves(token: "Token") -> list[Node]:
    match token.type:
        case "inline":
            return _nodes(token.children or ())
        case "image":  # linked, and never fetched
            return [[*_link(str(token.attrs["src"])), f"[image: {token.content}]"]]
        case "fence" | "code_block":
            return [["pre", token.content.removesuffix("\n")]]
        case "code_inline":
            return [["code", token.content]]
        case "softbreak" | "hardbreak" | "hr":
            return [[token.tag]]
    return [token.content] if token.content else []
