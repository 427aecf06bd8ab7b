"""Secrets that are known only by looking random."""

import re
from functools import lru_cache
from string import ascii_letters, digits

from agent_record.text.masking.scan import Span, compiled

# A word starts after a separator, an escape such as \n or %3D, or a colour code.
WORD_START = (
    r"(?:(?<![A-Za-z0-9])(?!(?<=\\)[nrt]|(?<=%)[0-9A-F]{2}|(?<=[\[;])\d{1,2}m)"
    r"|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[\d]\dm))"
)
_MARKS = "_+/.~!@#$%^&*-"
_CHARACTERS = ascii_letters + digits + _MARKS
# What nearly every random word has, and few names do: a digit inside, or quick changes of case.
_ODD = (
    r"[a-zA-Z]\d+[g-zG-Z]|[g-zG-Z]\d+[a-fA-F]|[a-f]\d+[A-F]|[A-F]\d+[a-f]"
    r"|[a-z][A-Z](?:[A-Z][a-z\d]|[a-mpqt-xz][A-Z\d]|\d)|[A-Z]{2}[a-z]{1,2}[A-Z\d]"
    r"|[a-z][!#%^&*][A-Z\d]"
)
# After the loudest topics, less is enough to look closer.
_LESS_ODD = r"[a-z][A-Z][a-z]?[A-Z]|[A-Z]{2}[a-z]|\d[A-Z]+[a-z]|[a-z][!@#$%^&*]\w"
_LOUDEST = r"passw\w+|secret|login|creds|admin| -[a-z]"
_TO_ITS_END = rf"[\w{_MARKS}]*[^\w{_MARKS}]"
RANDOM_WORD_CUES = [
    rf"(?-i)(?:{_ODD}){_TO_ITS_END}",
    rf"""(?:{_LOUDEST})\W(?:.*[ :="'])?\w*(?-i:{_LESS_ODD}){_TO_ITS_END}""",
]

_SHORT, _ALONE, _LONG = 10, 12, 24  # the least length near a topic, as a plain word, and anywhere
_NEAR = 120
_READABLE = 0.65  # of a name, at least this share reads as words
_LONGEST_JUDGED = 256
_START = rf"(?a){WORD_START}(?:-p|(?<=:)//)?+(?<!-(?=p))"  # `-p` is an option, `//` a URL's
_LONG_WORD = rf"[\w+/][\w+/.~-]{{{_LONG - 2},}}[\w+/-]=?=?"
_PLAIN_WORD = rf"(?<![{_MARKS}])[A-Za-z\d]{{{_ALONE},}}+(?![_+/-]|\.\w|\()=?=?"
_WORD_OF_ITS_OWN = rf"{_START}({_LONG_WORD}|{_PLAIN_WORD})"  # needs no topic
_SHORT_WORD = rf"{_START}([\w+!@#$%^&*][\w{_MARKS}]{{{_SHORT - 2},}}[\w+!@#$%^&*]=?=?)"
_TOPIC = r"""(?xa)
    pass(?:w|phrase|code|\b) | pwd?\b | psk\b | secret | token(?![si]) | cred(?:ential|s\b)
    | key\b | log[ -]?[io]n | sign[ -]?in | auth(?!or) | unlock | encrypt\b | decrypt\b
    | wi-?fi | bearer | user(?:name)?[ :=] | admin[ :] | root[ :] | account[ ] | vault[ ] | setuser
"""

# Random, but no secret: by its own form, by what comes before it, or by the block that it is in.
_PUBLIC = r"""(?x)
    (?:(?:srv)?toolu|call|msg|req|resp|rs|fc|ctc|ws|run|thread|asst|file|chatcmpl|sha\d+|pk  # ids
      |cus|sub|price|prod|pi|pm|ch|in|txn|prj|dpl|acct|evt|org|user|team|session|cse
      |[A-Z]+(?=_[kl][A-z]D))[_-]
    | (?:[a-z]++[-_])*01[0-9A-Z]{24}\b | (?:[a-z]{2,}+-){2,}[a-z\d]{5}\b(?!-)  # a ULID, a pod
    | (?:[A-Za-z]*+[-_.])*(?:[0-9a-f-]+|[0-9A-F-]+|0x[0-9a-fA-F]+)(?![\w+/!@#$%^&*~-])  # hashes
    | Qm\w{44} | 12D3Koo | AAAA[BCE]3Nza | AAAAE2Vj  # of IPFS; SSH's public keys
    | (?:\S*[/.])?(?:[a-z_-]{3,}|Users)/ | [.~]{1,2}/ | tmp\.  # paths
    | \S*\.[a-z]{1,5}(?!\.?[\w+-])  # files and hosts
    | \S*?(?:[a-z]{3,}-){3} | \$[A-Z_\d]+\b  # names and variables
    | \S*\d{4}-?\d\d-?\d\dT | \S*v\d+\.\d+\.\d  # times and versions
"""
_PUBLIC_AFTER = r"""(?xi)
    (?: (?:(?:\b|_)ids?|(?-i:I[dD])|sum|hash|digest|integrity|etag|cursor|boundary|public_?key)
        [\\"']*\ ?[:=\ ](?:\ W/)?[\ \\"'-]*
      | h1: | sha\d+[:=] | base64, | [?&]v= | \w\\ | \)\. )\Z
"""
_PUBLIC_BLOCK = r"-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY|SIGNATURE)[A-Z ]*-----[^-]*"

_PART = r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d(?<!\d\d)"  # a number counts as one character
_SHORT_WORDS = {"Be", "By", "Id", "If", "In", "Is", "Of", "On", "Or", "To", "Up", "is", "to"}
# Each letter, and those that seldom follow it in English or in code.
_SELDOM_AFTER = (
    "a:hjoqz b:ghknpqvwxz c:dgjmnqvwxz d:hkmnpqtwxz e:z f:bcdghjkmnpqvwxz g:bcdjkpqvwxyz"
    " h:bcdfghjknqsvwxz i:hijuwy j:^aeosu k:^adefilnstu l:ghjmqrwxz m:^abeilmopsu n:qxz o:hqz"
    " p:bcjmnqvwxz q:^lu r:hjqxz s:bdgjvxz t:bjkqvxz u:hjkoquvwyz v:^aeio w:^aehilnors"
    " x:^aceipt y:abdfghjkqruvxy z:^aei"
)
_RARE_PAIR = "(?i)" + "|".join(f"{pair[0]}[{pair[2:]}]" for pair in _SELDOM_AFTER.split())


@lru_cache(maxsize=4096)
def is_random(word: str) -> bool:
    """Whether it mixes kinds of character, and does not read as words."""
    if " " in word or not (_is_mixed(word) or compiled(r"[A-Za-z]\d|\d[A-Za-z]").search(word)):
        return False
    parts = compiled(_PART).findall(word)
    return sum(map(_readable_length, parts)) < _READABLE * len("".join(parts))


def _is_mixed(word: str) -> bool:
    return word.lower() != word != word.upper()


@lru_cache(maxsize=4096)
def _readable_length(part: str) -> int:
    if len(part) < 3:
        return len(part) if part in _SHORT_WORDS else 0
    if len(compiled(_RARE_PAIR).findall(part)) > len(part) // 7:
        return 0
    return len(part) + max(0, len(part) - 5)  # a long word hardly ever comes by chance


def random_word(text: str, at: int) -> Span | None:
    """The word that ends before `at`, if it is random, and long, alone or near talk of secrets."""
    start = end = at - 1
    while start and text[start - 1] in _CHARACTERS:
        window = text[max(0, start - 64) : start]
        start -= len(window) - len(window.rstrip(_CHARACTERS))
    if end - start < _SHORT or not is_random(text[max(start, end - _LONGEST_JUDGED) : end]):
        return None
    word = compiled(_WORD_OF_ITS_OWN).search(text, start, end + 2)
    if not word or not _is_mixed(word[1]):
        word = compiled(_SHORT_WORD).search(text, start, end + 2)
        if not word or not _is_announced(text, word):
            return None
    return None if _is_public(text, *word.span(1)) else word.span(1)


def _is_announced(text: str, word: re.Match[str]) -> bool:
    start, end = word.span(1)
    before = text[max(0, start - _NEAR) : start].removesuffix("\n").rpartition("\n")[2]
    after = text[end : end + _NEAR].partition("\n")[0]
    return bool(compiled(_TOPIC).search(f"{before} {after}".lower()))


def _is_public(text: str, start: int, end: int) -> bool:
    if compiled(_PUBLIC).match(text, start, min(end + 1, start + _LONGEST_JUDGED)):
        return True
    if compiled(_PUBLIC_AFTER).search(text, max(0, start - 24), start):
        return True
    block = text.rfind("-----BEGIN ", max(0, start - 8000), start)
    return block >= 0 and bool(compiled(_PUBLIC_BLOCK).fullmatch(text, block, start))
