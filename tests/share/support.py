"""Reads back what was shared."""

import gzip
import json
import re
from base64 import b64decode

from agent_record.api import Filter
from agent_record.compression import zstd
from agent_record.share.options import Sharing
from agent_record.share.snapshot import take_snapshot
from tests.support import rows, run


def shared_rows(db, sql, text="brief", **choice):
    with take_snapshot(db, Sharing(Filter.parse(choice), text)) as shared:
        return shared.execute(sql).fetchall()


def snapshot(db, output, *options):
    result = run("snapshot", "--db", db, "-o", output, *options)
    assert result.exit_code == 0, result.output
    return output


def snapshot_bytes(path):
    """The file, and its facts decompressed."""
    facts = [zstd.decompress(blob) for (blob,) in rows(path, "select facts from _parts")]
    return b"\n".join([path.read_bytes(), *facts])


def exported_page(path):
    """The file's data, unzipped, and the tag that holds all else that comes from the record."""
    html = path.read_text("utf-8")
    files = re.findall(r'application/gzip" id="[^"]+">([^<]+)', html)
    data = [gzip.decompress(b64decode(each)).decode() for each in files]
    return "\n".join([*data, *re.findall("<body.*", html)])


def exported_spans(db, *options):
    result = run("export", "otlp", "--db", db, "-o", "-", *options)
    assert result.exit_code == 0, result.output
    return [
        span | {"attributes": attributes(span), "resource": attributes(group["resource"])}
        for line in result.stdout.splitlines()
        for group in json.loads(line)["resourceSpans"]
        for scope in group["scopeSpans"]
        for span in scope["spans"]
    ]


def attributes(holder):
    return {
        each["key"]: int(value) if kind == "intValue" else value
        for each in holder["attributes"]
        for kind, value in each["value"].items()
    }


def refusal(*arguments, **options):
    result = run(*arguments, **options)
    assert result.exit_code == 1, result.output
    return result.stderr
