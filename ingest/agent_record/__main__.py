"""The console script."""

import gc
import sys


def main() -> None:
    # A gate runs before each tool call, and importing click would be a third of its time.
    if sys.argv[1:2] == ["gate"] and sys.argv[3:4] == ["--"] and len(sys.argv) > 4:
        from agent_record.gate.wrapper import wrap

        wrap(sys.argv[2], sys.argv[4:])

    gc.set_threshold(50_000)  # importing makes many objects and no garbage
    from agent_record import cli

    try:
        cli.main(prog_name="agent-record")
    finally:
        gc.freeze()  # spares the collections that Python makes on its way out


if __name__ == "__main__":
    main()
