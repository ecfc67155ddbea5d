"""schemathesis, against a daemon that has a real app to answer from."""

import subprocess
import sys

import jsonschema_rs
import pytest

from nsp_server.gateway.routes import ROUTES
from tests.e2e.rest.support import Rest, mail_signature, node_mail
from tests.support.daemon import Daemon

# Not those that want a 400 exactly when the schema is broken: the gateway takes a quoted number, for one.
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "ignored_auth",
    "unsupported_method",
]
# Made-up pids and actions would all end in 404, so most requests are pointed at the app.
HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    if "app" in (case.path_parameters or {{}}) and len(str(case.path_parameters["app"])) % 3:
        case.path_parameters["app"] = "{pid}"
        (case.query or {{}}).pop("window_id", None)
    for fields in (case.query, case.body):
        if isinstance(fields, dict) and isinstance(fields.get("pid"), int):
            fields["pid"] = {pid}
            fields.pop("app_id", None)
            fields.pop("window_id", None)
            if "expression" in fields:
                fields["timeout_ms"] = 100
            if "action" in fields and not fields.get("parameters"):
                fields.update(action="mark_read", parameters={{"email_id": "msg_18821af3"}}, verify_timeout_ms=100)
"""


@pytest.fixture(scope="module")
def app():
    with node_mail() as process:
        yield process


@pytest.fixture(scope="module")
def daemon(app, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [app.pid], signature=mail_signature()) as running:
        yield running


def test_the_document_has_every_route(rest):
    paths = rest.read("/openapi.json")["paths"]
    assert set(paths) == {"/health", *(route.path for route in ROUTES)}


@pytest.mark.timeout(400)
def test_schemathesis_finds_no_fault(daemon, app, tmp_path):
    (tmp_path / "hooks.py").write_text(HOOKS.format(pid=app.pid))
    url = f"{daemon.base_url}/substrate/v1"
    options = {
        "url": url,
        "header": f"X-Substrate-Key: {daemon.key}",
        "checks": ",".join(CHECKS),
        "phases": "coverage,fuzzing",
        "max-examples": 25,
        "seed": 1,
        "request-timeout": 60,
        "suppress-health-check": "all",
        # A watch never ends.
        "exclude-operation-id": "watch",
    }
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{url}/openapi.json",
            *(f"--{k}={v}" for k, v in options.items()),
        ],
        cwd=tmp_path,
        env={"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    with Rest(daemon) as rest:
        metrics = rest.get("/metrics").text
    unreached = [r.name for r in ROUTES if f'code="ok",method="{r.name}",surface="rest"' not in metrics]
    # No generated request names a past action, and this app has no screen to record.
    assert unreached == ["watch", "record", "learn"]


async def test_watch_messages_follow_the_document(rest, app):
    schema = {"$ref": "#/components/schemas/Change", "components": rest.read("/openapi.json")["components"]}
    async with rest.events(f"/watch/{app.pid}?snapshot=true") as receive:
        jsonschema_rs.validate(schema, await receive())
        rest.ask("/action", pid=app.pid, action="archive", parameters={"email_id": "msg_18821af7"})
        change = await receive()
    assert change["removed_keys"]
    jsonschema_rs.validate(schema, change)
