"""Splits a shell script into its simple commands, without running or expanding anything.

tree-sitter-bash finds words, quotes and substitutions well, but it can join two lines into one
command, and after a syntax error it groups anyhow. So its tokens are used, and grouped here.
"""

import re
from collections.abc import Iterator
from functools import cache
from time import thread_time
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_STATEMENTS = {"pipeline", "list", "subshell", "compound_statement"}
_GROUPS = _STATEMENTS | {
    *("program", "ERROR", "command", "redirected_statement", "negated_command", "do_group"),
    *("if_statement", "elif_clause", "else_clause", "while_statement", "case_statement"),
    *("case_item", "for_statement", "c_style_for_statement", "file_redirect", "heredoc_redirect"),
}
_SEPARATORS = {";", "&", "&&", "||", "|", "|&", "(", ")", ";;", ";&", ";;&"}
_REDIRECTS = {"<", ">", ">>", "&>", "&>>", "<&", ">&", ">|", "<<", "<<-"}
_NOT_WORDS = {"comment", "file_descriptor", "herestring_redirect", ">&-", "<&-"}
_NEWLINE = re.compile(r"\n(?<!\\\n)(?<!\\\r\n)")
_QUOTING = r"""(?s)\$'((?:\\.|[^'\\])*+)'|'([^']*+)'|"((?:\\.|[^"\\])*+)"|\\(.)"""
_CHUNK = 512
# Most scripts are only words and simple quotes between separators, and need no parser.
_SIMPLE_QUOTE = r"""'[^']*+'|"[^"$`\\]*+\""""
_PLAIN_SCRIPT = re.compile(rf"(?:[\w\s;&|./:=@,+*~^%-]++|{_SIMPLE_QUOTE})*+")
_PLAIN_COMMAND = re.compile(rf"""(?:[^;&|\n'"]++|{_SIMPLE_QUOTE})++""")
_PLAIN_WORD = re.compile(rf"""(?:[^\s'"]++|{_SIMPLE_QUOTE})++""")

_POWERSHELL_PART = r"""(?mx)
      @(?P<quote>['"])[\ \t]*+\r?\n(?P<text>(?s:.*?))(?:^(?P=quote)@|\Z)  # a here-string
    | '[^']*+' | "(?P<string>(?:`(?s:.)|[^"`])*+)"
    | (?P<blank> <\#(?s:.*?)(?:\#>|\Z) | (?<!\S)\#.* | `\r?\n | \$[\w:]++\ *+\+?=(?!=) )
    | (?P<brace>[{}]) | `. | \\
"""


class Command(Struct, gc=False):
    words: list[str]  # as written, without redirections
    nested: list[str]  # the scripts in its substitutions, or a function's body


class Splitter:
    """Splits ASCII scripts, leaving out some of the commands that lack the text `holding`.

    Recovering from errors can take the parser quadratic time, so it reads no further once
    `seconds` of CPU time are spent.
    """

    def __init__(self, holding: str, seconds: float) -> None:
        self._holding = holding
        self._seconds = seconds
        self._deadline = 0.0

    def split(self, script: str) -> list[Command]:
        if _PLAIN_SCRIPT.fullmatch(script):
            plain = _PLAIN_COMMAND.findall(script)
            return [Command(_PLAIN_WORD.findall(one), []) for one in plain if self._holding in one]
        self._deadline = self._deadline or thread_time() + self._seconds
        found: list[Command] = []
        while script and self._holding in script and thread_time() < self._deadline:
            script = self._split_while_sound(script, found)
        return [command for command in found if command.words or command.nested]

    def _split_while_sound(self, script: str, found: list[Command]) -> str:
        """Add commands to `found`. Return what follows a here-document that may be misread."""
        root = self._parse(script)
        found.append(command := Command([], []))
        delimiters: list[str] = []
        done, is_redirected = 0, False
        stack = [root]
        while stack:
            node = stack.pop()
            kind = node.type
            start, end = node.byte_range
            if kind in _GROUPS:
                if kind not in _STATEMENTS or delimiters or self._holding in script[start:end]:
                    stack += reversed(node.children)
                    continue
                kind = ";"
            if start < done:
                continue
            if newline := _NEWLINE.search(script, done, start + 1):
                found.append(command := Command([], []))
                if delimiters:
                    done = self._pass_documents(script, newline.end(), delimiters, command)
                    if root.has_error:
                        return script[done:]
                    continue
            done = end
            if kind in _SEPARATORS:
                found.append(command := Command([], []))
                continue
            word = script[start:end]
            if kind == "heredoc_start":
                delimiters.append(word)
            elif kind != "word" and self._holding in word:
                command.nested += self._scripts_in(node, script)
            if not (is_redirected or kind in _REDIRECTS or kind in _NOT_WORDS):
                command.words.append(word.lstrip())
            is_redirected = kind in _REDIRECTS
        return ""

    def _pass_documents(self, script: str, at: int, delimiters: list[str], owner: Command) -> int:
        """Where the here-documents that start at `at` end. Unquoted ones can run commands."""
        while delimiters:
            delimiter = delimiters.pop(0)
            name = unquote(delimiter)
            last = re.compile(rf"(?m)^\t*{re.escape(name)}\r?$").search(script, at)
            body_end, end = last.span() if last else (len(script), len(script))
            if name == delimiter and self._holding in (body := script[at:body_end]):
                string = '"{}"'.format(body.replace('"', "'"))
                owner.nested += self._scripts_in(self._parse(string), string)
            at = end
        return at

    def _scripts_in(self, word: "Node", script: str) -> Iterator[str]:
        stack = [word]
        while stack:
            node = stack.pop()
            start, end = node.byte_range
            if node.type == "function_definition":
                body = node.child_by_field_name("body")
                yield script[body.start_byte : end] if body else ""
            elif node.type not in ("command_substitution", "process_substitution"):
                stack += reversed(node.children)
            elif "`" in script[start : start + 2]:  # the parser takes `a` `b` for one
                for piece in re.split(r"(?<!\\)`", script[start:end])[1::2]:
                    yield piece.replace("\\`", "`")
            else:
                yield script[start:end].partition("(")[2].removesuffix(")")

    def _parse(self, script: str) -> "Node":
        source = script.encode()

        def read(at: int, _point: object) -> bytes:
            nonlocal source
            if _CHUNK <= at < len(source) and thread_time() > self._deadline:
                source = source[:at]
            return source[at : at + _CHUNK]

        return _parser().parse(read).root_node


def from_powershell(script: str) -> str:
    """A POSIX script that runs the same programs, though not with quite the same arguments."""

    def translate(part: re.Match[str]) -> str:
        if part["quote"] == "'":
            return "''"
        if text := part["text"] or part["string"]:  # of which only substitutions matter
            return '"{}"'.format(re.sub(r'(?s)`.|"', "", text).replace("\\", "/"))
        if part["blank"] or part["brace"]:
            return " " if part["blank"] else ";"
        return part[0] if part[0][0] in "'\"" else "/"

    return re.sub(_POWERSHELL_PART, translate, script)


def unquote(word: str) -> str:
    return word if word.isalnum() else re.sub(_QUOTING, _unquoted, word)


def _unquoted(part: re.Match[str]) -> str:
    if part[1]:
        return part[1].replace("\\n", "\n").replace("\\'", "'")
    if part[3]:
        return re.sub(r'\\([$`"\\])', r"\1", part[3])
    return part[2] or part[4] or ""


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))
