import socket
import ssl
from contextlib import ExitStack

import httpx
import pytest
import trustme

from nsp_client import TLS, BlockingClient
from tests.e2e.rest.support import Rest, refusal
from tests.support.browser import until


def connect(daemon):
    return socket.create_connection(("127.0.0.1", httpx.URL(daemon.base_url).port))


def assert_limited(reply, setting):
    assert refusal(reply) == (429, "rate_limited")
    assert int(reply.headers["Retry-After"]) >= 1
    assert f"limits.{setting}" in reply.json()["message"]


async def test_each_limit_refuses_with_its_name_and_lets_go(serve, warehouse):
    limits = "[limits]\nconnections = 10\nwatchers = 1\nwaiters = 1\nactions_per_second = 1"
    daemon, pid = serve(warehouse.pid, config=limits, rate_limit=True), warehouse.pid
    with Rest(daemon) as rest:
        async with rest.websocket(f"/watch/{pid}"):
            assert_limited(rest.get(f"/watch/{pid}"), "watchers")

        with connect(daemon) as impatient:
            body = f'{{"pid": {pid}, "expression": "false", "timeout_ms": 30000}}'
            head = f"Host: localhost\r\nX-Substrate-Key: {rest.key}\r\nContent-Length: {len(body)}"
            impatient.sendall(f"POST /substrate/v1/verify HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
            until(lambda: rest.gauge("nsp_waiters"), "the verify")
            assert_limited(rest.post("/verify", json={"pid": pid, "expression": "true"}), "waiters")
        until(lambda: not rest.gauge("nsp_waiters"), "the abandoned verify to end", timeout=20)

        replies = (rest.post("/action", json={"pid": pid, "action": "none"}) for _ in range(50))
        assert_limited(next(reply for reply in replies if reply.status_code != 404), "actions_per_second")

        with ExitStack() as idle:
            for _ in range(10):
                idle.enter_context(connect(daemon))
            assert_limited(httpx.get(f"{rest.url}/health", trust_env=False), "connections")
            assert rest.get("/health").status_code == 200
        until(lambda: httpx.get(f"{rest.url}/health", trust_env=False).is_success, "room for a connection")


def test_tls_with_client_certificates(serve, warehouse, tmp_path):
    authority = trustme.CA()
    ca, server, client = (tmp_path / f"{name}.pem" for name in ("ca", "server", "client"))
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(server)
    authority.issue_cert("agent.test").private_key_and_cert_chain_pem.write_to_path(client)
    daemon = serve(
        warehouse.pid, config=f'[tls]\ncertificate = "{server}"\nprivate_key = "{server}"\nclient_ca = "{ca}"'
    )
    url, key = f"{daemon.base_url}/substrate/v1/state/{warehouse.pid}", {"X-Substrate-Key": daemon.key}
    context = ssl.create_default_context(cafile=ca)
    for refused in (url, url.replace("https:", "http:")):
        with pytest.raises(httpx.TransportError):
            httpx.get(refused, headers=key, verify=context, trust_env=False)
    context.load_cert_chain(client)
    assert httpx.get(url, headers=key, verify=context, trust_env=False, timeout=60).json()["pid"] == warehouse.pid
    with BlockingClient(daemon.key, base_url=daemon.base_url, tls=TLS(ca, client, client)) as sdk:
        assert sdk.attach_by_pid(warehouse.pid).get("warehouse.name") == "Central"
