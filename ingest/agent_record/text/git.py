"""Finds the git subcommands that a shell command names."""

import re
from collections.abc import Iterator

from agent_record.text.shell import Splitter, from_powershell, unquote

# Programs and keywords that run the rest of the line, each with its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C -P --unset --chdir",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n --class --classdata",
    "stdbuf": "-i -o -e",
    "time": "-f -o --format --output",
    "exec": "-a",
    "xargs": "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs",
    "watch": "-n --interval",
    "flock": "-w -E --timeout",
    **dict.fromkeys(("nohup", "setsid", "command", "builtin", "caffeinate", "chronic"), ""),
    **dict.fromkeys(("if", "then", "elif", "else", "while", "until", "do", "coproc", "!", "{"), ""),
}
_WRAPPERS_WITH_OPERAND = {"timeout", "gtimeout", "flock"}
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
_POWERSHELLS = ("pwsh", "powershell")
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su", "cmd", *_POWERSHELLS}
_SCRIPT_OPTION = r"-[a-z]*c[a-z]*|(?i:--?command|/c)"

_MENTION = re.compile(r"""git(?<![\w.]git)(?:\.exe)?["'\\]*\s""")
_SUBCOMMAND = re.compile(r"[A-Za-z0-9][\w.-]{0,63}")
_ASSIGNMENT = re.compile(r"\w+\+?=")
# Far beyond any real command. They bound what one built to be slow can cost.
_DEEPEST = 16
_CPU_SECONDS = 0.5


def git_subcommands(command: str, is_powershell: bool = False) -> tuple[str | None, str | None]:
    """Those named directly, and those in a substitution, `bash -c`, `eval` or a function body."""
    if "git" not in command or not _MENTION.search(command):
        return None, None
    direct: list[str] = []
    nested: list[str] = []
    script = command.encode("ascii", "replace").decode()
    if is_powershell or _has_here_string(script):  # some clients do not name the shell
        script = from_powershell(script)
    for name, depth in _in_script(script, Splitter("git", _CPU_SECONDS), 0):
        (nested if depth else direct).append(name)
    return " ".join(direct) or None, " ".join(nested) or None


def _has_here_string(script: str) -> bool:
    return "<<" not in script and any(f"\n{quote}@" in script for quote in "'\"")


def _in_script(script: str, splitter: Splitter, depth: int) -> Iterator[tuple[str, int]]:
    for command in splitter.split(script):
        scripts = command.nested
        for program, arguments in _programs(command.words):
            if program == "git":
                at = _past_options(arguments, 0, _GIT_OPTIONS)
                if at < len(arguments) and _SUBCOMMAND.fullmatch(name := unquote(arguments[at])):
                    yield name, depth
            elif given := _script_given(program, arguments):
                written = " ".join(given)  # its own substitutions are found with the rest of it
                scripts = [inner for inner in scripts if inner not in written]
                inner = " ".join(map(unquote, given))
                scripts.append(from_powershell(inner) if program in _POWERSHELLS else inner)
        if depth < _DEEPEST:
            for inner in scripts:
                yield from _in_script(inner, splitter, depth + 1)


def _programs(words: list[str]) -> Iterator[tuple[str, list[str]]]:
    """What a simple command runs, with its arguments, past any assignments and wrappers."""
    at = 0
    while at < len(words):
        word = words[at]
        at += 1
        if not word.isalnum():
            if _ASSIGNMENT.match(word):
                continue
            path = word.rstrip("\"'")
            is_windows = path.endswith(".exe")
            word = unquote(path[:-4].replace("\\", "/") if is_windows else word)
            word = word.rpartition("/")[2].lstrip("\"'")
        if word in _WRAPPERS:
            at = _past_options(words, at, _WRAPPERS[word]) + (word in _WRAPPERS_WITH_OPERAND)
        elif word == "find":
            starts = [i + 1 for i in range(at, len(words)) if words[i] in ("-exec", "-execdir")]
            for start, end in zip(starts, [*starts[1:], None], strict=False):
                yield from _programs(words[start:end])
            return
        else:
            yield word, words[at:]
            return


def _past_options(words: list[str], at: int, taking_a_value: str) -> int:
    while at < len(words) and (option := words[at].strip("\"'")).startswith("-"):
        if option in ("--version", "--help") or (option in ("-v", "-V") and "command" in words[:1]):
            return len(words)
        last = option if option.startswith("--") else f"-{option[-1]}"
        is_cluster = option[1:].isalpha() and len(option) <= 3
        at += 2 if (is_cluster or last == option) and last in taking_a_value.split() else 1
    return at


def _script_given(program: str, arguments: list[str]) -> list[str]:
    """The words that a shell or `eval` is told to run."""
    if program == "eval":
        return arguments
    if program in _SHELLS:
        for at, word in enumerate(arguments):
            if re.fullmatch(_SCRIPT_OPTION, word):
                rest = arguments[_past_options(arguments, at + 1, "-o") :]
                return rest if program in ("cmd", *_POWERSHELLS) else rest[:1]
    return []
