import stat
import urllib.parse

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from nsp_client import BlockingClient, NSPNotFoundError, NSPRateLimitError
from tests.support.daemon import Daemon
from tests.targets.v8.target import NodeWarehouse


@pytest.fixture(scope="module")
def app():
    with NodeWarehouse() as app:
        yield app


def test_only_hides_every_other_process(app, serve):
    with NodeWarehouse() as other:
        client = serve(app.pid).blocking()
        assert [found.pid for found in client.list_apps()] == [app.pid]
        with pytest.raises(NSPNotFoundError):
            client.attach(other.pid)


def test_two_copies_get_distinct_ids_and_the_first_id_keeps_resolving(app, serve):
    with NodeWarehouse() as twin:
        client = serve(app.pid, twin.pid).blocking()
        first_ids = [found.app_id for found in client.list_apps()]
        stable_ids = [client.attach(first_id).app_id for first_id in first_ids]
        assert len({*first_ids, *stable_ids}) == 4
        assert [client.attach(first_id).app_id for first_id in first_ids] == stable_ids


def test_a_taken_port_is_named_with_the_remedy(app, serve, tmp_path):
    first = serve(app.pid)
    rest, rpc = urllib.parse.urlsplit(first.base_url).port, first.target.rpartition(":")[2]
    for ports, remedy in (((0, rpc), "--grpc-port"), ((rest, 0), "--port")):
        second = Daemon(tmp_path, [app.pid]).cli(
            "serve", f"--only={app.pid}", f"--port={ports[0]}", f"--grpc-port={ports[1]}"
        )
        assert (second.returncode, remedy in second.stderr, "Traceback" in second.stderr) == (3, True, False)
    assert first.cli("apps").returncode == 0


def test_the_first_start_makes_a_private_key_and_a_stop_is_clean(app, tmp_path, monkeypatch):
    with Daemon(tmp_path, [app.pid], key=None) as daemon:
        assert stat.S_IMODE((tmp_path / "owner.key").stat().st_mode) == 0o600
        monkeypatch.setenv("NSP_HOME", str(tmp_path))
        with BlockingClient() as client, grpc.insecure_channel(daemon.target) as channel:
            assert client.attach(app.pid).get("warehouse.name") == "Central"
            health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.SERVING
        assert daemon.stop() == 0
    assert "Traceback" not in daemon.log.read_text()
    assert app.is_alive()
    monkeypatch.setattr(Daemon, "environment", daemon.environment | {"NSP_TARGET": daemon.target})
    assert daemon.cli("apps").returncode == 4


def test_rate_limits_are_on_unless_lifted(app, serve):
    session = serve(app.pid, rate_limit=True, config="[limits]\nverifies_per_second = 1").blocking().attach(app.pid)
    with pytest.raises(NSPRateLimitError) as refusal:
        for _ in range(100):
            session.verify("true")
    assert 0 < refusal.value.retry_after <= 1
