"""Each suite's `measure(bench)` prints its tables and yields its targets."""

from tests.benchmarks.suites import (
    browser,
    clients,
    gate,
    histories,
    ingest,
    pages,
    queries,
    real,
    shapes,
    sharing,
    tenfold,
)

SUITES = {
    suite.__name__.rpartition(".")[2]: suite
    for suite in (
        real,
        ingest,
        queries,
        gate,
        pages,
        browser,
        sharing,
        clients,
        shapes,
        histories,
        tenfold,
    )
}
