"""Each stated limit refuses by name, and lets go again. tests/e2e/rest/ has the gateway's."""

from contextlib import ExitStack

import pytest

from nsp_client.v1.service_pb2 import ExecuteRequest, VerifyRequest, WatchRequest
from nsp_server.model.requests import MAX_EXPRESSION_LENGTH, MAX_NAME_LENGTH, MAX_REQUEST_BYTES
from nsp_server.model.values import MAX_NESTING
from tests.e2e.rest.support import Rest
from tests.e2e.trust.support import SIGNATURE, Stub, make_key, refusal_of
from tests.support.browser import until
from tests.support.daemon import Daemon

LIMITS = "[limits]\nconnections = 8\nwatchers = 2\nwaiters = 2"


@pytest.fixture(scope="module")
def daemon(app, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [app.pid], signature=SIGNATURE, config=LIMITS) as daemon:
        yield daemon


@pytest.fixture
def stub(daemon):
    with Stub(daemon) as stub:
        yield stub


def test_request_size(daemon, app):
    with daemon.blocking() as client:
        session, most = client.attach(app.pid), MAX_REQUEST_BYTES
        assert session.execute("warehouse.echo", {"text": "x" * (most - 1000)}, dry_run=True).success
        assert refusal_of(session.execute, "warehouse.echo", {"text": "x" * most})[0] == "too_large"


@pytest.mark.parametrize(
    ("depth", "code"), [(MAX_NESTING - 1, "ok"), (MAX_NESTING + 1, "too_large"), (500, "invalid_request")]
)
def test_nesting(stub, app, depth, code):
    request = ExecuteRequest(pid=app.pid, action="warehouse.echo", dry_run=True)
    value = request.parameters["text"]
    for _ in range(depth):
        value = value.list_value.values.add()
    value.string_value = "deep"
    assert stub.refusal("Execute", request.SerializeToString())[0] == code


def test_lengths_ranges_and_malformed_bytes(stub, app):
    for method, fields, words in (
        ("Verify", {"expression": "1" * (MAX_EXPRESSION_LENGTH + 1)}, "2,048"),
        ("Verify", {"expression": "true", "timeout_ms": 30_001}, "30,000"),
        ("Execute", {"action": "ship", "idempotency_key": "k" * (MAX_NAME_LENGTH + 1)}, "512"),
        ("Execute", {"action": "ship", "timeout_ms": 120_001}, "120,000"),
        ("GetState", {"prefix": "p" * 5000}, "4,096"),
        ("GetState", {"page_token": "forged.1"}, "page_token"),
    ):
        assert words in stub.refusal(method, pid=app.pid, **fields)[1]
    assert "1,000" in stub.refusal("ListJournal", page_size=1001)[1]
    assert stub.refusal("GetState", b"\xff" * 100)[0] == "invalid_request"


def test_watchers(stub, app):
    streams = [stub.Watch(WatchRequest(pid=app.pid), **stub.options) for _ in range(2)]
    assert all(next(stream).HasField("snapshot") for stream in streams)
    code, message = stub.refusal("Watch", pid=app.pid)
    assert (code, "limits.watchers" in message) == ("rate_limited", True)
    streams[0].cancel()
    until(lambda: stub.refusal("Watch", pid=app.pid)[0] == "ok", "the place to be freed")


def test_waiters(stub, daemon, app):
    endless = VerifyRequest(pid=app.pid, expression="false", timeout_ms=30_000)
    waiting = [stub.Verify.future(endless, **stub.options) for _ in range(2)]
    with Rest(daemon) as rest:
        until(lambda: rest.gauge("nsp_waiters") == 2, "the verifies")
        for method, fields in (("Verify", {"expression": "true"}), ("Execute", {"action": "ship"})):
            assert "limits.waiters" in stub.refusal(method, pid=app.pid, **fields)[1]
        assert stub.refusal("GetState", pid=app.pid)[0] == "ok"
        waiting[0].cancel()
        until(lambda: rest.gauge("nsp_waiters") == 1, "the abandoned verify to end", timeout=20)
    assert stub.refusal("Verify", pid=app.pid, expression="true")[0] == "ok"


def test_connections(stub, daemon):
    def one_more(stack):
        return stack.enter_context(Stub(daemon)).refusal("ListJournal")[0]

    assert stub.refusal("ListJournal")[0] == "ok"
    with ExitStack() as held:
        answers = [one_more(held) for _ in range(8)]
        assert (answers[0], answers[-1]) == ("ok", "unavailable")
        assert stub.refusal("ListJournal")[0] == "ok"
    with ExitStack() as held:
        until(lambda: one_more(held) == "ok", "room for a connection")


def test_each_key_has_its_own_rate(serve, app):
    daemon = serve(app.pid, config="[limits]\nverifies_per_second = 1", rate_limit=True)
    with Stub(daemon) as eager, Stub(daemon, make_key(daemon, "read").secret) as calm:
        answers = [eager.refusal("Verify", pid=app.pid, expression="true") for _ in range(20)]
        assert any("limits.verifies_per_second" in message for _, message in answers)
        assert calm.refusal("Verify", pid=app.pid, expression="true")[0] == "ok"
