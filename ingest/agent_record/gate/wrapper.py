"""Stands in for a hook. It runs before every tool call, so its imports stay light."""

import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from agent_record.gate import log
from agent_record.gate.clients import read_event
from agent_record.gate.decision import decide
from agent_record.gate.hook import run_hook


def wrap(name: str, hook: Sequence[str]) -> NoReturn:
    """Run the hook, log its decision, and end as it ended."""
    run = run_hook(hook)
    with suppress(Exception):  # the hook's decision stands, whatever happens to the log
        if event := read_event(run.input):
            log.append(name, event, decide(name, event, run))
    if run.status < 0:
        with suppress(OSError):  # SIGKILL has no handler to take away
            signal.signal(-run.status, signal.SIG_DFL)
        signal.raise_signal(-run.status)
    gc.freeze()  # spares the collections that Python makes on its way out
    sys.exit(run.status)
