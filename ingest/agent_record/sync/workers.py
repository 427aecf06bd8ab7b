"""Reads files in order, in worker processes when there is enough to read."""

import gc
import os
from collections import deque
from collections.abc import Generator, Iterator
from itertools import islice

from agent_record.sync.changes import FILE_BYTES
from agent_record.sync.reading import ReadRequest, ReadResult, read_file

BATCH_BYTES = 8 * 1024 * 1024
WORKER_BYTES = 12 * 1024 * 1024  # less is read sooner than a worker starts
MAX_WORKERS = 4  # the one writer keeps up with no more
BATCHES_AHEAD = 8
_DIED = "the process reading it died"


def read_all(requests: list[ReadRequest]) -> Generator[list[ReadResult], None, None]:
    batches = deque(_batches(requests))
    size = sum(request.size + FILE_BYTES for request in requests)
    workers = min(os.cpu_count() or 1, MAX_WORKERS, size // WORKER_BYTES, len(batches))
    if workers < 2:
        yield from map(_read, batches)
        return
    while batches:
        yield from _until_one_dies(batches, workers, workers * BATCHES_AHEAD)
        # Any file in flight may have killed it. Read singly, only the guilty one is lost.
        count = min(len(batches), workers * BATCHES_AHEAD)
        suspects = deque([request] for _ in range(count) for request in batches.popleft())
        while suspects:
            yield from _until_one_dies(suspects, 1, 1)
            if suspects:
                (request,) = suspects.popleft()
                yield [ReadResult(request.path, request.source, problem=_DIED)]


def _batches(requests: list[ReadRequest]) -> Iterator[list[ReadRequest]]:
    batch, size = [], 0
    for request in requests:
        batch.append(request)
        size += request.size + FILE_BYTES
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _until_one_dies(
    batches: deque[list[ReadRequest]], workers: int, ahead: int
) -> Iterator[list[ReadResult]]:
    """Takes each batch off the queue as its results are given."""
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool

    from agent_record.sync.pool import worker_pool

    pool = worker_pool(workers)
    flight: deque[Future[list[ReadResult]]] = deque()
    try:
        while batches:
            flight += [pool.submit(_work, each) for each in islice(batches, len(flight), ahead)]
            results = flight.popleft().result()
            batches.popleft()
            yield results
    except BrokenProcessPool:
        return
    finally:
        pool.shutdown(wait=not batches, cancel_futures=True)


def _work(batch: list[ReadRequest]) -> list[ReadResult]:
    gc.disable()  # as in the parent, which a spawned worker does not take after
    return _read(batch)


def _read(batch: list[ReadRequest]) -> list[ReadResult]:
    return [read_file(request) for request in batch]
