"""Each suite's `measure(bench)` prints its tables and yields its targets."""

from tests.benchmarks.suites import (
    browser,
    clients,
    gate,
    histories,
    ingest,
    pages,
    queries,
    shapes,
    sharing,
    tenfold,
)

SUITES = {
    suite.__name__.rpartition(".")[2]: suite
    for suite in (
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
