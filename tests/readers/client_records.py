"""Shorthand for the tests of the readers."""

from agent_record.readers.sources.base import ScanRequest, recognise
from agent_record.readers.sources.json_lines import open_source
from tests.support import ingest_home, rows, tables

SUMS = "sum(input_tokens), sum(cache_read_tokens), sum(cache_write_tokens), sum(output_tokens)"


class Record:
    """A record of `home`, after saving these transcripts in it."""

    def __init__(self, home, *transcripts, name="record.db"):
        self.home, self.db = home, home.parent / name
        self.sync(*transcripts)

    def sync(self, *transcripts):
        for transcript in transcripts:
            transcript.save()
        ingest_home(self.home, self.db)
        return self

    def rows(self, sql, *params):
        return rows(self.db, sql, *params)

    def column(self, sql, *params):
        return [row[0] for row in self.rows(sql, *params)]

    def calls(self, columns):
        return self.rows(
            f"select {columns} from steps where step = 'tool' order by at, start_order"
        )

    def prompts(self):
        return self.rows("select kind, text from prompts order by at, rowid")

    def tokens(self, agent):
        where = "step = 'agent' and coalesce(subagent, session) like ? || '%'"
        return self.rows(f"select {SUMS} from steps where {where}", agent.id)[0]

    def gaps(self):
        return self.column("select distinct kind from gaps where kind != 'no_turn_id' order by 1")


def given(path, kind):
    """The facts of one kind as a reader gives them, before their content is taken off."""
    with open_source(str(path)) as source:
        if (known := recognise(source)) is None:
            return []
        scan = source.read(ScanRequest(known))
    facts = [fact for fact in scan.out.thread.facts if type(fact) is kind]
    for fact in facts:
        if callable(getattr(fact, "diff", None)):
            fact.diff = fact.diff()
    return facts


def responses(count):
    """The tokens of this many of the writers' usual responses."""
    return (10 * count, 100 * count, 0, 5 * count)


def line_by_line_and_cold(home, transcript):
    """The tables after an ingest for each line written, and after one ingest."""
    lines = transcript.lines
    record = Record(home)
    for count in range(1, len(lines) + 1):
        transcript.lines = lines[:count]
        record.sync(transcript)
    return tables(record.db), tables(Record(home, name="cold.db").db)
