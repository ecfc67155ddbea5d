"""Metrics, logs, and what the manual and the examples say of running the daemon."""

import json
import subprocess
import sys
from pathlib import Path

import msgspec
from prometheus_client.parser import text_string_to_metric_families

from nsp_server.config import Config, Limits, Tls
from nsp_server.model.capture import WalkLimits
from tests.e2e.rest.support import Rest
from tests.e2e.trust.support import SIGNATURE, Stub, refusal_of
from tests.support.tools import ROOT, need_program

MANUAL = ROOT / "docs" / "operations.md"


def test_metrics_count_what_happened_and_name_nothing_that_a_client_or_an_app_chose(daemon, app):
    session = daemon.blocking().attach(app.pid)
    session.execute("ship")
    session.execute("warehouse.fail")
    refusal_of(session.execute, "chosen-name")
    with session.watch(), Rest(daemon) as rest, Stub(daemon) as stub:
        stub.refusal("chosen-name", b"")
        rest.get("/chosen-name")
        text = rest.get("/metrics").text
    families = [family for family in text_string_to_metric_families(text) if family.name.startswith("nsp_")]
    shown = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert shown["nsp_actions_total", "succeeded"] == shown["nsp_actions_total", "failed"] == 1
    assert shown["nsp_actions_total", "unknown"] == 0
    assert shown["nsp_requests_total", "/nsp.v1.SubstrateService/Execute", "action_not_available", "grpc"] == 1
    assert shown["nsp_capture_seconds_count", "v8"] >= 1
    assert [shown[(name,)] for name in ("nsp_attached_apps", "nsp_watchers", "nsp_waiters")] == [1, 1, 0]
    assert not any(word in text for word in ("chosen-name", "Depot", "warehouse", session.app_id))
    assert [family.name for family in families if family.name not in MANUAL.read_text()] == []


def test_every_line_of_a_json_log_is_an_event_with_fields(serve, app):
    daemon = serve(app.pid, signature=SIGNATURE, config='log_format = "json"\nlog_level = "debug"')
    (daemon.home / "signatures" / "broken.toml").write_text('name = "\\n{forged}"\nname =')
    session = daemon.restart().blocking().attach(app.pid)
    done = session.execute("ship")
    assert daemon.stop() == 0
    events = {event["event"]: event for event in map(json.loads, daemon.log.read_text().splitlines())}
    assert (events["attached"]["level"], events["attached"]["pid"]) == ("info", app.pid)
    assert (events["action"]["action_id"], events["action"]["outcome"]) == (done.action_id, "succeeded")
    assert events["detached"]["app_id"] == session.app_id
    assert "broken.toml" in events["signature not loaded"]["fault"]


def test_the_manual_has_every_setting_with_its_default():
    rows = [line for line in MANUAL.read_text().splitlines() if line.startswith("| `")]
    for prefix, table in (("", Config), ("limits.", Limits), ("walk.", WalkLimits), ("tls.", Tls)):
        for field in msgspec.structs.fields(table):
            if field.name not in ("limits", "walk", "tls"):
                (row,) = (row for row in rows if row.startswith(f"| `{prefix}{field.name}` |"))
                assert field.default in (None, msgspec.NODEFAULT) or f"`{json.dumps(field.default)}`" in row


def test_systemd_accepts_the_sample_unit(tmp_path):
    unit = (ROOT / "examples" / "systemd" / "nsp.service").read_text()
    (tmp_path / "nsp.service").write_text(unit.replace("%h/.local/bin", str(Path(sys.executable).parent)))
    command = [need_program("systemd-analyze"), "verify", "--user", tmp_path / "nsp.service"]
    checked = subprocess.run(command, env={"XDG_RUNTIME_DIR": str(tmp_path)}, capture_output=True, text=True)
    assert (checked.returncode, "nsp.service" in checked.stderr) == (0, False), checked.stderr
