"""A task or a step as Markdown, in which transcript text can be neither markup nor a link."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_record.api.content import StepContent
from agent_record.api.story import Event, Fields, Story
from agent_record.text.figures import counted, duration, readable

SLOW_MS = 5000
DEEPEST_INDENT = 8


class Widths(NamedTuple):
    """How many characters are shown of each."""

    message: int  # a prompt, or the last thing said
    remark: int
    command: int
    error: int
    findings: int  # how many of them


WHOLE = Widths(*[2**31] * 5)
_EVER_NARROWER = (
    WHOLE,
    Widths(4000, 600, 300, 300, 10),
    Widths(2000, 300, 160, 200, 5),
    Widths(1200, 160, 100, 160, 5),
    Widths(800, 110, 70, 120, 3),
    Widths(600, 80, 50, 90, 3),
    Widths(400, 60, 36, 70, 3),
    Widths(300, 40, 28, 50, 2),
)
_SPECIAL = re.compile(r"(`[^`\n]+`)|[\\`<\[|]")


def task_markdown(story: Story, most_bytes: int | None) -> str:
    """Text is shortened first; only then are lines left out."""
    if most_bytes is None:
        return _written(story, WHOLE)
    events = story.events
    for widths in _EVER_NARROWER:
        text = _written(story, widths)
        if len(text.encode()) <= most_bytes:
            return text
    ranked = sorted(range(len(events)), key=lambda n: _importance(events, n), reverse=True)
    count = len(ranked)
    while count and (size := len(text.encode())) > most_bytes:
        count = min(count - 1, count * most_bytes // size + 1)
        text = _written(story, widths, set(ranked[:count]))
    return text


def _importance(events: list[tuple[int, Event]], number: int) -> tuple[object, ...]:
    """The first and last lines, then prompts, failures, steps, and what is nearest to an end."""
    depth, event = events[number]
    from_end = min(number, len(events) - 1 - number)
    has_failed = event.outcome in ("failed", "refused")
    return (
        from_end == 0,
        event.kind == "prompt",
        has_failed,
        event.kind != "said",
        -depth,
        -from_end,
    )


def _written(story: Story, widths: Widths, kept: set[int] | None = None) -> str:
    lines = [*_heading(story), *_findings(story, widths), ""]
    events, left_out = story.events, 0
    for number, (depth, event) in enumerate(events):
        if kept is not None and number not in kept:
            left_out += 1
            continue
        indent = "  " * min(depth, DEEPEST_INDENT)
        if left_out:
            lines.append(f"{indent}- … {counted(left_out, 'line')} left out")
            left_out = 0
        if event.kind == "prompt" or (event.kind == "said" and number == len(events) - 1):
            lines += ["", *_message(event, widths.message), ""]
        else:
            lines.append(f"{indent}- {_line(event, widths, story.task['project'])}")
    notes = [story.absent or ""]
    if widths is not WHOLE:
        cut = "Long text is cut at …" + (", and lines are left out" if kept is not None else "")
        notes.append(f"{cut}. `--full` gives all, and `agent-record show --step ID` one step.")
    text = "\n".join([*lines, "", " ".join(filter(None, notes))])
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def _heading(story: Story) -> Iterator[str]:
    task = story.task
    yield f"# {_plain(_short(str(task['title'] or task['prompt'] or 'Untitled'), 80))}"
    yield ""
    where = [_code(str(task[name])) for name in ("project", "branch") if task[name]]
    yield (
        f"Task {_code(str(task['task']))}, {task['number']} of {task['tasks']} in session"
        f" {_code(str(task['session']))}."
    )
    yield f"{', '.join([_plain(str(task['client'])), *where, str(task['at'])])}."
    if story.subagent:
        yield f"Only subagent {_code(story.subagent)} is shown; the totals are its task's."
    yield ""
    yield f"**Totals:** {totals(task)}"


def totals(task: Fields) -> str:
    faults = [
        f"{task[f'{how}_calls']} {how}" for how in ("failed", "refused") if task[f"{how}_calls"]
    ]
    tokens = [
        f"{shown} {name.replace('_', ' ')}"
        for name in ("input", "cache_read", "cache_write", "output")
        if (shown := readable(f"{name}_tokens", task))
    ]
    parts = [
        readable("ms", task),
        readable("cost", task),
        counted(int(task["calls"] or 0), "call") + (f" ({', '.join(faults)})" if faults else ""),
        counted(int(task["subagents"]), "subagent") if task["subagents"] else None,
    ]
    return ", ".join(filter(None, parts)) + (f". Tokens: {', '.join(tokens)}." if tokens else ".")


def _findings(story: Story, widths: Widths) -> Iterator[str]:
    if story.findings:
        yield from ("", "**Findings:**", "")
    advised = set()
    for finding in story.findings[: widths.findings]:
        subject = finding["subject"] and _code(_short(str(finding["subject"]), widths.command))
        parts = [subject, _plain(str(finding["detail"])), readable("cost", finding)]
        step = f" ({finding['step']})" if finding["step"] else ""
        advice = "" if finding["kind"] in advised else f" {finding['advice']}"
        advised.add(finding["kind"])
        yield f"- {finding['title']}: {', '.join(map(str, filter(None, parts)))}{step}.{advice}"
    if (more := len(story.findings) - widths.findings) > 0:
        yield f"- … and {more:,} more"


def _message(event: Event, width: int) -> Iterator[str]:
    who = "Reply" if event.kind == "said" else "Prompt"
    yield f"**{who}{'' if event.name in (None, 'task') else f' ({event.name})'}:**"
    text = (event.text or "").strip()
    for line in (text if len(text) <= width else f"{text[:width]}…").splitlines():
        yield f"> {_plain(line)}".rstrip()


def _line(event: Event, widths: Widths, project: object) -> str:
    if event.kind == "said":
        return f"“{_plain(_short(event.text or '', widths.remark))}”"
    kind = {"tool": None, "agent": "subagent"}.get(event.kind, event.kind)
    words = [kind, event.name and _plain(event.name)]
    if event.text:
        text = event.text.removeprefix(f"cd {project} && ").removeprefix(f"{project}/")
        words.append(_code(_short(text, widths.command)))
    if (event.ms or 0) >= SLOW_MS:
        words.append(duration(event.ms or 0))
    if event.outcome != "ok":
        words.append(f"**{event.outcome or 'unfinished'}**")
        words.append(event.error and _code(_short(event.error, widths.error)))
    return " ".join(filter(None, [*words, event.step]))


def step_markdown(step: Fields, content: StepContent) -> str:
    facts = [
        step.get("outcome"),
        step.get("code"),
        "ms" in step and readable("ms", step),
        step["at"],
    ]
    lines = [
        f"# {_plain(str(step.get('name') or step['step']))} {step['id']}",
        "",
        _plain(", ".join(map(str, filter(None, facts)))) + ".",
        f"Task {_code(str(step['task']))} of {_code(str(step['subagent'] or step['session']))}.",
    ]
    is_applied = step.get("outcome") == "ok"
    blocks = [
        ("input", "Input", content.input or step.get("detail") or step.get("target")),
        ("diff", "Diff" if is_applied else "Diff, not applied", content.diff),
        ("output", "Output", content.output or step.get("error")),
    ]
    for name, title, text in blocks:
        if text:
            cut = f" (head and tail of {content.cut[name]:,} bytes)" if name in content.cut else ""
            fence = _ticks(str(text), least=3)
            language = "diff" if name == "diff" else ""
            lines += ["", f"## {title}{cut}", "", fence + language, str(text).rstrip("\n"), fence]
    return "\n".join([*lines, "", content.absent or ""]).rstrip() + "\n"


def _short(text: str, width: int) -> str:
    line = " ".join(text[: 4 * width].split())
    return line if len(line) <= width and len(text) <= 4 * width else f"{line[: width - 1]}…"


def _plain(text: str) -> str:
    """Code spans stay, and all else that could open a tag, link, image or table is escaped."""
    return _SPECIAL.sub(lambda found: found[1] or f"\\{found[0]}", " ".join(text.split("\n")))


def _code(text: str) -> str:
    text = " ".join(text.splitlines())
    ticks = _ticks(text, least=1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
