"""The `agent-record` command. Each subcommand is the `command` of one module, loaded on demand."""

from importlib import import_module
from typing import Any

import click

from agent_record import __version__
from agent_record.text.terminal import showing_errors

COMMANDS = (
    "serve",
    "setup",
    "doctor",
    "ingest",
    "query",
    "show",
    "grep",
    "why",
    "sql",
    "snapshot",
    "merge",
    "export",
    "forget",
    "gate",
)
ALIASES = {"sync": "ingest"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        if name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with showing_errors():
            return super().invoke(ctx)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="agent-record")
def main() -> None:
    """Read coding agents' transcripts into one SQLite record, and see what each task did.

    Start with `agent-record serve`.
    """
