"""What git and its hosts' tools print that ties a call to a commit, a remote or a pull request."""

import re

from agent_record.facts import Call, Result

READ_CHARACTERS = 32_000  # of each end: a commit's hooks and a push's can both be wordy

_PUBLISHES = re.compile(r"\b(?:commit|push|cherry-pick|revert|[pm]r\s+create)\b")
_OPENS_PULL = re.compile(r"(?i)create_?(?:pull|merge)_?request")
# Plain text at the start, in place of ^, makes these two many times faster to find.
_COMMIT = re.compile(r"\n\[([^\s\]]+|detached HEAD)(?: \(.+?\))? ([0-9a-f]{7,64})\] ")
_PUSHED_TO = re.compile(r"\nTo (\S+)\r?$", re.M)
_PULL = (
    r"https?://(?!api\.)([\w.:-]+/[\w./-]+?)/(?:-/)?(?:pulls?|merge_requests|pull-requests)/(\d+)"
)
_PRINTED_PULL = re.compile(rf"""(?:^|url": ?")({_PULL})(?:\r?$|")""", re.M)
_REMOTE = re.compile(r"(?:\w[\w+]*://)?+(?:[^/]*@)?([\w.-]{2,})(?::\d+(?=/))?[:/]+([\w~][\w.~/-]*)")


def may_publish(call: Call) -> bool:
    if call.shell:
        command = call.detail or ""
        return ("git" in command or "r create" in command) and bool(_PUBLISHES.search(command))
    return "equest" in call.name and bool(_OPENS_PULL.search(call.name))


def note_published(result: Result, output: str) -> None:
    ends = f"\n{output[:READ_CHARACTERS]}\n{output[READ_CHARACTERS:][-READ_CHARACTERS:]}"
    if commits := _COMMIT.findall(ends):
        result.commits = " ".join(dict.fromkeys(commit for _, commit in commits))
        result.branch = None if " " in commits[-1][0] else commits[-1][0]
    if pushed := _PUSHED_TO.search(ends):
        result.remote = remote_name(pushed[1])
    if "http" in ends and (pulls := _PRINTED_PULL.findall(ends)):
        result.pull_request = pulls[-1][0]


def remote_name(url: str | None) -> str | None:
    """As `github.com/owner/name`, however it is reached, and with no login. None for a folder."""
    found = _REMOTE.fullmatch(url or "")
    if not (found and ":" in found[0]):
        return None
    return f"{found[1]}/{found[2].rstrip('/').removesuffix('.git')}".lower()


def pull_request_in(text: str) -> tuple[str, str, str] | None:
    """Its plain URL, its repository's remote and its number."""
    found = re.match(_PULL, text)
    return (found[0], found[1].lower(), found[2]) if found else None
