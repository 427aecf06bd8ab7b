"""The command that takes a session up again in its client."""

import re
import shlex

from agent_record.readers.plugins import formats


def resume_command(client: str | None, session: str, project: str | None) -> str | None:
    """An id or a folder comes from a transcript, so none may become an option or a command."""
    resume = formats()[client].resume if client in formats() else None
    if not resume or not re.fullmatch(r"(?a)\w[\w.:-]*", session):
        return None
    command = f"{resume}{session}"
    if not project or not project.isprintable():
        return command
    if re.match(r"[A-Za-z]:[\\/]|\\\\", project):
        # For PowerShell, which ends a string at a curly quote too.
        quoted = re.sub("(['\u2018-\u201b])", r"\1\1", project)
        return f"Set-Location -LiteralPath '{quoted}'; {command}"
    home, folder = ("~/", project[2:]) if project.startswith("~/") else ("", project)
    # A backslash, which fish reads even within single quotes, could end them early.
    is_safe = (home or folder.startswith("/")) and "\\" not in folder
    return f"cd {home}{shlex.quote(folder)} && {command}" if is_safe else command
