"""The site's data files: gzipped JSON, each named by its content.

A new name for new content means that no cache can mix two publications, and that the old site
stays whole until the one file that names the others is replaced.
"""

import gzip
from collections.abc import Iterable
from concurrent.futures import Executor, Future
from hashlib import sha256

import msgspec

PACK_BYTES = 128 * 1024


class Packs:
    def __init__(self, compressor: Executor) -> None:
        self._compressor = compressor
        self.files: dict[str, Future[bytes]] = {}

    def add(self, value: object) -> str:
        """Give one value a file, and return the file's name."""
        content = msgspec.json.encode(value)
        name = f"{sha256(content).hexdigest()[:16]}.json.gz"
        self.files[name] = self._compressor.submit(gzip.compress, content, compresslevel=4, mtime=0)
        return name

    def add_many(self, values: Iterable[tuple[str, object]]) -> dict[str, str]:
        """Put neighbours in one file, by key, and return each key's file.

        A page then loads little besides its own data, and small sessions do not use up a host's
        allowance of files.
        """
        names: dict[str, str] = {}
        pack: dict[str, msgspec.Raw] = {}
        size = 0
        for key, value in values:
            encoded = msgspec.json.encode(value)
            if pack and size + len(encoded) > PACK_BYTES:
                names |= dict.fromkeys(pack, self.add(pack))
                pack, size = {}, 0
            pack[key] = msgspec.Raw(encoded)
            size += len(encoded)
        if pack:
            names |= dict.fromkeys(pack, self.add(pack))
        return names
