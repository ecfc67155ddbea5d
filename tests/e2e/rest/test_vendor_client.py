"""nelieo-nsp, unchanged, against a real page; and the published protocol's own examples."""

import asyncio
import json
import signal
import subprocess
from datetime import datetime

import httpx
import nelieo_nsp as vendor
import pytest
from nelieo_nsp import exceptions
from nelieo_nsp.adapters import NSPToolAdapter

from tests.e2e.rest.support import Rest, mail_signature, node_mail
from tests.support import mail
from tests.support.browser import evaluate, until
from tests.support.daemon import Daemon
from tests.support.tools import need_program
from tests.targets.clr.target import Net8
from tests.targets.jvm.target import Jdk17

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:nelieo_nsp.transport")

THREAD = {"thread_id": "thread_7af2b3"}


@pytest.fixture(scope="module")
def page():
    with mail.mail_page() as browser:
        yield browser


@pytest.fixture(scope="module")
def daemon(page, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [page.pid], signature=mail.signature()) as running:
        with Rest(running) as rest:
            until(lambda: "Pigeon Mail" in rest.get("/apps").text, "the page")
        yield running


def client_of(daemon, key=None):
    return vendor.NSPClient(key or daemon.key, port=httpx.URL(daemon.base_url).port, timeout=90)


@pytest.fixture
async def session(daemon):
    async with client_of(daemon) as client:
        session = await client.wait_for_app("pigeon")
        await session.wait_for(lambda state: state.confidence >= 0.95, poll_interval=0.05)
        yield session


async def in_page(page, script):
    async with page.session() as devtools:
        await evaluate(devtools, script)


async def test_it_lists_attaches_by_name_and_refreshes(daemon, page, session):
    async with client_of(daemon) as client:
        assert await client.ping()
        (app,) = await client.list_apps()
        assert (app.app_name, app.runtime, app.probe_status, app.pid) == ("Pigeon Mail", "v8", "active", session.pid)
        assert (await client.attach("Pigeon Mail")).get("inbox.emails[0].from") == "alice@example.com"
    await in_page(page, "pigeon.messages[0].subject = 'Größe 📎'")
    assert (await session.refresh(fresh_probe=True)).get("inbox.emails[0].subject") == "Größe 📎"


async def test_it_executes_in_each_reversibility_class(session):
    assert (await session.execute("get_thread", parameters=THREAD)).raw_return["from"] == "alice@example.com"

    total, sent = session.get_int("inbox.total_count"), session.get_int("inbox.sent_count")
    assert (await session.execute("archive", parameters={"email_id": session.get("inbox.emails[4].id")})).executed
    assert session.get_int("inbox.total_count") == total - 1

    reply = await session.execute(
        "send_reply", parameters=THREAD | {"body": "On it!"}, verify_expression=f"inbox.sent_count > {sent}"
    )
    assert reply.verification.passed
    assert session.get_int("inbox.sent_count") == sent + 1


async def test_it_waits(page, session):
    await in_page(page, "setTimeout(() => pigeon.messages[1].subject = 'Later', 300)")
    assert (await session.wait_for_key("inbox.emails[1].subject", "Later")).get("inbox.emails[1].subject") == "Later"


async def test_its_tool_adapters_dispatch(session):
    adapter = NSPToolAdapter(session)
    tools = {tool["function"]["name"]: tool["function"] for tool in adapter.openai_tools()}
    assert set(tools) == {tool["name"] for tool in adapter.anthropic_tools()} == set(session.actions)
    assert tools["send_reply"]["parameters"]["required"] == ["thread_id", "body"]
    sent = session.get_int("inbox.sent_count")
    assert (await adapter.dispatch_openai_tool_call("send_reply", json.dumps(THREAD | {"body": "Hi"})))["success"]
    assert session.get_int("inbox.sent_count") == sent + 1
    assert (await adapter.dispatch_anthropic_tool_call("get_thread", THREAD))["success"]
    assert (await adapter.dispatch("get_thread", {}))["code"] == "invalid_request"


async def test_it_raises_its_typed_errors(daemon, session):
    async with client_of(daemon, "sk_nsp_wrong") as stranger:
        with pytest.raises(exceptions.NSPAuthError):
            await stranger.list_apps()
    async with client_of(daemon) as client:
        with pytest.raises(exceptions.NSPNotFoundError):
            await client.get_state(2**31 - 1)
    with pytest.raises(exceptions.NSPNotFoundError, match="no action `burn`"):
        await session.execute("burn")
    with pytest.raises(exceptions.NSPActionError, match="There is no message gone"):
        await session.execute("archive", parameters={"email_id": "gone"})
    with pytest.raises(exceptions.NSPActionError) as unverified:
        await session.execute(
            "get_thread", parameters=THREAD, verify=True, verify_expression="false", verify_timeout_ms=100
        )
    assert unverified.value.verification_failed
    # Its session refuses this by itself, so only its transport can bring the daemon's refusal.
    with pytest.raises(exceptions.NSPIrreversibleNotConfirmedError):
        await session._transport.post("/action", body={"pid": session.pid, "action": "send_reply", "verify": False})


async def test_it_raises_those_of_an_app_that_is_unclear_stuck_or_gone(serve):
    with node_mail() as app:
        signature = mail_signature('"inbox.drafts" = "pigeon.drafts"')
        daemon = serve(app.pid, signature=signature, config="capture_timeout_ms = 5000")
        async with client_of(daemon) as client:
            session = await client.attach_by_pid(app.pid)
            with pytest.raises(exceptions.NSPConfidenceTooLowError):
                await session.execute("send_reply", parameters=THREAD | {"body": "Hi"})
            app.send_signal(signal.SIGSTOP)
            with pytest.raises(exceptions.NSPTimeoutError):
                await session.refresh(fresh_probe=True)
            app.kill()
            app.wait()
            with pytest.raises(exceptions.NSPProcessDetachedError):
                await session.refresh(fresh_probe=True)


async def test_it_recognises_a_rate_limit_and_comes_back(serve, monkeypatch):
    raised, create = [], exceptions.NSPRateLimitError.__init__

    def note(self, *args, **kwargs):
        create(self, *args, **kwargs)
        raised.append(self)

    # It retries by itself, so the error never reaches a caller.
    monkeypatch.setattr(exceptions.NSPRateLimitError, "__init__", note)
    with node_mail() as app:
        daemon = serve(app.pid, signature=mail_signature(), config="limits.actions_per_second = 1", rate_limit=True)
        async with client_of(daemon) as client:
            session = await client.attach_by_pid(app.pid)
            results = await asyncio.gather(*(session.execute("get_thread", parameters=THREAD) for _ in range(2)))
    assert all(result.success for result in results)
    assert (raised[0].code, raised[0].retry_after) == ("rate_limited", 1)


async def test_it_calls_into_a_jvm(serve):
    with Jdk17() as app:
        async with client_of(serve(app.pid)) as client:
            session = await client.attach_by_pid(app.pid)
            assert await session.jvm.read_field("depot.Warehouse", "name") == "Central"
            assert await session.jvm.invoke("depot.Warehouse", "restock", ["A-1", 2]) == 5


async def test_it_calls_into_dotnet(serve):
    with Net8() as app:
        async with client_of(serve(app.pid)) as client:
            session = await client.attach_by_pid(app.pid)
            assert await session.clr.read_field("Warehouse", "name") == "Central"
            assert await session.clr.invoke("Warehouse", "restock", ["A-1", 2]) == 5
            assert await session.clr.read_fields("Warehouse", "calls") == {"calls": 1}


def test_the_published_curl_command_works(daemon, session):
    command = f"""{need_program("curl")} -X POST {daemon.base_url}/substrate/v1/verify \\
      -H "X-Substrate-Key: {daemon.key}" \\
      -H "Content-Type: application/json" \\
      -d '{{
        "pid": {session.pid},
        "expression": "inbox.unread_count > 0",
        "timeout_ms": 3000
      }}'"""
    printed = subprocess.run(command, shell=True, env={}, capture_output=True, check=True).stdout
    verdict = json.loads(printed)
    types = {"passed": bool, "expression": str, "computed_value": bool, "actual_value": int, "explanation": str}
    assert_shaped(verdict, types | {"latency_ms": int, "poll_cycles": int, "changed_fields": list, "evaluated_at": str})
    assert (verdict["passed"], verdict["poll_cycles"], verdict["changed_fields"]) == (True, 1, [])
    assert verdict["evaluated_at"].endswith("Z") and datetime.fromisoformat(verdict["evaluated_at"])


def test_a_state_has_every_published_field_with_its_type(daemon, session):
    with Rest(daemon) as rest:
        state = rest.read(f"/state/{session.pid}")
    texts = dict.fromkeys(["capture_id", "app_id", "app_name", "runtime", "schema_version", "captured_at"], str)
    counts = [
        "capture_latency_ms",
        "labeling_latency_ms",
        "total_latency_ms",
        "raw_object_count",
        "filtered_object_count",
    ]
    assert_shaped(state, texts | {"pid": int, "confidence": float})
    assert_shaped(state["context"], dict.fromkeys(["url", "view", "window_title", "window_id", "location"], str))
    assert_shaped(state["probe_metadata"], dict.fromkeys(counts, int) | {"cache_hit": bool, "probe_tier": str})
    assert_shaped(
        state["objects"], {"inbox.unread_count": int, "inbox.emails[0].id": str, "inbox.emails[0].is_read": bool}
    )
    action = state["actions"]["send_reply"]
    assert_shaped(action, {"signature": str, "description": str, "confidence": float})
    assert action["reversibility"] == "irreversible_write"
    for parameter in action["parameters"]:
        assert_shaped(parameter, {"name": str, "type_name": str, "required": bool, "description": str})


def assert_shaped(found, types):
    assert {name: type(found[name]) for name in types} == types


@pytest.mark.parametrize("letters", [0, 40], ids=["small", "above a mebibyte"])
async def test_it_watches(daemon, page, session, letters):
    await in_page(page, f"for (let n = 0; n < {letters}; n++) pigeon.receive('long@example.com', 'x'.repeat(50_000))")
    with Rest(daemon) as rest:
        assert (len(rest.get(f"/state/{session.pid}?fresh=1").content) > 2**20) == bool(letters)
        until(lambda: not rest.gauge("nsp_watchers"), "the last watch's end")
        async with session.watch(auto_reconnect=False) as stream:
            # It connects in the background.
            while not rest.gauge("nsp_watchers"):
                await asyncio.sleep(0.02)
            await session.refresh(fresh_probe=True)
            await in_page(page, "pigeon.sentCount += 1")
            event = await anext(stream)
    assert (event.pid, event.app_id, event.changed_keys) == (session.pid, session.app_id, ["inbox.sent_count"])
