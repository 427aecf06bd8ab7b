"""Codex can import another client's session. It keeps none of its ids, but lists the file."""

from msgspec import Struct

from agent_record.facts import Anchor
from agent_record.readers.base import Reading
from agent_record.readers.places import codex_side_files
from agent_record.readers.tool_output import path_parts


class _Import(Struct):
    source_path: str = ""
    imported_thread_id: str = ""


class _Imports(Struct):
    records: list[_Import] = []


def original_of(out: Reading) -> str | None:
    for path in codex_side_files(str(out.path)):
        for each in (out.side_file(path, _Imports) or _Imports()).records:
            if each.imported_thread_id == out.thread.id:
                return path_parts(each.source_path)[-1].partition(".")[0] or None
    return None


def cede_copy(out: Reading) -> None:
    """Give the original the keys of its copy, so that it owns them if the record has it."""
    if (original := out.thread.continues) and out.thread.inherited:
        out.other(original).facts += [Anchor(key, 0) for key in sorted(out.thread.inherited)]
