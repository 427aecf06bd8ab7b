import gzip
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service

from tests.share.support import exported_spans, refusal
from tests.support import run

PROTOBUF = {"Content-Type": "application/x-protobuf"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        request = service.ExportTraceServiceRequest.FromString(body)
        spans = [span for each in request.resource_spans for span in each.scope_spans[0].spans]
        self.server.requests.append((self.path, self.headers, spans))
        status, headers, answer = (self.server.answers or [(200, PROTOBUF, b"")]).pop(0)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    return slept


def export(db, url):
    return "export", "otlp", "--db", db, "--endpoint", url


def test_batches_of_protobuf_hold_what_the_file_does(recorded, receiver):
    result = run(*export(recorded, receiver.url))
    sent = {span.span_id.hex(): span for _, _, spans in receiver.requests for span in spans}
    assert f"Sent {len(sent):,} spans" in result.output
    assert [len(spans) for _, _, spans in receiver.requests][:2] == [512, 512]
    assert receiver.requests[0][1]["Content-Type"] == "application/x-protobuf"
    written = exported_spans(recorded)
    assert len(written) == len(sent)
    for expected in written:
        span = sent[expected["spanId"]]
        values = {each.key: each.value.ListFields()[0][1] for each in span.attributes}
        assert (span.name, values) == (expected["name"], expected["attributes"])
        assert span.trace_id.hex() == expected["traceId"]
        assert span.parent_span_id.hex() == expected.get("parentSpanId", "")
        assert str(span.start_time_unix_nano) == expected["startTimeUnixNano"]
        assert str(span.end_time_unix_nano) == expected["endTimeUnixNano"]
        status = {"code": span.status.code, "message": span.status.message}
        assert status == expected.get("status", {"code": 0, "message": ""})


@pytest.mark.parametrize(
    ("given", "path"),
    [("", ""), ("/", ""), ("/v1/traces", ""), ("/otlp/", "/otlp"), ("/otlp/v1/traces", "/otlp")],
)
def test_the_endpoint_is_a_base_or_the_whole_url(small, receiver, given, path):
    run(*export(small, receiver.url + given))
    assert receiver.requests[0][0] == f"{path}/v1/traces"


def test_the_standard_variables(small, receiver):
    env = {
        "OTEL_EXPORTER_OTLP_HEADERS": "authorization=Bearer%20a=b, x-team = shop",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
    }
    run(*export(small, receiver.url), env=env)
    run(*export(small, receiver.url), env=env | {"OTEL_EXPORTER_OTLP_TRACES_HEADERS": "x-team=b"})
    (_, first, spans), (_, second, _) = receiver.requests
    assert (first["Authorization"], first["X-Team"]) == ("Bearer a=b", "shop")
    assert (first["Content-Encoding"], len(spans)) == ("gzip", 6)
    assert (second["Authorization"], second["X-Team"]) == (None, "b")


@pytest.mark.parametrize("headers", ["s3cret", "a=s3cret%0Ab", "a b=s3cret"])
def test_bad_headers_are_refused_without_being_shown(small, receiver, headers):
    message = refusal(*export(small, receiver.url), env={"OTEL_EXPORTER_OTLP_HEADERS": headers})
    assert "[bad_setting]" in message
    assert "s3cret" not in message
    assert receiver.requests == []


def test_a_busy_receiver_is_tried_again(small, receiver, waits):
    past = "Wed, 21 Oct 2015 07:28:00 GMT"
    receiver.answers = [(429, {"Retry-After": "7"}, b""), (503, {"Retry-After": past}, b"")]
    receiver.answers.append((502, {}, b""))
    assert run(*export(small, receiver.url)).exit_code == 0
    assert len(receiver.requests) == 4
    assert waits[:2] == [7, 0]
    assert 1 <= waits[2] <= 2


def test_retries_end(small, receiver, waits):
    receiver.answers = [(503, {}, b"full")] * 10
    assert "answered 503: full" in refusal(*export(small, receiver.url))
    assert len(receiver.requests) == 6


def test_a_batch_that_is_too_large_is_halved(small, receiver):
    receiver.answers = [(413, {}, b"")]
    assert run(*export(small, receiver.url)).exit_code == 0
    assert [len(spans) for _, _, spans in receiver.requests] == [6, 3, 3]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((400, PROTOBUF, b"\x08\x03\x12\x08bad span"), "answered 400: bad span"),
        ((401, {}, b"\x1b[2Jwho?"), "OTEL_EXPORTER_OTLP_HEADERS"),
        ((500, {}, b""), "answered 500"),
        ((302, {"Location": "/elsewhere"}, b""), "answered 302"),
        ((200, {"Content-Type": "text/html"}, b"<html>Sign in"), "[not_a_receiver]"),
    ],
)
def test_a_refusal_is_reported_and_not_tried_again(small, receiver, answer, said):
    receiver.answers = [answer]
    message = refusal(*export(small, receiver.url))
    assert said in message
    assert "\x1b" not in message
    assert len(receiver.requests) == 1


def test_a_late_refusal_says_what_had_gone(recorded, receiver):
    receiver.answers = [(200, PROTOBUF, b""), (400, {}, b"")]
    assert "It had accepted 512 spans" in refusal(*export(recorded, receiver.url))


def partial(rejected, message):
    outcome = {"rejected_spans": rejected, "error_message": message}
    return service.ExportTraceServiceResponse(partial_success=outcome).SerializeToString()


@pytest.mark.parametrize(
    "answer",
    [
        (200, PROTOBUF, partial(2, "too old")),
        (
            200,
            {"Content-Type": "application/json"},
            b'{"partialSuccess": {"rejectedSpans": "2", "errorMessage": "too old"}}',
        ),
    ],
)
def test_partial_success_fails_once_the_rest_is_sent(recorded, receiver, answer):
    receiver.answers = [answer]
    message = refusal(*export(recorded, receiver.url))
    sent = sum(len(spans) for _, _, spans in receiver.requests)
    assert sent == len(exported_spans(recorded))
    assert f"rejected 2 of {sent:,} spans" in message
    assert "too old" in message


def test_a_warning_is_shown(small, receiver):
    receiver.answers = [(200, PROTOBUF, partial(0, "near your quota"))]
    result = run(*export(small, receiver.url))
    assert (result.exit_code, "near your quota" in result.output) == (0, True)


def test_nothing_listens(small, waits):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert "[receiver_unreachable]" in refusal(*export(small, url))


@pytest.mark.parametrize(
    "url", ["", "{host}", "ftp://{host}", "http://a:b@{host}", "http://{host}x"]
)
def test_a_bad_endpoint(small, receiver, url):
    url = url.format(host=receiver.url.removeprefix("http://"))
    assert "[bad_endpoint]" in refusal(*export(small, url))
    assert receiver.requests == []


def test_without_the_extra(small, receiver, monkeypatch):
    for name in ("receiver", "protobuf"):
        monkeypatch.delitem(sys.modules, f"agent_record.share.otlp.{name}", raising=False)
        monkeypatch.delattr(f"agent_record.share.otlp.{name}", raising=False)
    monkeypatch.setitem(sys.modules, service.__name__, None)
    assert "pip install 'datasette-agent-record[otlp]'" in refusal(*export(small, receiver.url))
    assert len(exported_spans(small)) == 6


@pytest.mark.parametrize(("given", "path"), [("", "/"), ("/spans/?team=a", "/spans/?team=a")])
def test_a_traces_endpoint_is_used_as_it_is(small, receiver, given, path):
    run("export", "otlp", "--db", small, "--traces-endpoint", receiver.url + given)
    assert receiver.requests[0][0] == path


@pytest.fixture
def certified(receiver, tmp_path):
    """Makes the receiver want a client certificate, and gives the variables that satisfy it."""
    if not shutil.which("openssl"):
        pytest.skip("Needs openssl to make certificates")
    for name in ("server", "client"):
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        make += f" -subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
        make += f" -keyout {name}.key -out {name}.pem"
        subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    lock = "openssl pkey -in client.key -aes128 -passout pass:word -out locked.key"
    subprocess.run(lock.split(), cwd=tmp_path, check=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tmp_path / "client.pem")
    context.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    context.verify_mode = ssl.CERT_REQUIRED
    receiver.socket = context.wrap_socket(receiver.socket, server_side=True)
    receiver.url = receiver.url.replace("http:", "https:")

    def variables(**changed):
        files = {"CERTIFICATE": "server.pem", "CLIENT_CERTIFICATE": "client.pem"}
        files |= {"CLIENT_KEY": "client.key", **changed}
        return {f"OTEL_EXPORTER_OTLP_{k}": v and str(tmp_path / v) for k, v in files.items()}

    return variables


def test_a_client_certificate_is_shown_to_a_receiver_that_wants_one(small, receiver, certified):
    run(*export(small, receiver.url), env=certified())
    for_traces = certified(CLIENT_KEY="server.key", TRACES_CLIENT_KEY="client.key")
    run(*export(small, receiver.url), env=for_traces)
    assert [len(spans) for _, _, spans in receiver.requests] == [6, 6]


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"CERTIFICATE": ""}, "set OTEL_EXPORTER_OTLP_CERTIFICATE"),
        ({"CERTIFICATE": "server.key"}, "no certificate that can be read"),
        ({"CLIENT_CERTIFICATE": "", "CLIENT_KEY": ""}, "If it wants a client certificate"),
        ({"CLIENT_KEY": "gone.key"}, "OTEL_EXPORTER_OTLP_CLIENT_KEY names no file"),
        ({"CLIENT_KEY": "server.key"}, "do not name a certificate and its key"),
        ({"CLIENT_KEY": "locked.key"}, "no passphrase"),
    ],
)
def test_a_wrong_certificate_is_named(small, receiver, certified, waits, changed, said):
    assert said in refusal(*export(small, receiver.url), env=certified(**changed))
    assert receiver.requests == []
