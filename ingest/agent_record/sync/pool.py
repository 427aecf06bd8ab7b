"""Worker processes, which leave Ctrl-C to their parent and do not outlive it."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from agent_record.errors import UserError

BATCH_SECONDS = 0.05
BATCHES_AHEAD = 16
T = TypeVar("T")

_producer: Iterator[Any]  # in the worker of `in_a_worker`


def worker_pool(workers: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(workers, get_context(start_method()), _become_worker)


@contextmanager
def ending(pool: Executor) -> Iterator[Executor]:
    """Work that has not begun is dropped at the end."""
    try:
        yield pool
    except BrokenExecutor:
        cause = "A worker process died, perhaps for want of memory."
        raise UserError("system_error", cause, "Run it again, or choose less.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def in_a_worker(produce: Callable[[], Iterator[T]]) -> Generator[T, None, None]:
    """Gives what `produce` yields or raises, and has it go on while the caller uses each item."""
    with ending(worker_pool(1)) as pool:
        pool.submit(_begin, produce).result()
        flight = deque(pool.submit(_next_batch) for _ in range(BATCHES_AHEAD))
        while batch := flight.popleft().result():
            flight.append(pool.submit(_next_batch))
            yield from batch


def _begin(produce: Callable[[], Iterator[Any]]) -> None:
    global _producer
    _producer = produce()


def _next_batch() -> list[Any]:
    batch, due = [], time.monotonic() + BATCH_SECONDS
    for item in _producer:
        batch.append(item)
        if time.monotonic() > due:
            break
    return batch


def start_method() -> str:
    """Forking saves each worker its imports, and is safe only on Linux, with no other thread."""
    return "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"


def _become_worker() -> None:
    if sys.platform != "win32":
        os.nice(5)  # the parent, which takes every result, is the slowest stage
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
