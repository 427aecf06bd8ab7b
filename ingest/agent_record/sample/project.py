"""The sample's invented code, which its edits really change, and what tools print about it."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

AREAS = ("cart", "checkout", "discounts", "orders", "refunds", "reports", "tax", "webhooks")
CASES = ("empty", "one_line", "many_lines", "with_discount", "with_tax", "guest", "saved_card")


class Edit(NamedTuple):
    old: str
    new: str
    hunks: list[dict[str, Any]]  # as Claude Code writes them


class Files:
    def __init__(self) -> None:
        listed = tomllib.loads(Path(__file__).with_name("files.toml").read_text("utf-8"))
        self.texts: dict[str, str] = {path: each.get("text", "") for path, each in listed.items()}
        self.edits = {path: each.get("edits", []) for path, each in listed.items()}
        self.committed = dict(self.texts)

    def read(self, path: str) -> str:
        lines = enumerate(self.texts.get(path, "").splitlines(), 1)
        return "\n".join(f"{number}\t{line}" for number, line in lines)

    def grep(self, pattern: str, folder: str = "shop/") -> str:
        return "\n".join(
            f"{path}:{number}:{line}"
            for path, text in self.texts.items()
            for number, line in enumerate(text.splitlines(), 1)
            if path.startswith(folder) and re.search(pattern, line)
        )

    def edit(self, path: str) -> Edit:
        """Make the file's next edit."""
        before, (old, new) = self.texts[path], self.edits[path].pop(0)
        assert old in before, path
        self.texts[path] = before.replace(old, new, 1)
        hunks: list[dict[str, Any]] = []
        for line in _unified(path, before, self.texts[path])[2:]:
            if header := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
                hunks.append({"oldStart": int(header[1]), "newStart": int(header[2]), "lines": []})
            else:
                hunks[-1]["lines"].append(line)
        return Edit(old, new, hunks)

    def diff(self) -> str:
        diffs = (_unified(path, self.committed[path], text) for path, text in self.texts.items())
        return "\n".join(line for diff in diffs for line in diff)


def _unified(path: str, before: str, after: str) -> list[str]:
    sides = before.splitlines(), after.splitlines()
    return list(difflib.unified_diff(*sides, f"a/{path}", f"b/{path}", lineterm=""))


def passes(count: int) -> list[str]:
    """What `pytest -v` prints for that many tests."""
    return [
        f"tests/test_{AREAS[number * len(AREAS) // count]}.py::test_{CASES[number % len(CASES)]}"
        f"[{number // len(CASES)}] \x1b[32mPASSED\x1b[0m [{100 * (number + 1) // count:3}%]"
        for number in range(count)
    ]


def query_log(orders: int) -> str:
    return "\n".join(
        f"[sql] {3 + number * 7 % 9}.{number % 10} ms  select id, product_id, price, quantity"
        f" from order_lines where order_id = {48_000 + number * 13}"
        for number in range(orders)
    )
