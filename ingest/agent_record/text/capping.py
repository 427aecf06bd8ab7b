"""Cuts text to its head and tail, once it is masked."""

import re

from agent_record.text.masking import mask

CUT = "\n[…]\n"
LEFT_OUT = "[…{} bytes left out]"  # by a source, from text far past any cap
ITEM_BYTES = 256 * 1024  # the largest cap, which is content's
MARGIN = 64 * 1024  # how far past it a long text is masked
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[(-/].|[0-~])")


class Masked(dict[str, str]):
    """Masks each text once. A command or a reply is also content, and paths recur."""

    def capped(self, text: str, limit: int = ITEM_BYTES) -> str:
        """Masks first, so that no secret is cut in two and missed."""
        if (masked := self.get(text)) is None:
            is_huge = len(text) > ITEM_BYTES + 2 * MARGIN
            masked = self[text] = _masked_ends(text) if is_huge else mask(_plain(text))
        return masked if len(masked) * 4 <= limit else cap(masked, limit)


def _masked_ends(text: str) -> str:
    """Only the ends of a huge text are worth masking. Their inner edges may hold half a secret."""
    reach, edge = ITEM_BYTES // 2 + MARGIN, MARGIN // 8
    return mask(_plain(text[:reach]))[:-edge] + CUT + mask(_plain(text[-reach:]))[edge:]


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
