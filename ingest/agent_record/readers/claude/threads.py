"""Decides which agent each of a file's lines belongs to, and describes that agent."""

import re

from msgspec import Struct

from agent_record.facts import Thread
from agent_record.readers.base import Reading
from agent_record.readers.claude.shapes import Line, Metadata
from agent_record.readers.places import subagent_metadata

FIRST_VERSION_WITH_PRELOADS = (2, 1, 285)
_HELPER_IDS = ("acompact", "aprompt_suggestion")


class Threads(Struct):
    session: str = ""
    agent: str | None = None  # set when the file is a subagent's own
    named_by_file: bool = False
    earlier_process: str | None = None
    inline_agents: dict[str, str] = {}  # by line id: version 1 marks them only by their chain

    def of(self, line: Line, out: Reading) -> Thread:
        if not self.session:
            self._open(line, out)
        if self.agent:
            return out.thread
        if line.session_id and line.session_id != self.session and not self.named_by_file:
            # An old resume opens with lines that keep the id of the session they came from.
            out.thread.continues = self.session
            self._name_session(line.session_id, out)
        if not line.is_sidechain:
            return out.thread
        agent = line.agent_id or self._inline_agent(line)
        thread = out.other(f"{agent}@{self.session}")
        if thread.client is None:
            _describe(thread, line, agent)
        return thread

    def _open(self, line: Line, out: Reading) -> None:
        stem = _stem(out)
        self._name_session(line.session_id or stem, out)
        if stem.startswith("agent-") and (line.is_sidechain or line.agent_id):
            self.agent = line.agent_id or stem.removeprefix("agent-")
        elif line.is_sidechain and not self.named_by_file:
            self.agent = line.agent_id
        if self.agent:
            out.thread.id = f"{self.agent}@{self.session}"
        _describe(out.thread, line, self.agent)
        is_mid_response = line.type == "assistant" or line.tool_use_result is not None
        out.thread.lacks_start = is_mid_response and line.parent_uuid is not None

    def _name_session(self, session: str, out: Reading) -> None:
        self.session = out.thread.id = session
        self.named_by_file = session == _stem(out)

    def _inline_agent(self, line: Line) -> str:
        own = line.uuid or "inline"
        self.inline_agents[own] = self.inline_agents.get(line.parent_uuid or "", own)
        return self.inline_agents[own]

    def note_process(self, line: Line, thread: Thread, is_first: bool) -> None:
        """A response names the session that its process began with. After `/clear` that is the
        one before; a fork's copied responses name its ancestors, and the last is its parent."""
        process = line.process_session
        if process == thread.id or line.forked_from:
            if self.earlier_process and not line.forked_from:
                thread.continues = self.earlier_process
            self.earlier_process = None
        elif process and (is_first or self.earlier_process):
            thread.continues, self.earlier_process = thread.continues or process, process

    def add_metadata(self, out: Reading) -> None:
        for path in subagent_metadata(str(out.path)) if self.agent else ():
            if metadata := out.side_file(path, Metadata):
                thread = out.thread
                thread.has_metadata = True
                thread.agent_type, thread.title = metadata.agent_type, metadata.description
                thread.call, thread.name = metadata.tool_use_id, metadata.name or thread.name
                if metadata.parent_agent_id:
                    thread.parent = f"{metadata.parent_agent_id}@{self.session}"


def version_of(line: Line) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", line.version or "")))


def _stem(out: Reading) -> str:
    return out.path.name.partition(".")[0]


def _describe(thread: Thread, line: Line, agent: str | None) -> None:
    thread.client, thread.version = "claude", line.version
    thread.project, thread.branch = line.cwd, line.git_branch or None
    thread.expects_hook_log = agent is None
    if agent:
        version = version_of(line)
        thread.expects_metadata = True
        thread.may_lack_preloads = () < version < FIRST_VERSION_WITH_PRELOADS
        # Version 2.0 leaves some warm-ups as a lone response.
        unprompted = line.type == "assistant" and version[:2] == (2, 0) and not line.parent_uuid
        thread.helper = unprompted or agent.startswith(_HELPER_IDS)
