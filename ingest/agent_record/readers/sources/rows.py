"""The pass over rows that change in place: a JSON file's, or those of a session in a database."""

from array import array
from collections.abc import Iterable

from xxhash import xxh3_64_intdigest

from agent_record.readers.sources.base import Scan, ScanRequest


class RowScan(Scan):
    """Reads every row again. The cursor is their ids.

    While no row has gone, this reading replaces the last. Otherwise the last is kept as well.
    """

    def __init__(self, path: str, request: ScanRequest) -> None:
        super().__init__(path, request)
        self._last = request.cursor
        self._row = ""

    def run(self, rows: Iterable[tuple[str, bytes]]) -> "RowScan":
        whole = array("Q")
        self.reader.start(self.out)
        for self._row, row in rows:
            self.bytes_read += len(row)
            reports = self.reports
            self.take(row)
            if self.reports == reports:
                whole.append(xxh3_64_intdigest(self._row.encode(errors="replace")))
        self.reader.finish(self.out)
        self.cursor = whole.tobytes()
        if self._last is not None and len(self._last) % whole.itemsize == 0:
            self.how = "reread" if set(whole).issuperset(array("Q", self._last)) else "rewritten"
        return self

    def position(self) -> str:
        return f"row {self._row[:80]}"
