"""Takes the middle out of a huge JSON string, which decoded could fill four times its bytes."""

import re
from itertools import pairwise

import msgspec

from agent_record.text.capping import LEFT_OUT

LONG_BYTES = 16 * 1024 * 1024
END_BYTES = 2 * 1024 * 1024  # kept of each end: escaped, what is kept and masked fits in this

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.S)
# Between two characters, and not inside an escape or a surrogate pair.
_BETWEEN = re.compile(rb"(?<=[^\\]{6})[^\\\x80-\xbf]|(?<=[^\\])\\(?!u[dD][c-fC-F])")


def shortened(line: bytes) -> bytes:
    pieces: list[bytes] = []
    done = 0
    for string in _STRING.finditer(line):
        start, end = string.span()
        if end - start > LONG_BYTES:
            places = [*range(start + END_BYTES, end - END_BYTES, END_BYTES), end - END_BYTES]
            found = (_BETWEEN.search(line, place, place + 1024) for place in places)
            if cuts := [each.start() for each in found if each]:
                size = sum(_decoded_size(line[one:other]) for one, other in pairwise(cuts))
                pieces += line[done : cuts[0]], LEFT_OUT.format(size).encode()
                done = cuts[-1]
    return b"".join([*pieces, line[done:]])


def _decoded_size(piece: bytes) -> int:
    try:
        return len(msgspec.json.decode(b'"%s"' % piece).encode())
    except ValueError:
        return len(piece)
