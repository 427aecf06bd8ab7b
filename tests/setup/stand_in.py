"""Stands in for crontab, systemctl, launchctl or schtasks, by the name that it is run under."""

import json
import sys
from pathlib import Path

program, arguments = Path(sys.argv[0]), sys.argv[1:]
job = program.with_suffix(".job")
with (program.parent / "calls").open("a") as log:
    print(json.dumps([program.name, *arguments]), file=log)
if program.with_suffix(".broken").exists():
    sys.exit("Permission denied")

match [word for word in arguments if word != "--user"]:
    case ["-l"] | ["/Query", *_]:
        sys.stdout.buffer.write(job.read_bytes()) if job.exists() else sys.exit(
            "no crontab for you"
        )
    case ["-"]:
        job.write_bytes(sys.stdin.buffer.read())
    case ["/Create", "/TN", _, "/XML", path, "/F"]:
        job.write_text(Path(path).read_text("utf-16"))
    case ["enable", "--now", _] | ["bootstrap", _, _]:
        job.touch(exist_ok=program.name == "systemctl")
    case ["disable", "--now", _] | ["bootout", _] | ["/Delete", *_]:
        job.unlink(missing_ok=True)
    case ["is-active", _]:
        sys.exit(not job.exists())
    case ["print", target]:
        sys.exit(target.count("/") > 1 and not job.exists())
    case ["show-environment"] | ["daemon-reload"]:
        pass
    case _:
        sys.exit(f"unknown arguments {arguments}")
