"""Writes home folders as ~, however they are spelt."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from agent_record.text.lines import change_lines, outline

# A slash or backslash: plain, escaped any number of times, or encoded for a URL, JSON or HTML.
SLASH = r"(?:\\{1,8}(?:u002f|u005c|x2f|/)?|/{1,2}|%(?:25)*(?:2f|5c)|&\#(?:x2f|47);)"
_COLON = r"(?::|%(?:25)*3a)"
_SPACE = r"(?:\\?[ ]|%(?:25)*20)"
_LETTER = r"(?:[\w@$+-]|['.](?=\w)|%(?:25)*(?:[89a-f]\w|40)|\\{1,8}u(?!002f|005c)[0-9a-f]{4})"
_NAME = rf"(?>{_LETTER}{{1,255}}(?:~\d)?)"
# The rest of a name with spaces: any words up to a backslash, or else capitalised ones.
_SURNAMES = (
    rf"(?:(?:{_SPACE}{_NAME}){{1,3}}(?=\\+(?![nrt]\b)[\w.]|%5c)"
    rf"|(?:{_SPACE}(?-i:(?=[A-Z])){_NAME}){{1,3}}(?={SLASH}|[\"']|$))?"
)
_END = r"(?![^\W_]|[._-]\w)"

_DRIVE = rf"(?:[a-z]{_COLON}|(?:{SLASH}(?:mnt|cygdrive|host_mnt))?{SLASH}[a-z]{_COLON}?)"
# What may come before /home or /Users: a disk, a share, a backup, or the a/ and b/ of a diff.
_MOUNT = (
    rf"(?:{SLASH}(?:var|usr|export|private|data\d*)|[ab]|(?:file|ssh|sftp|smb|vscode[\w-]*)://[\w.@+%-]+"
    rf"|{SLASH}(?:mnt|media|run|net|nfs|volumes|system|host\w*|backups?|wsl[\w.$]*)"
    rf"(?:{SLASH}{_NAME}){{0,3}}?)"
)
_OPENING = r"(?=[/\\%&-]|[a-z][:%/-]|file:|s[a-z]{2,3}:|vscode)"  # rules out most places quickly
# Not inside a path such as src/home/page.tsx, but after \n, %20, -I, a colour code or a diff's -.
_START = (
    rf"{_OPENING}(?!\\[a-z]:)"
    r"(?:(?<![\w.~\])*-])|(?<=\\[nrt])|(?<=%[0-9a-f]{2})(?<!%2f)(?<!%5c)|(?<=[\s\"']-[a-z])"
    r"|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)|(?<=\[m)|(?<=[\w.]\.)|(?<=[:\n]-)|(?<=^-)|(?<=\*\*))"
)
_USUAL = re.compile(
    rf"{_START}(?:"
    rf"{_DRIVE}{SLASH}(?:users|documents{_SPACE}and{_SPACE}settings){SLASH}({_NAME}{_SURNAMES})"
    rf"|(?:{_MOUNT}|{_DRIVE})?{SLASH}(?-i:home){SLASH}({_NAME})"
    rf"|{_MOUNT}?{SLASH}(?-i:Users){SLASH}({_NAME}{_SURNAMES})"
    rf"|(?:{SLASH}var)?{SLASH}(?-i:root){_END})",
    re.IGNORECASE,
)
# Clients name a project's folder after its path, with a dash for all but letters and digits.
_SLUG_START = r"(?=-|[a-zA-Z]--)(?<![^\W_])(?:[a-zA-Z]-|-mnt-[a-z]|(?<=[/\\])-)?-"
_SLUG = re.compile(
    rf"(?<=[/\\]){_SLUG_START}(?:(?:home|Users)-[a-zA-Z0-9]+|root(?![^\W_]))"
    rf"|{_SLUG_START}(?:home|Users)-[a-zA-Z0-9]+(?=-)"
)


def user_of(path: str) -> str | None:
    """The owner of the usual home folder that a path is in."""
    match = _USUAL.match(path)
    return next(filter(None, match.groups()), None) if match else None


def spelt(name: str) -> str:
    """A pattern for a name as it is, as a client's slug, or encoded for a URL or JSON."""

    def letter(char: str) -> str:
        if char.isascii() and char.isalnum():
            return char
        in_url = re.escape(quote(char, safe="", errors="replace")).replace("%", "%(?:25)*")
        return rf"(?:\\?{re.escape(char)}|-|{in_url}|\\{{1,8}}u{ord(char):04x})"

    return "".join(map(letter, name))


def clue(name: str) -> str:
    """What every spelling of a name holds, in lower case. Looking for it spares the pattern."""
    return max(re.split("[^a-z0-9]", name.lower()), key=len)


class Homes:
    """Any folder in a usual place is a home. `folders`, and those of `users`, are so anywhere."""

    def __init__(self, folders: Iterable[str] = (), users: Iterable[str] = ()) -> None:
        split = (re.findall(r"[^/\\]+", re.sub(r"^[a-zA-Z]:", "", each)) for each in folders)
        paths = [parts for parts in split if parts]
        paths += [[parent, user] for user in users for parent in ("home", "users")]
        self._clues = {"home", "users", "root", "settings"}
        self._clues |= {
            clue(each[-1]) for each in paths if self._clues.isdisjoint(map(str.lower, each))
        }
        self._patterns = [*([_known(paths)] if paths else []), _USUAL, _SLUG]

    def hide(self, text: str) -> str:
        return change_lines(text, outline(text), self._clues, self._hide)

    def _hide(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub("~", text)
            if not any(map(text.lower().__contains__, self._clues)):
                break
        return text


def _known(paths: list[list[str]]) -> re.Pattern[str]:
    names: dict[tuple[str, ...], list[str]] = {}
    for *parent, name in sorted(paths, key=lambda parts: (-len(parts), -len(parts[-1]), parts)):
        names.setdefault(tuple(parent), []).append(spelt(name))

    def joined(parent: tuple[str, ...], by: str) -> str:
        return by.join([*map(spelt, parent), f"(?:{'|'.join(names[parent])})"])

    def path(parent: tuple[str, ...]) -> str:
        surnames = _SURNAMES if "".join(parent[-1:]).lower() == "users" else ""
        return f"{joined(parent, SLASH)}{_END}(?:@{_NAME})?{surnames}"

    anywhere = "|".join(map(path, filter(None, names))) or "(?!)"
    slugs = "|".join(joined(parent, "-") for parent in names)
    return re.compile(
        rf"{_OPENING}(?:"
        rf"{_START}(?:{_DRIVE}|{_MOUNT})?{SLASH}(?:{'|'.join(map(path, names))})"
        rf"|{SLASH}(?:{anywhere})"
        rf"|{_SLUG_START}(?:{slugs})(?![^\W_]))",
        re.IGNORECASE,
    )
