"""python -m tests.benchmarks.masking FOLDER...

Times masking on the content of Claude Code transcripts, and prints each command that it changes.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path
from time import process_time

from agent_record.text.masking import mask


def blocks(folder):
    for path in Path(folder).rglob("*.jsonl"):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, LookupError, TypeError):
                content = json.loads(line)["message"]["content"]
                yield from content if isinstance(content, list) else [content]


def text_of(value):
    if isinstance(value, dict):
        kept = [key for key in ("text", "thinking", "input", "content") if key in value]
        value = [value[key] for key in kept] if "type" in value else list(value.values())
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    return value if isinstance(value, str) else ""


def main(folders):
    found = [block for folder in folders for block in blocks(folder)]
    texts = [text_of(block) for block in found]
    size = sum(map(len, texts)) / 1e6
    for label in ("with start-up", "once started"):
        start = process_time()
        for text in texts:
            mask(text)
        print(f"{size:.1f} MB at {size / (process_time() - start):.0f} MB/s, {label}")
    calls = [each for each in found if isinstance(each, dict) and each.get("name") == "Bash"]
    commands = {call["input"].get("command", "") for call in calls if "input" in call}
    changed = [mask(command) for command in commands if mask(command) != command]
    print(f"{len(changed)} of {len(commands):,} distinct commands changed:")
    for command in changed:
        print(*(repr(line) for line in command.splitlines() if "[masked]" in line))


if __name__ == "__main__":
    main(sys.argv[1:])
