"""TLS, client certificates and a fleet behind Traefik. All of it listens on loopback only."""

import socket
import subprocess
from contextlib import contextmanager

import grpc
import pytest

from nsp_client import TLS, BlockingClient, NSPAuthError, NSPProcessDetachedError
from nsp_client.endpoint import Address
from nsp_client.home import Home
from nsp_server.cli import daemon as assembly
from nsp_server.config import Config
from nsp_server.model.errors import SetupError
from tests.e2e.trust.support import SIGNATURE, refusal_of
from tests.support.browser import until
from tests.support.manual import examples_in, run_examples
from tests.support.tools import ROOT, need_cached
from tests.targets.v8.target import NodeWarehouse


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "nsp.example", "127.0.0.1.example"])
async def test_off_loopback_without_tls_the_daemon_stops_before_it_makes_a_server(host, app, tmp_path, monkeypatch):
    for server in ("RpcServer", "Gateway"):
        monkeypatch.setattr(assembly, server, lambda *_: pytest.fail("a server was made"))
    with pytest.raises(SetupError, match=r"in the clear.*\[tls\]"):
        await assembly._serve(Home(tmp_path), Config(host=host), [app.pid], False)


def test_off_loopback_the_sdk_uses_tls_and_keeps_the_local_key_to_itself(tmp_path, monkeypatch):
    """Only the choice is looked at. Nothing connects."""
    monkeypatch.setenv("NSP_HOME", str(tmp_path))
    monkeypatch.delenv("NSP_API_KEY", raising=False)
    (tmp_path / "owner.key").write_text("sk_nsp_local")
    near, far = (Address(None, target, None, None, {}).resolve() for target in ("127.0.0.1:1", "nsp.example:1"))
    assert (near.credentials, dict(near.metadata)["x-substrate-key"]) == (None, "sk_nsp_local")
    assert isinstance(far.credentials, grpc.ChannelCredentials)
    assert dict(far.metadata)["x-substrate-key"] == ""


async def test_with_tls_only_a_client_that_trusts_the_certificate_connects(serve, app, pems):
    daemon = serve(app.pid, config=pems.config)
    for tls in (None, TLS(), TLS(pems.stranger)):
        assert refusal_of(daemon.blocking(tls=tls).list_apps)[0] == "unavailable"
    async with daemon.client(tls=TLS(pems.ca)) as client, client.watch(app.pid) as stream:
        app.tell("bump")
        assert (await stream.next(60)).changed_keys == ["warehouse.revision"]


def test_a_client_certificate_is_needed_as_well_as_a_key(serve, app, pems, monkeypatch):
    daemon = serve(app.pid, config=pems.mutual_config)
    for tls in (TLS(pems.ca), TLS(pems.ca, pems.stranger, pems.stranger)):
        assert refusal_of(daemon.blocking(tls=tls).list_apps)[0] == "unavailable"
    known = TLS(pems.ca, pems.client, pems.client)
    assert refusal_of(daemon.blocking("sk_nsp_wrong", tls=known).list_apps)[0] == "unauthorized"
    assert daemon.blocking(tls=known).attach(app.pid).get("warehouse.name") == "Central"
    for part, path in (("CA", pems.ca), ("CERTIFICATE", pems.client), ("PRIVATE_KEY", pems.client)):
        monkeypatch.setenv(f"NSP_TLS_{part}", str(path))
    assert str(app.pid) in daemon.cli("apps").stdout


@contextmanager
def traefik(folder, **daemons):
    """On the example's two files, with these daemons' addresses put in. Yields its own."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        target = f"127.0.0.1:{free.getsockname()[1]}"
    addresses = {"127.0.0.1:7443": target} | {f"{name}.example:7843": each.target for name, each in daemons.items()}
    for example in (ROOT / "examples" / "fleet").glob("*.toml"):
        text = example.read_text()
        for shown, real in addresses.items():
            text = text.replace(shown, real)
        assert ".example" not in text
        (folder / example.name).write_text(text)
    command = [need_cached("traefik", "env", "bin", "traefik"), "--configfile", "traefik.toml"]
    with subprocess.Popen(command, cwd=folder, env={}) as process:
        try:
            yield target
        finally:
            process.kill()


def test_traefik_routes_calls_and_watches_to_two_daemons_by_metadata(serve, app, pems, tmp_path):
    with NodeWarehouse() as second:
        apps = {"east": app, "west": second}
        daemons = {
            name: serve(each.pid, signature=SIGNATURE, config=pems.mutual_config, key=f"sk_nsp_{name}")
            for name, each in apps.items()
        }
        with traefik(tmp_path, **daemons) as proxy:

            def client(key, host):
                return BlockingClient(f"sk_nsp_{key}", proxy, tls=TLS(pems.ca), metadata={"x-nsp-host": host})

            with client("east", "east") as east, client("west", "west") as west, client("east", "west") as astray:
                until(east.ping, "Traefik")
                assert [[each.pid for each in one.list_apps()] for one in (east, west)] == [[app.pid], [second.pid]]
                with pytest.raises(NSPAuthError):
                    astray.list_apps()
                with east.watch(app.pid) as easts, west.watch(second.pid) as wests:
                    calls = app.tell("calls")
                    assert west.attach(second.pid).execute("ship").success
                    assert (app.tell("calls"), second.tell("calls")) == (calls, "1")
                    app.tell("bump")
                    assert wests.next(60).changed_keys == ["warehouse.calls"]
                    assert easts.next(60).changed_keys == ["warehouse.revision"]

                    daemons["east"].kill()
                    app.tell("feature")
                    daemons["east"].start()
                    assert easts.next(60).state.objects["warehouse.featured.sku"] == "A-1"
                    second.kill()
                    with pytest.raises(NSPProcessDetachedError):
                        wests.next(60)


async def test_the_manuals_examples_run(serve, app, pems, tmp_path, monkeypatch, capsys):
    daemon = serve(app.pid, config=pems.mutual_config)
    (tmp_path / "client.key").symlink_to(pems.client)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NSP_API_KEY", daemon.key)
    with traefik(tmp_path, east=daemon, west=daemon) as proxy:
        until(BlockingClient(daemon.key, proxy, tls=TLS(pems.ca), metadata={"x-nsp-host": "east"}).ping, "Traefik")
        direct, routed = examples_in("docs/operations.md")
        await run_examples(
            [direct.replace("east.example:7843", daemon.target), routed.replace("127.0.0.1:7443", proxy)]
        )
    assert capsys.readouterr().out.count(f"pid={app.pid}") == 2
