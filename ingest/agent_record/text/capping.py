"""Cuts text to its head and tail, once it is masked."""

import re
from functools import lru_cache

from agent_record.text.masking import mask

CUT = "\n[…]\n"
LEFT_OUT = "[…{} bytes left out]"  # by a source, from text far past any cap
MARGIN = 64 * 1024  # how far past the cap a long text is masked
SHORT = 2048
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[(-/].|[0-~])")

# A command or a reply is masked as content and again on its fact, and paths recur.
_mask_short = lru_cache(maxsize=1024)(mask)


def mask_and_cap(text: str, limit: int) -> str:
    """Masks first, so that no secret is cut in two and missed."""
    if len(text) <= SHORT:
        return cap(_mask_short(_plain(text)), limit)
    if len(text) <= limit + 2 * MARGIN:
        return cap(mask(_plain(text)), limit)
    # Only the ends of a huge text are worth masking. Their inner edges may hold half a secret.
    reach, edge = limit // 2 + MARGIN, MARGIN // 8
    return cap(mask(_plain(text[:reach]))[:-edge] + CUT + mask(_plain(text[-reach:]))[edge:], limit)


def _plain(text: str) -> str:
    """A colour code in the middle of a secret would hide it from masking."""
    return _TERMINAL_CODE.sub("", text) if "\x1b" in text else text


def cap(text: str, limit: int) -> str:
    """At most `limit` bytes of the text's head and tail."""
    if len(text) * 4 <= limit:
        return text
    data = text.encode()
    if len(data) <= limit:
        return text
    half = (limit - len(CUT.encode())) // 2
    return f"{data[:half].decode(errors='ignore')}{CUT}{data[-half:].decode(errors='ignore')}"
