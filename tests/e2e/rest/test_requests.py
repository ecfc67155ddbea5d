"""Requests as people type them, bad ones, and those that a web page can make."""

import json
import socket

import httpx
import pytest
import websockets

from nsp_server.gateway.routes import ROUTES
from nsp_server.model.requests import MAX_REQUEST_BYTES
from tests.e2e.rest.support import Rest, new_key, refusal
from tests.support.browser import Browser, evaluate, serve_folder


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.name)
def test_every_route_but_health_needs_a_key(rest, route):
    url = rest.url + route.path.format(app=1)
    for headers in ({}, {"X-Substrate-Key": "sk_nsp_wrong"}, {"X-Substrate-Key": b"\xff\xfe"}):
        assert refusal(httpx.request(route.method, url, headers=headers, trust_env=False)) == (401, "unauthorized")


def test_health_needs_no_key_and_gives_the_grpc_port(rest, daemon):
    health = httpx.get(f"{rest.url}/health", trust_env=False).json()
    assert (health["status"], f"127.0.0.1:{health['grpc_port']}") == ("ok", daemon.target)


@pytest.mark.parametrize("spelling", ["1", "true", "True", "TRUE"])
def test_fresh_in_any_spelling(rest, warehouse, spelling):
    before = rest.read(f"/state/{warehouse.pid}", fresh="true")
    warehouse.tell("bump")
    after = rest.read("/state", pid=warehouse.pid, fresh=spelling)
    assert after["objects"]["warehouse.revision"] == before["objects"]["warehouse.revision"] + 1
    assert after["probe_metadata"]["cache_hit"] is False


def test_an_app_is_named_by_pid_or_id_in_the_path_or_the_query(rest, warehouse):
    app_id = rest.ask("/attach", pid=warehouse.pid)["app_id"]
    for path in (f"/state/{app_id}", f"/state?app_id={app_id}", f"/state/{warehouse.pid}", f"/schema/{app_id}"):
        assert rest.get(path).json()["app_id"] == app_id
    assert rest.read(f"/state/{app_id}", prefix="warehouse.items[1]")["objects"] == {
        "warehouse.items[1].sku": "B-2",
        "warehouse.items[1].quantity": 0,
    }


def test_integers_are_exact_and_the_infinities_are_strings(rest, warehouse):
    assert b'"warehouse.big":9007199254740993' in rest.get(f"/state/{warehouse.pid}").content
    verdict = rest.ask("/verify", pid=warehouse.pid, expression="warehouse.ratio / 0")
    assert verdict["computed_value"] == "Infinity"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_as_curl_and_powershell_send_it(rest, warehouse, encoding):
    body = {"pid": str(warehouse.pid), "app_id": None, "expression": "warehouse.name + 'é'", "timeout_ms": "3000"}
    reply = rest.post(
        "/verify",
        content=json.dumps(body, ensure_ascii=False, indent=2).replace("\n", "\r\n").encode(encoding),
        headers={"Content-Type": "application/x-www-form-urlencoded"},
    )
    assert reply.json()["computed_value"] == "Centralé"


RESTOCK = '"action": "warehouse.restock", "parameters": {"sku": "A-1", "amount": 1}'


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (f'{RESTOCK}, "verify_expresion": "false"', "`verify_expresion`. Did you mean `verify_expression`?"),
        (f'{RESTOCK}, "dryRun": true', "Did you mean `dry_run`?"),
        (f'{RESTOCK}, "preconditon": null', "Did you mean `precondition`?"),
        (f'{RESTOCK}, "precondition": "false", "precondition": "true"', "`precondition` is given twice"),
        (f'{RESTOCK}, "dry_run": "maybe"', '`dry_run` must be true or false, not "maybe"'),
        (f'{RESTOCK}, "verify_timeout_ms": 99', "from 100 to 30,000"),
        (f'{RESTOCK}, "verify_timeout_ms": 100.5', "`verify_timeout_ms` must be a whole number"),
        (f"{RESTOCK},", "not JSON"),
        ('"parameters": {}', "`action` is missing"),
        ('"action": "warehouse.restock", "parameters": ["A-1", 1]', "`parameters` must be an object"),
        ('"action": "warehouse.restock", "parameters": {"sku": "\\ud800", "amount": 1}', "not valid Unicode"),
        (f'"action": "warehouse.restock", "parameters": {{"sku": "A-1", "amount": {2**64}}}', "64 bits"),
    ],
)
def test_a_bad_action_is_refused_by_name_and_does_not_run(rest, warehouse, fields, words):
    calls = warehouse.tell("calls")
    reply = rest.post("/action", content=f'{{"pid": {warehouse.pid}, {fields}}}')
    assert refusal(reply) == (400, "invalid_request")
    assert words in reply.json()["message"]
    assert warehouse.tell("calls") == calls


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("POST", "/action?dry_run=1", "{}", 400, "Move `dry_run=1` into the JSON body"),
        ("POST", "/verify", "", 400, "not JSON"),
        ("POST", "/verify", b'{"expression": "\xe9"}', 400, "UTF-8"),
        ("POST", "/verify", "[]", 400, "must be a JSON object"),
        ("GET", "/state", None, 400, "Name the app"),
        ("GET", "/state/1?frsh=1", None, 400, "Did you mean `fresh`?"),
        ("GET", "/state/1?pid=2", None, 400, "`pid` is given twice"),
        ("GET", "/state/0", None, 400, "`pid` must be from 1"),
        ("GET", "/state/" + "9" * 30, None, 400, "`pid` must be"),
        ("GET", "/journal?page_token=x", None, 400, "`next_page_token`"),
        ("GET", "/states", None, 404, "openapi.json"),
        ("GET", "/verify", None, 405, "takes POST"),
    ],
)
def test_a_bad_request_names_its_cause(rest, method, path, body, status, words):
    reply = rest.request(method, path, content=body)
    assert refusal(reply) == (status, "invalid_request")
    assert words in reply.json()["message"]


@pytest.mark.parametrize("depth", [30, 900, 1_000_000])
def test_deep_nesting_is_refused(rest, warehouse, depth):
    body = (
        f'{{"pid": {warehouse.pid}, "action": "warehouse.echo", "parameters": {{"text": {"[" * depth}{"]" * depth}}}}}'
    )
    assert refusal(rest.post("/action", content=body)) == (413, "too_large")


def exchange(daemon, request):
    with socket.create_connection(("127.0.0.1", httpx.URL(daemon.base_url).port), timeout=20) as connection:
        connection.sendall(request.replace(b"HEADERS", b"Host: localhost\r\nX-Substrate-Key: " + daemon.key.encode()))
        return connection.recv(4096).split()[1]


def test_a_large_body_is_refused_before_it_is_sent_or_as_it_comes(rest, daemon):
    announced = b"POST /substrate/v1/action HTTP/1.1\r\nHEADERS\r\nContent-Length: 999999999\r\n\r\n"
    assert exchange(daemon, announced) == b"413"
    chunks = iter([b" " * MAX_REQUEST_BYTES, b"{}"])
    assert refusal(rest.post("/action", content=chunks)) == (413, "too_large")


def test_bytes_that_are_not_text_get_a_refusal(daemon):
    assert exchange(daemon, b"GET /substrate/v1/journal?app_id=\xff HTTP/1.1\r\nHEADERS\r\n\r\n") == b"400"
    assert exchange(daemon, b"GET /substrate/v1/health HTTP/1.1\r\nHost: \xff\r\n\r\n") == b"403"
    assert exchange(daemon, b"GET /substrate/v1/watch/1 HTTP/1.1\r\nHEADERS\r\nLast-Event-ID: \xff\r\n\r\n") == b"404"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.test:7842"},
        {"Host": "127.0.0.1.rebound.test"},
        {"Host": "localhost@rebound.test"},
        {"Host": "0.0.0.0:7842"},
        {"Host": "rebound.test", "Origin": "http://rebound.test"},
        {"Origin": "https://page.test"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_a_key(rest, headers):
    for method, path in (("GET", "/health"), ("GET", "/apps"), ("POST", "/action"), ("OPTIONS", "/action")):
        reply = rest.request(method, path, headers=headers)
        assert refusal(reply) == (403, "forbidden")
        assert "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize("host", ["localhost:7842", "LOCALHOST", "[::1]:7842", "nsp.test:443"])
def test_our_own_names_are_let_in(rest, host):
    assert rest.get("/apps", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


async def test_a_websocket_from_a_foreign_origin_is_refused(rest, warehouse):
    with pytest.raises(websockets.InvalidStatus) as refused:
        await rest.socket(f"/watch/{warehouse.pid}", origin="https://page.test")
    assert refused.value.response.status_code == 403


async def test_a_real_page_is_refused_whichever_way_it_asks(rest, warehouse, tmp_path):
    def refused():
        counts = (line for line in rest.get("/metrics").text.splitlines() if 'requests_total{code="forbidden"' in line)
        return sum(float(line.split()[1]) for line in counts)

    before = refused()
    with serve_folder(tmp_path) as site, Browser(site) as browser:
        async with browser.session() as page:
            await evaluate(
                page,
                f"""Promise.allSettled([
                    fetch("{rest.url}/health", {{mode: "no-cors"}}),
                    fetch("{rest.url}/detach", {{method: "POST", body: "{{}}", mode: "no-cors"}}),
                    fetch("{rest.url}/apps", {{headers: {{"X-Substrate-Key": "{rest.key}"}}}}),
                    new Promise((end) => new WebSocket("ws{rest.url[4:]}/watch/{warehouse.pid}").onclose = end),
                ])""",
            )
    assert refused() == before + 4


def test_metrics_count_requests_and_are_for_keys_that_see_every_app(rest, daemon):
    rest.get("/state/no-such-app")
    metrics = rest.get(f"{daemon.base_url}/metrics").text
    assert 'nsp_requests_total{code="app_not_found",method="get_state",surface="rest"}' in metrics
    assert "no-such-app" not in metrics
    with Rest(daemon, new_key(daemon, "narrow", "--app", "https://other.test")) as narrow:
        assert refusal(narrow.get("/metrics")) == (403, "forbidden")
        assert narrow.read("/apps") == {"total": 0, "apps": []}
