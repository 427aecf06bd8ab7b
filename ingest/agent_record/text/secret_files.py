"""Finds the calls whose content is withheld, since masking alone would not make it safe."""

import re
from collections.abc import Iterator
from functools import lru_cache

from agent_record.content import Withheld
from agent_record.facts import Call
from agent_record.text.cues import Cues
from agent_record.text.shell import Splitter, unquote

_NAME = r"""(?:
    \.env(?:rc|(?:[.-](?!example|sample|template|dist|defaults|schema)[\w*-]+)*) \*?
  | [\w-]+(?<!process)(?<!meta)(?-i:\.env|\.ENV) | \.dev\.vars
  | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | \.ssh[/\\]+(?!config|known_hosts|authorized_keys)[\w*-]+
  | [\w.*-]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)
  | [._]netrc | \.pgpass | \.my\.cnf | \.npmrc | \.pypirc | \.htpasswd | \.git-credentials
  | \.vault-token | \.s3cfg | \.boto | kubeconfig
  | \.?(?:secrets?|credentials?)\.(?:json|ya?ml|toml|ini|txt|tfrc\.json)
  | [\w-]*(?:default_credentials|oauth_creds|service[-_]?account[\w-]*|client_secret[\w.-]*)\.json
  | \.(?:aws|cargo|gem)[/\\]+credentials | \.kube[/\\]+config | \.docker[/\\]+config\.json
  | (?:\.codex|opencode|agent|\.grok)[/\\]+auth\.json | gh[/\\]+hosts\.yml
  | \.azure[/\\]+\w*token\w*\.json | etc/shadow | run/secrets/[\w.*-]+
)"""
_ENDING = rf"(?:^|[/\\=@:]){_NAME}"
_SECRET_PATH = re.compile(rf"{_ENDING}$", re.X | re.I)
# Where a parsed command's words do not show it: a redirection, or a call in another language.
_OPENED = re.compile(
    rf"""(?:[<>]\s*["']?|\(\s*["'])(?:[^\s"'<>;|&()]*[/\\])?{_NAME}(?![\w.(-])""", re.X
)
_HINT = r"""(?xi)  # a part of each of those names
    \.(?:env(?:rc)?\b|dev\.vars|ssh|pem|key(?:store)?\b|p8|p12|pfx|ppk|jks|kdbx|tf[sv]|pgpass|my\.
        |npmrc|pypirc|htpasswd|vault|s3cfg|boto|docker\b|azure|kube)
  | id_(?:[rd]sa|e[cd]) | netrc | kubeconfig | secrets?[./] | client_secret | credentials?\b
  | oauth_creds | service.?account | auth\.json | hosts\.yml | etc/shadow
"""
_is_path_argument = lru_cache(256)(re.compile(r"path|file|glob|include|uri", re.I).search)
# They name a file without showing or setting what is in it.
_BLIND_PROGRAM = re.compile(
    r"ls|test|\[+|stat|file|wc|du|touch|rm|chmod|chown|cp|mv|ln|mkdir|find|source|\.|echo|printf"
    r"|ssh-add|scp|gh"
)
_PRINTS_LISTED = re.compile(r"\bxargs(?: -\S+)* (?:cat|head|tail|grep|rg|sed|awk)\b")
_BLIND_GIT = re.compile("add|rm|mv|status|check-ignore|ls-files|commit|checkout|restore")
_BLIND_OPTION = re.compile(
    r"--?(?:env[-_]?file|exclude|ignore|kubeconfig|var-file|(?:ca)?cert|key|i$)"
)

_PRINTS_ENVIRONMENT = r"""(?x)
    (?:^|[;&|({`\n]|\b(?:sudo|time|then|else|do)\b|-l?c\s+["']|\s--
       |\b(?:exec\s|ssh\s|sudo\s-)[^\n;|&]*\s["']?)\s*
    (?:(?:/usr/bin/)?(?:printenv\b|env(?:\s+-0|\s+-u\s*\w+)*\s*(?:[|;&>)`"'\n]|2>))
       | (?:set|export(?:\s+-p)?|(?:declare|typeset)\s+-[px]+)[\ \t]*(?:\n$|[|;>]|&&|2>))
  | (?i:\b(?:Get-ChildItem|gci|dir|ls)\s+(?:-Path\s+)?env:) | /proc/\S+/environ
  | \b(?:print|log|dumps|stringify|dict)\(\s*(?:os\.environ|process\.env)\s*[),]
  | \b(?:echo|printf)\s[^\n;|&]*\$\{?\w*(?:KEY|TOKEN|SECRET|PASSWORD)\w*\}?"?\s*[;&\n]
  # A container's, unless a format picks other fields.
  | \b(?:docker|podman)(?:\ container)?\ inspect(?:\ +[^-\s;|&>]\S*)+\s*(?:[;|&>)\n]|2>)
  | \b(?:docker|podman)(?:\ container)?\ inspect\ [^\n;|&]*\.Env\b
  | \bdocker[\ -]compose(?:\ +-\S+\ \S+)*\ config\s*(?:[;|&>)\n]|2>)
  | \bkubectl\ [^\n;|&]*\bget\ secrets?\b[^\n;|&]*\ (?:-o|--output)[\ =]?["']?(?:yaml|json|go-)
"""
_ENVIRONMENT = 0
_CUES = Cues([_PRINTS_ENVIRONMENT, _HINT])
_CPU_SECONDS = 0.2
_CAUSE = re.compile(r"[A-Za-z][\w:]* [^=\n]*(?=\n|\Z)")  # a sentence, and no setting
_HERE_DOCUMENT = re.compile(r"""^(.{0,500}?<<-? ?["']?(\w++).*+\n)(?s:.*?)(?=^\t*+\2$|\Z)""", re.M)


def withheld(call: Call) -> Withheld | None:
    """Give it the call as its reader made it, with whole text."""
    command = call.detail if call.shell else None if call.diff else call.input
    if isinstance(command, str) and (found := dict(_CUES.ends_in(command))):
        if _ENVIRONMENT in found:
            return "environment"
        if _shows_secret_file(command, is_shell=call.shell):
            return "secret_file"
    return "secret_file" if any(map(is_secret_file, _paths(call))) else None


def cause_alone(error: str | None) -> str | None:
    """A withheld call's error, less the output that follows its first line."""
    found = _CAUSE.match(error or "")
    return found[0] if found else None


def without_secret_documents(command: str) -> str:
    """Empties each here-document that it writes to a file of secrets."""
    return _HERE_DOCUMENT.sub(lambda each: each[1] if _names_file(each[1]) else each[0], command)


@lru_cache(maxsize=1024)
def is_secret_file(path: str) -> bool:
    path = path[-300:]
    return bool(_CUES.ends_in(path) and _SECRET_PATH.search(path))


def _paths(call: Call) -> Iterator[str]:
    yield from filter(None, (call.target, *call.edits))
    if isinstance(call.input, dict):
        for name, value in call.input.items():
            if _is_path_argument(name):
                values = value if isinstance(value, list) else [value]
                yield from (each for each in values if isinstance(each, str))


def _shows_secret_file(script: str, *, is_shell: bool) -> bool:
    if _OPENED.search(script):
        return True
    if not is_shell:
        return any(map(_names_file, re.findall(r"""["'`]([^"'`]+)["'`]""", script)))
    script = re.sub(r"\\(?=[\w.])", "/", script)  # PowerShell's backslash is no escape
    if _PRINTS_LISTED.search(script) and _names_file(script):
        return True
    for command in Splitter(" ", _CPU_SECONDS).split(script.encode("ascii", "replace").decode()):
        words = [unquote(word) for word in command.words if not re.match(r"\w+=", word)]
        if any(map(_names_file, command.nested)) or not _is_blind(words):
            return True
    return False


def _is_blind(words: list[str]) -> bool:
    program, *arguments = words or [""]
    if _BLIND_PROGRAM.fullmatch(program) and "-exec" not in arguments:
        return True
    if program == "git" and any(map(_BLIND_GIT.fullmatch, arguments[:3])):
        return True
    has_pattern_option = any(re.match(r"-e.|--regexp=|--expression=", each) for each in arguments)
    if program in ("grep", "rg", "jq", "sed") and not has_pattern_option:
        # The first operand is a pattern, as `.key`.
        operands = [each for each in arguments if not each.startswith("-")]
        arguments = [each for each in arguments if each not in operands[:1]]
    return not any(
        _names_file(word) and not (_BLIND_OPTION.match(word) or _BLIND_OPTION.fullmatch(before))
        for before, word in zip(["", *arguments], arguments, strict=False)
    )


def _names_file(text: str) -> bool:
    """Text with spaces may be a command for another shell."""
    return any(map(is_secret_file, re.split(r"""[\s;|&"'{},]+|\\n""", text)))
