"""Takes secrets out of text before it is stored. `rules.py` is the table of what counts as one."""

from agent_record.text.masking.scan import secrets_in

MASK = "[masked]"
VERSION = 8  # raise it with any change to what is masked: stored text is then masked again

_SHORTEST = len("pw=abc1")
_ROUNDS = 16


def mask(text: str) -> str:
    """The text with each secret replaced by MASK. Masking the result again changes nothing."""
    if len(text) < _SHORTEST:
        return text
    for _ in range(_ROUNDS):
        spans = secrets_in(text)
        if not spans or (masked := _replace(text, spans)) == text:
            return text
        text = masked
    return MASK  # only text built for it keeps uncovering new secrets


def _replace(text: str, spans: list[tuple[int, int]]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += text[done:start], MASK
        done = max(done, end)
    return "".join(pieces) + text[done:]
