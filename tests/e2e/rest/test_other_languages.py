"""The examples and grpcurl, each with its stock limits, on a state of over 10 MB."""

import json
import subprocess
import sys

import pytest

from tests.e2e.rest.support import LARGE_MAIL, mail_signature, node_mail
from tests.support.daemon import Daemon
from tests.support.tools import ROOT, need_cached, need_program

EXAMPLES = ROOT / "examples"


def built(path):
    return EXAMPLES / path if (EXAMPLES / path).exists() else pytest.skip(f"{path} is not built; run scripts/test")


COMMANDS = {
    "python": lambda: [sys.executable, EXAMPLES / "python/inbox.py"],
    "go": lambda: [built("go/inbox")],
    "typescript": lambda: [need_program("node"), built("typescript/dist/inbox.js")],
    "java": lambda: [
        need_program("java"),
        "-cp",
        f"{built('java/target/classes')}:{built('java/target/dependency')}/*",
        "Inbox",
    ],
}


@pytest.fixture(scope="module")
def app():
    with node_mail(rows=200, then=LARGE_MAIL) as process:
        yield process


@pytest.fixture(scope="module")
def daemon(app, tmp_path_factory):
    # A busy machine must not cut the walk short.
    options = {"signature": mail_signature(), "config": "walk.time_ms = 9000"}
    with Daemon(tmp_path_factory.mktemp("home"), [app.pid], **options) as running:
        yield running


def test_the_state_is_over_10_mb_and_rest_serves_it_whole(rest, app):
    state = rest.read(f"/state/{app.pid}")
    assert sum(len(str(value)) for value in state["objects"].values()) > 10 * 2**20
    assert state["truncated"] == []


@pytest.mark.parametrize("language", COMMANDS)
def test_the_example_lists_reads_acts_and_watches(daemon, rest, app, language):
    objects = rest.read(f"/state/{app.pid}")["objects"]
    sent = objects["inbox.sent_count"]
    environment = daemon.environment | {"NSP_TARGET": daemon.target}
    run = subprocess.run(COMMANDS[language](), env=environment, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines() == [
        f"app: Pigeon Mail (pid {app.pid})",
        f"read {len(objects)} values; sent: {sent}",
        "reply verified",
        f"watched; sent: {sent + 1}",
    ]


def test_grpcurl_works_through_reflection(daemon, app):
    def grpcurl(*words, data=None):
        program = need_cached("grpcurl", "env", "bin", "grpcurl")
        options = ["-plaintext", "-H", f"x-substrate-key: {daemon.key}", *(["-d", json.dumps(data)] if data else [])]
        run = subprocess.run([program, *options, daemon.target, *words], capture_output=True, text=True, timeout=120)
        return run.stdout + run.stderr

    assert "nsp.v1.SubstrateService" in grpcurl("list").split()
    assert "rpc Watch" in grpcurl("describe", "nsp.v1.SubstrateService")
    assert "SERVING" in grpcurl("grpc.health.v1.Health/Check")
    verdict = grpcurl("nsp.v1.SubstrateService/Verify", data={"pid": app.pid, "expression": "inbox.total_count > 0"})
    assert json.loads(verdict)["verification"]["passed"]
    assert json.loads(grpcurl("nsp.v1.SubstrateService/GetState", data={"pid": app.pid}))["nextPageToken"]
    assert '"reason": "app_not_found"' in grpcurl("nsp.v1.SubstrateService/GetState", data={"app_id": "none"})
