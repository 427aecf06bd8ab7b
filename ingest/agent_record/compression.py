"""Zstandard, which the standard library has from Python 3.14."""

import sys
from collections.abc import Callable
from functools import partial

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["compressor", "zstd"]


def compressor(level: int) -> Callable[[bytes], bytes]:
    """Makes a frame with a checksum. Keep it: making one costs as much as a small frame."""
    options: dict[int, int] = {
        zstd.CompressionParameter.compression_level: level,
        zstd.CompressionParameter.checksum_flag: 1,
    }
    compress = zstd.ZstdCompressor(options=options).compress
    return partial(compress, mode=zstd.ZstdCompressor.FLUSH_FRAME)
