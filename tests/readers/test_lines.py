"""Damaged lines, limits, and files that are not transcripts."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_record.readers.sources import base, json_lines
from agent_record.readers.sources.recovery import Recovery
from agent_record.store import parts
from agent_record.sync.reading import ReadRequest, read_file
from agent_record.sync.run import ingest
from tests.support import HOMES, ClaudeSession, ingest_home, rows, tables

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text('{}[]":,\\é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=6,
)
RECORDS = st.fixed_dictionaries({"type": st.just("line"), "value": VALUES})


def encode(record):
    return json.dumps(record, ensure_ascii=False).encode()


@given(st.lists(RECORDS, min_size=1, max_size=3), st.sampled_from([b"", b"\0\0\0", b"\r"]))
def test_glued_records_are_all_recovered(records, between):
    recovery = Recovery(between.join(map(encode, records)) + b"\n")
    assert recovery.records == records
    assert (recovery.damage is not None) == (b"\0" in between and len(records) > 1)


@given(RECORDS, RECORDS, st.data())
def test_a_record_is_recovered_from_behind_any_stub(cut, whole, data):
    stub = encode(cut)[: data.draw(st.integers(1, len(encode(cut)) - 1))]
    recovery = Recovery(stub + encode(whole) + b"\n", frozenset({"type"}))
    assert (recovery.records, recovery.damage is not None) == ([whole], True)


def fields(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, inner in items:
        yield value, key
        if isinstance(inner, dict | list) and len(path) < 4:
            yield from fields(inner, (*path, key))


TRANSCRIPTS = [
    path
    for home in HOMES
    if home.parent.name == "recorded"
    for path in sorted(home.rglob("*.jsonl"), key=lambda path: -path.stat().st_size)[:3]
]
ODD = [None, 7, -1, 2**70, 1e300, True, "", "x", "\ud800", "9999-12-31T23:59:59-23:00", [], [1], {}]


@settings(max_examples=60)
@given(st.sampled_from(TRANSCRIPTS), st.randoms(use_true_random=True))
def test_no_odd_field_costs_a_file_or_stops_an_ingest(tmp_path_factory, source, chance):
    lines = [json.loads(line) for line in source.read_bytes().splitlines()[:120]]
    for line in lines[4:]:
        holder, key = chance.choice(list(fields(line)))
        holder[key] = chance.choice(ODD)
    path = tmp_path_factory.mktemp("odd") / source.name
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert "reader failed" not in (
        read_file(ReadRequest(str(path), 0, None, None, "")).problem or ""
    )
    record = ingest_home(path, path.with_name("record.db"))
    assert tables(record).keys() >= {"steps"}
    assert rows(record, "select 1 from steps where ms < 0 or length(at) != 24") == []


def damage(db):
    return [detail for (detail,) in rows(db, "select detail from gaps where kind like 'unread%'")]


def test_a_line_past_the_limit_is_skipped_with_a_gap(home, tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_LINE_BYTES", 5000)
    monkeypatch.setattr(json_lines, "CHUNK_BYTES", 1000)
    session = ClaudeSession(home).turn("First.")
    session.prompt("x" * 20_000)
    session.turn("Second.")
    whole, db = session.path.read_bytes(), tmp_path / "record.db"
    for size in (4000, 9000, 15_000, len(whole)):
        session.path.write_bytes(whole[:size])
        ingest_home(home, db)
    assert rows(db, "select prompt from tasks order by at") == [("First.",), ("Second.",)]
    (detail,) = damage(db)
    assert detail.endswith("line 5: it is longer than 256 MB")


def test_a_line_nested_too_deeply_is_skipped_with_a_gap(home, tmp_path):
    session = ClaudeSession(home).turn("First.")
    session.write(b'{"type":"user","x":' + b"[" * 200_000 + b"]" * 200_000 + b"}\n")
    session.turn("Second.")
    db = ingest_home(home, tmp_path / "record.db")
    assert rows(db, "select count(*) from tasks") == [(2,)]
    assert damage(db)[0].endswith("line 5: it is nested too deeply")


def test_text_is_masked_and_capped_while_a_large_file_is_read(home, tmp_path, monkeypatch):
    session = ClaudeSession(home)
    for number in range(5):
        session.turn(f"Task {number} {'é' * 20_000} end", f"git push; API_TOKEN=abcdef{number}x")
    whole = tables(ingest_home(home, tmp_path / "whole.db"))
    monkeypatch.setattr(base, "WHOLE_TEXT_BYTES", 1)
    monkeypatch.setattr(parts, "FACTS_IN_A_FRAME", 3)
    assert tables(ingest_home(home, tmp_path / "record.db")) == whole
    for (prompt,) in rows(tmp_path / "record.db", "select prompt from tasks"):
        assert (prompt[:5], prompt[-4:]) == ("Task ", " end")
        assert 16_000 < len(prompt.encode()) <= 16_384
    assert "abcdef" not in repr(whole)


def test_bytes_that_are_not_utf8_are_replaced_and_reported(home, tmp_path):
    session = ClaudeSession(home).turn("Fix cafe.")
    session.result(session.call(command="ls"), "No cafe", error=True)
    session.path.write_bytes(session.path.read_bytes().replace(b"cafe", b"caf\xe9"))
    db = ingest_home(home, tmp_path / "record.db")
    assert rows(db, "select prompt from tasks") == [("Fix caf\ufffd.",)]
    assert rows(db, "select error from steps where error is not null") == [("No caf\ufffd",)]
    assert [detail.rpartition(": ")[2] for detail in damage(db)] == ["it is not UTF-8"] * 2


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("a.jsonl", lambda data: data.decode().encode("utf-16"), "not UTF-8"),
        ("a.jsonl", lambda data: data.decode().encode("utf-16-be"), "not UTF-8"),
        ("a.jsonl", lambda data: b'{"name": "Ada"}\n', "not a transcript"),
        ("a.jsonl", lambda data: b"[%b]" % b",".join(data.splitlines()), "JSON array"),
        ("a.jsonl", lambda data: b"Dear diary", "not a transcript"),
        ("a.jsonl.zst", lambda data: data, "cannot be decompressed"),
        ("a.jsonl.gz", lambda data: gzip.compress(data)[:-9], "cut short"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_each_time(name, spoil, cause, home, tmp_path):
    session = ClaudeSession(home).turn("First.")
    session.path.with_name(name).write_bytes(spoil(session.path.read_bytes()))
    for _ in range(2):
        report = ingest(tmp_path / "record.db")
        ((path, found),) = report.problems
        assert (path.endswith(name), cause in found, report.tasks) == (True, True, 1)
