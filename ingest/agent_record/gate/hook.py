"""Runs a hook as if nothing stood in between, and keeps what went in and out."""

import errno
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread
from typing import NamedTuple

_INPUT_SECONDS = 1  # to wait for the end of input that the hook did not wait for


class HookRun(NamedTuple):
    status: int  # negative for a signal
    input: bytes
    output: bytes
    errors: bytes


def run_hook(command: Sequence[str]) -> HookRun:
    if os.name == "nt":
        command = for_windows(command)
    (hook_input, to_hook), (output, hook_output), (errors, hook_errors) = (
        os.pipe() for _ in range(3)
    )
    seen = bytearray(), bytearray(), bytearray()
    ends = (0, to_hook), (output, 1), (errors, 2)
    copiers = [
        Thread(target=_copy, args=(*pair, kept), daemon=True)
        for pair, kept in zip(ends, seen, strict=True)
    ]
    for copier in copiers:
        copier.start()
    status = _wait_for(command, hook_input, hook_output, hook_errors)
    for pipe in (hook_input, hook_output, hook_errors):
        os.close(pipe)
    for copier, seconds in zip(copiers, (_INPUT_SECONDS, None, None), strict=True):
        copier.join(seconds)
    return HookRun(status, *map(bytes, seen))


def for_windows(command: Sequence[str]) -> Sequence[str]:
    """Windows starts only programs. Clients leave the rest to Git Bash, which reads a #! line."""
    import shlex
    from shutil import which

    # By its full path, or else Windows would miss npx.cmd, and take WSL's bash for Git's.
    program = which(command[0]) or command[0]
    if program.lower().endswith((".exe", ".com", ".cmd", ".bat")):
        return [program, *command[1:]]
    if program.lower().endswith(".ps1"):
        return [which("pwsh") or "powershell", "-NoProfile", "-File", program, *command[1:]]
    git_folder = os.path.dirname(os.path.dirname(which("git") or ""))
    shell = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or which("sh")
    shell = shell or (git_folder and which("sh", path=os.path.join(git_folder, "bin")))
    return [shell, "-c", f"exec env {shlex.join(command)}"] if shell else command


def _wait_for(command: Sequence[str], stdin: int, stdout: int, stderr: int) -> int:
    try:
        hook = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr)
    except OSError as error:  # answer as a shell would
        # A shell would run a script with no #! line, or NAME=value before a command. So does env.
        if os.name == "posix" and (error.errno == errno.ENOEXEC or "=" in command[0]):
            return _wait_for(["/usr/bin/env", *command], stdin, stdout, stderr)
        os.write(stderr, os.fsencode(f"agent-record gate: {command[0]}: {error.strerror}\n"))
        return 127 if isinstance(error, FileNotFoundError) else 126
    handlers = {
        number: signal.signal(number, lambda received, _frame: hook.send_signal(received))
        for number in signal.Signals
        if number.name in ("SIGHUP", "SIGINT", "SIGTERM")
    }
    status = hook.wait()
    for number, handler in handlers.items():
        signal.signal(number, handler)
    return status


def _copy(source: int, target: int, kept: bytearray) -> None:
    """Reads to the end even when nobody listens: a hook need not read the input that we log."""
    with suppress(OSError):
        while chunk := os.read(source, 1 << 16):
            kept += chunk
            with suppress(OSError):
                while chunk:
                    chunk = chunk[os.write(target, chunk) :]
    if target > 2:
        os.close(target)
