"""How a call ended, and its output as text: from blocks, or the file that a client moved it to."""

import os
from pathlib import Path
from typing import Any, Literal

import msgspec

from agent_record.facts import Result
from agent_record.text.content import binary, text_size

# Of each end of a side file. It is more than is kept, so that masking sees past the cut.
END_BYTES = 256 * 1024


def refuse(result: Result, code: Literal["user-rejected", "permission-rule", "host"]) -> None:
    """By the owner, by a rule or a hook, or by the client, which found the call invalid."""
    result.outcome, result.code = "refused", code


def exit_error(code: int | None, output: str) -> str:
    """A failed command's error, in the same words for every client."""
    return f"Exit code {code}\n{output}".rstrip() if code else output


def output_text(content: Any) -> str:
    """Text, or a list of blocks as Anthropic, OpenAI and MCP write them. Anything else is JSON."""
    if type(content) is str:
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(_block_text, content)))
    return _block_text(content)


def _block_text(block: Any) -> str:
    if block is None or isinstance(block, str):
        return block or ""
    if isinstance(block, dict):
        inner = block.get("source") or block.get("resource") or block.get("inlineData")
        for holder in (block, inner) if isinstance(inner, dict) else (block,):
            if isinstance(text := holder.get("text") or holder.get("tool_name"), str):
                return text
            if stand_in := _binary_in(holder):
                return stand_in
        if "text" in block:
            return ""
    return msgspec.json.encode(block).decode()


def _binary_in(block: dict[str, Any]) -> str | None:
    data, kind = block.get("data") or block.get("blob"), block.get("media_type")
    kind = kind or block.get("mimeType")
    if isinstance(url := block.get("image_url"), str) and url.startswith("data:"):
        heading, _, data = url.partition(",")
        kind = heading.removeprefix("data:").partition(";")[0]
    return base64_binary(kind, data)


def base64_binary(media_type: object, data: object) -> str | None:
    if not (isinstance(data, str) and isinstance(media_type, str)):
        return None
    return binary(media_type, len(data) * 3 // 4 - data[-2:].count("="))


def follow(result: Result, folder: Path, *names: str) -> bool:
    """Take the output from the file that holds all of it, if that is there and within `folder`.

    A transcript names the file as it was on the machine that wrote it, so callers pass only the
    last parts of that path. If it arrives later, the transcript is read again.
    """
    try:
        path = folder.joinpath(*names).resolve()
        if not path.is_relative_to(folder.resolve()):
            return False
        if not path.is_file():
            result.awaits += (str(path),)
            return False
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = file.read(END_BYTES)
            if size > 2 * END_BYTES:
                file.seek(size - END_BYTES)
                data += b"\n"
            data += file.read(END_BYTES)
    except (OSError, ValueError, RuntimeError):  # unreadable, a NUL in the name, a loop of links
        return False
    result.awaits = ()
    replace_preview(result, data.decode(errors="replace"), size)
    return True


def replace_preview(result: Result, output: str, whole_size: int | None = None) -> None:
    """Keep more than the model was given."""
    if result.size is None:
        result.size = text_size(result.output or result.error or "")
    result.output, result.whole_size = output, whole_size


def path_parts(path: str) -> list[str]:
    return path.replace("\\", "/").split("/")
