"""Real servers on loopback, each on a port of the system's choosing."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest


@contextmanager
def serving(log, *arguments):
    """Run `python -m ARGUMENTS`, and give its origin once it has said where it listens."""
    with log.open("w") as output:
        command = [sys.executable, "-u", "-m", *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while not (origin := re.search(r"http://127\.0\.0\.1:[1-9]\d+", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield origin[0]
    finally:
        process.kill()
        process.wait()


def datasette(db, *options):
    return serving(db.with_suffix(".log"), "datasette", "serve", db, "--port", 0, *options)


@contextmanager
def nginx(folder, server):
    """Run nginx with `server` as the body of its one server block, and give its origin."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No nginx on PATH")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ access_log off; {paths} server {{ listen {address}; {server} }} }}"
    )
    process = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        while not (folder / "nginx.pid").exists():  # written once it listens
            assert process.poll() is None
            time.sleep(0.02)
        yield f"http://{address}"
    finally:
        process.kill()
        process.wait()


def file_host(folder):
    options = ("--bind", "127.0.0.1", "--directory", folder)
    return serving(folder.with_suffix(".log"), "http.server", 0, *options)
