import json
import stat

from tests.share.support import exported_spans, refusal, snapshot
from tests.support import START, ClaudeSession, ingest_home, rows, run


def test_spans_nest_as_on_the_timeline(small):
    spans = exported_spans(small)
    names = {span["spanId"]: span["name"] for span in spans}
    assert {span["name"]: names.get(span.get("parentSpanId")) for span in spans} == {
        "invoke_agent claude": None,
        "execute_tool Bash": "invoke_agent claude",
        "gate commit": "invoke_agent claude",
        "execute_tool Agent": "invoke_agent claude",
        "invoke_agent Explore": "execute_tool Agent",
        "execute_tool Read": "invoke_agent Explore",
    }


def test_attributes_follow_the_genai_conventions(small):
    spans = {span["name"]: span for span in exported_spans(small, "--text", "full")}
    root, command = spans["invoke_agent claude"], spans["execute_tool Bash"]
    assert root["resource"] == {"service.name": "claude", "service.version": "2.1.300"}
    assert "status" not in root
    assert root["attributes"].items() >= {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.request.model": "claude-sonnet-4-5",
        "gen_ai.conversation.id": rows(small, "select root from sessions")[0][0],
        "gen_ai.usage.input_tokens": 363,
        "gen_ai.usage.cache_read.input_tokens": 300,
        "gen_ai.usage.cache_write.input_tokens": 60,
        "gen_ai.usage.cache_creation.input_tokens": 60,
        "gen_ai.usage.output_tokens": 30,
        "agent_record.task_calls": 3,
    }.items()  # fmt: skip
    assert json.loads(root["attributes"]["gen_ai.input.messages"]) == [
        {"role": "user", "parts": [{"type": "text", "content": "Fix the cart"}]}
    ]
    assert command["status"] == {"code": 2, "message": "Exit code 2\nno rule"}
    assert command["attributes"]["error.type"] == "failed"
    assert command["attributes"]["gen_ai.tool.name"] == "Bash"
    assert command["startTimeUnixNano"] == f"{START + 2000}000000"
    assert command["endTimeUnixNano"] == f"{START + 3000}000000"
    assert spans["gate commit"]["attributes"]["error.type"] == "refused"


def test_every_task_is_one_tree_of_its_steps(recorded):
    spans = {span["spanId"]: span for span in exported_spans(recorded)}
    roots = [span["traceId"] for span in spans.values() if "parentSpanId" not in span]
    assert len(set(roots)) == len(roots) == rows(recorded, "select count(*) from tasks")[0][0]
    for (step,) in rows(recorded, "select id from steps"):
        span, climbed = spans[step], set()
        assert int(span["startTimeUnixNano"]) <= int(span["endTimeUnixNano"])
        while "parentSpanId" in span and span["spanId"] not in climbed:
            climbed.add(span["spanId"])
            span = spans[span["parentSpanId"]]
        assert ("parentSpanId" in span, span["traceId"]) == (False, spans[step]["traceId"])
    output = sum(each["attributes"].get("gen_ai.usage.output_tokens", 0) for each in spans.values())
    assert [(output,)] == rows(recorded, "select sum(output_tokens) from tasks")


def test_ids_are_the_same_from_any_copy_of_the_record(small, tmp_path):
    def ids(db):
        return [(span["traceId"], span["spanId"]) for span in exported_spans(db)]

    assert ids(snapshot(small, tmp_path / "part.db", "--text", "none")) == ids(small)


def test_a_call_with_no_result_is_neither_a_success_nor_a_failure(home, tmp_path):
    session = ClaudeSession(home)
    session.prompt("Wait")
    session.call(command="sleep 999")
    _, call = exported_spans(ingest_home(home, tmp_path / "record.db"))
    assert call["attributes"]["agent_record.unfinished"] is True
    assert "agent_record.outcome" not in call["attributes"]
    assert (call.get("status"), call["endTimeUnixNano"]) == (None, call["startTimeUnixNano"])


def test_the_file_is_private_and_replaces_only_an_export(small, tmp_path):
    output = tmp_path / "spans.jsonl"
    for _ in range(2):
        assert (
            "Wrote 6 spans in 1 trace" in run("export", "otlp", "--db", small, "-o", output).output
        )
    assert len(output.read_text().splitlines()) == 1
    assert stat.S_IMODE(output.stat().st_mode) == 0o600
    assert "[output_exists]" in refusal("export", "otlp", "--db", small, "-o", small)
    assert "[no_destination]" in refusal("export", "otlp", "--db", small)
