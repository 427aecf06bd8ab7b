import click

from agent_record.errors import UserError
from agent_record.gate.wrapper import wrap


@click.command(context_settings={"allow_interspersed_args": False, "ignore_unknown_options": True})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="NAME -- COMMAND...")
def command(words: tuple[str, ...]) -> None:
    """Run an agent's hook, and log what it decided under NAME.

    The hook's input, output and exit status pass through unchanged. In the client's settings, put
    this in front of the hook's command:

    \b
        agent-record gate protect-main -- ./hooks/protect-main.sh
    """
    # Checked here because click exits 2 on a usage error, and clients take 2 for a block.
    hook = words[2:] if words[1:2] == ("--",) else words[1:]
    if not hook or not words[0] or words[0].startswith("-"):
        cause = "A gate needs a name, and then the hook to run."
        raise UserError("bad_gate", cause, "Write it as: agent-record gate NAME -- COMMAND...")
    wrap(words[0], hook)
