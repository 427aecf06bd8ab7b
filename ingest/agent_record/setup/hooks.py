"""The two kinds of end-of-session hook: an entry in a JSON file, and a script in a folder."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent_record.errors import UserError
from agent_record.setup import changes, command, json_text
from agent_record.setup.changes import Change

_Line = tuple[tuple[json_text.Key, ...], str]  # where a command line is, and the line

_COMMAND_KEYS = ("command", "bash")
_SCRIPT = """\
// Written by `agent-record setup`, and taken away by `agent-record setup --remove`.
import {{ spawn }} from "node:child_process";

const command = {words};

function ingest() {{
  const options = {{ detached: true, stdio: "ignore", windowsHide: true }};
  spawn(command[0], command.slice(1), options).on("error", () => {{}}).unref();
}}

{wiring}
"""


@dataclass(frozen=True)
class ScriptHook:
    path: Path
    wiring: str  # calls `ingest` when a session ends

    def commands(self) -> list[list[str]]:
        found = re.search(r"const command = (\[.*\]);", changes.read(self.path) or "")
        with suppress(ValueError):  # it was edited
            return [json.loads(found[1])] if found else []
        return []

    def plan(self, words: list[str] | None, what: str) -> list[Change]:
        script = _SCRIPT.format(words=json.dumps(words), wiring=self.wiring) if words else None
        return changes.own_file(self.path, script, what)


@dataclass(frozen=True)
class JsonHook:
    """In Claude Code's form, which most clients have taken up."""

    path: Path
    has_comments: bool = False
    runs_powershell: bool = False  # on Windows
    event: str = "SessionEnd"
    blank: str = "{}\n"

    def entry(self, words: list[str]) -> dict[str, Any]:
        line = command.as_line(words, for_powershell=self.runs_powershell and os.name == "nt")
        return {"hooks": [{"type": "command", "command": line}]}

    def settings(self) -> dict[str, Any]:
        return self._parse(self._text())

    def commands(self) -> list[list[str]]:
        return [words for _, line in self._lines(self._text()) if (words := command.words_of(line))]

    def plan(self, words: list[str] | None, what: str) -> list[Change]:
        """Install the hook, or with None remove it. All else in the file stays as it is."""
        before = self._text()
        if not (words or command.is_ours(before)):
            return []
        wanted = [self.entry(words)] if words else []
        if [line for _, line in self._ours(before)] == [line for _, line in _walk(wanted)]:
            return []
        if self.path.exists() and not os.access(self.path, os.W_OK):
            fix = f"Edit hooks.{self.event} where the file comes from: {json.dumps(wanted)}"
            raise UserError("bad_settings", f"{self.path} is read-only.", fix)
        after = self._without_ours(before)
        if not words:
            return [Change(f"Remove {what} from {self.path}", lambda: self._undo(before, after))]
        after = self._with(after, wanted[0])
        return [Change(f"Add {what} to {self.path}", lambda: self._replace(before, after))]

    @property
    def _backup(self) -> Path:
        return self.path.with_name(f"{self.path.name}.agent-record.bak")

    def _replace(self, before: str, after: str) -> None:
        if self._text() != before:
            cause = f"{self.path} has changed since it was read."
            raise UserError("bad_settings", cause, "Run setup again.")
        if (held := changes.read(self.path)) is not None:
            changes.write(self._backup, held)
        changes.write(self.path, after)

    def _undo(self, before: str, after: str) -> None:
        """If only the hook has changed since the backup, the file is put back byte for byte."""
        original = changes.read(self._backup)
        if self._text() != before or not self._led_to(self._or_blank(original), before):
            self._replace(before, after)
        elif original is None:
            changes.delete(self.path, folders=1 if self.path.parent.name == "hooks" else 0)
        else:
            changes.write(self.path, original)
            self._backup.unlink()

    def _led_to(self, original: str, text: str) -> bool:
        with suppress(UserError, LookupError):  # the backup was edited, or the hook moved
            entry = self._parse(text)["hooks"][self.event][-1]
            return not self._ours(original) and self._with(original, entry) == text
        return False

    def _with(self, text: str, entry: object) -> str:
        return json_text.appended(text, ("hooks", self.event), entry)

    def _text(self) -> str:
        return self._or_blank(changes.read(self.path))

    def _or_blank(self, text: str | None) -> str:
        return text if text and text.strip("\ufeff \t\r\n") else self.blank

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            settings = json_text.loads(text, has_comments=self.has_comments)
        except (ValueError, RecursionError) as error:
            flaw = f"it is not JSON in UTF-8 ({error})"
        else:
            hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
            if isinstance(hooks, dict) and isinstance(hooks.get(self.event, []), list):
                return dict(settings)
            flaw = f"it is not an object in which hooks.{self.event} can be a list"
        cause = f"{self.path} was left as it is, because {flaw}."
        raise UserError("bad_settings", cause, "Mend it, and run `agent-record setup` again.")

    def _lines(self, text: str) -> list[_Line]:
        return list(_walk(self._parse(text).get("hooks"), ("hooks",)))

    def _ours(self, text: str) -> list[_Line]:
        return [(path, line) for path, line in self._lines(text) if command.is_ours(line)]

    def _without_ours(self, text: str) -> str:
        for path, _ in reversed(self._ours(text)):
            text = json_text.without(text, path)
        return text


@dataclass(frozen=True)
class CopilotHook(JsonHook):
    event: str = "sessionEnd"
    blank: str = '{\n  "version": 1\n}\n'

    def entry(self, words: list[str]) -> dict[str, Any]:
        in_powershell = command.as_line(words, for_powershell=True)
        return {"type": "command", "bash": command.as_line(words), "powershell": in_powershell}


def _walk(value: object, path: tuple[json_text.Key, ...] = ()) -> Iterator[_Line]:
    """Each command line, with the path of the entry that exists only to hold it."""
    if isinstance(value, list):
        for at, each in enumerate(value):
            is_alone = len(value) == 1 and path[-1:] == ("hooks",)
            yield from _walk(each, path[:-1] if is_alone else (*path, at))
    elif isinstance(value, dict):
        for key, each in value.items():
            if key in _COMMAND_KEYS and isinstance(each, str):
                yield path, each
            else:
                yield from _walk(each, (*path, key))
