"""Spares a slow pattern the lines of a long text that cannot match it."""

from collections.abc import Callable, Iterable


def outline(text: str) -> str:
    """In lower-case ASCII, and as long as the text: what clues are looked for in."""
    return text.encode("ascii", "replace").lower().decode()


def change_lines(text: str, seen: str, clues: Iterable[str], change: Callable[[str], str]) -> str:
    """Apply `change` to each line in which `seen`, an outline of the text, holds a clue."""
    lines = set()
    for clue in filter(seen.__contains__, clues):
        end = 0
        while (place := seen.find(clue, end)) >= 0 and end < len(text):
            end = seen.find("\n", place) + 1 or len(text)
            lines.add((seen.rfind("\n", 0, place) + 1, end))
    pieces: list[str] = []
    done = 0
    for start, end in sorted(lines):
        pieces += text[done:start], change(text[start:end])
        done = end
    return "".join([*pieces, text[done:]])
