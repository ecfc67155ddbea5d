"""An action runs at most once, is on record before it runs, and runs only in the app that it was meant for."""

import asyncio
import subprocess

import psutil
import pytest

from nsp_client import NSPConnectionError, NSPError, NSPInvalidRequestError, NSPProcessDetachedError
from tests.e2e.rest.support import Rest
from tests.e2e.trust.support import SIGNATURE, refusal_of
from tests.support.browser import serve_folder, until
from tests.support.daemon import NSP
from tests.targets.v8.target import FOLDER, NodeWarehouse, PageWarehouse


async def dispatched(app, action):
    """The action's task, once the app has begun to run it."""
    calls, task = app.tell("calls"), asyncio.create_task(action)
    await asyncio.to_thread(until, lambda: app.tell("calls") != calls, "the dispatch")
    return task


async def test_a_daemon_killed_in_mid_action_answers_the_retry_with_unknown(daemon, app):
    calls = int(app.tell("calls"))
    async with daemon.client() as client:
        session = await client.attach(app.pid)
        finished = await session.execute("ship", idempotency_key="finished")
        first_try = await dispatched(app, session.execute("ship_slowly", idempotency_key="cut short"))
        daemon.kill()
        with pytest.raises(NSPConnectionError, match="may or may not have run"):
            await first_try
        daemon.start()
        retry = await session.execute("ship_slowly", idempotency_key="cut short")
        assert (retry.outcome, retry.success) == ("unknown", False)
        assert await session.execute("ship", idempotency_key="finished") == finished
        with pytest.raises(NSPInvalidRequestError, match="different request"):
            await session.execute("ship", idempotency_key="cut short")
        entries = (await client.list_journal()).entries
    assert [entry.result.action_id for entry in entries] == [retry.action_id, finished.action_id]
    assert int(app.tell("calls")) == calls + 2


async def test_an_action_whose_caller_has_left_is_seen_through_and_kept_for_the_retry(daemon, app):
    async with daemon.client() as client:
        session = await client.attach(app.pid)
        options = {
            "verify_expression": "warehouse.revision > before.warehouse.revision",
            "verify_timeout_ms": 30_000,
            "idempotency_key": "left",
        }
        (await dispatched(app, session.execute("ship", **options))).cancel()
        calls = int(app.tell("calls"))
        app.tell("bump")
        retry = await session.execute("ship", **options)
    assert (retry.outcome, retry.result, int(app.tell("calls"))) == ("succeeded", calls, calls)


def test_the_journal_says_who_ran_what_and_what_came_of_it(daemon, app):
    client = daemon.blocking()
    session = client.attach(app.pid)
    done = session.execute("warehouse.restock", {"sku": "B-2", "amount": 2})
    session.execute("ship", dry_run=True)
    assert refusal_of(session.execute, "ship", precondition="false")[0] == "precondition_failed"
    session.execute("warehouse.fail")
    newest = client.list_journal(page_size=1)
    (entry,) = client.list_journal(page_token=newest.next_page_token).entries
    assert newest.entries[0].result.outcome == "failed"
    assert (entry.key_name, entry.app_id, entry.pid) == ("owner", session.app_id, app.pid)
    assert (entry.parameters, entry.result) == ({"sku": "B-2", "amount": 2}, done)
    assert "warehouse.items[1].quantity" in [change.path for change in entry.result.changed_fields]


def test_the_daemon_drops_entries_that_are_past_their_retention(serve, app):
    daemon = serve(app.pid, signature=SIGNATURE, config="journal_days = 1e-9")
    assert daemon.blocking().attach(app.pid).execute("ship").success
    client = daemon.restart().blocking()
    until(lambda: not client.list_journal().entries, "the entry to be dropped")


def test_a_full_disk_refuses_a_write_before_dispatch_while_reads_go_on(daemon, app):
    session, process = daemon.blocking().attach(app.pid), psutil.Process(daemon.pid)
    earlier = session.execute("ship", idempotency_key="earlier")
    room = process.rlimit(psutil.RLIMIT_FSIZE)
    # No file of the daemon's can be written from here on, its log included.
    process.rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))
    for action in ("count", "ship"):
        code, message = refusal_of(session.execute, action, idempotency_key=action)
        assert (code, "was not run" in message) == ("journal_unavailable", True)
    with Rest(daemon) as rest:
        assert rest.post("/action", json={"pid": app.pid, "action": "ship"}).json()["code"] == "journal_unavailable"
    assert int(app.tell("calls")) == earlier.result

    session.detach()
    with session.watch() as stream:
        app.tell("feature")
        assert stream.next(60).state.objects["warehouse.featured.sku"] == "A-1"
    assert session.verify("warehouse.featured.sku === 'A-1'").passed
    assert session.execute("look").result == "Central"
    assert session.execute("ship", idempotency_key="earlier") == earlier

    process.rlimit(psutil.RLIMIT_FSIZE, room)
    assert session.execute("ship", idempotency_key="ship").result == earlier.result + 1


def test_the_daemon_does_not_start_on_a_damaged_database(daemon, app):
    daemon.stop()
    (daemon.home / "nsp.db").write_bytes(b"damaged" * 1000)
    command = [*NSP, "serve", "--port=0", "--grpc-port=0", f"--only={app.pid}"]
    refused = subprocess.run(command, env=daemon.environment, capture_output=True, text=True, timeout=60)
    assert refused.returncode and "is damaged" in refused.stderr and "Traceback" not in refused.stderr
    assert (daemon.home / "nsp.db").read_bytes() == b"damaged" * 1000


def test_an_app_that_dies_in_mid_action_gives_unknown(serve):
    signature = f'{SIGNATURE}\n[actions.crash]\ncall = "() => process.exit(3)"'
    with NodeWarehouse() as app:
        session = serve(app.pid, signature=signature).blocking().attach(app.pid)
        assert [session.execute("crash", idempotency_key="last").outcome for _ in range(2)] == ["unknown"] * 2
        with pytest.raises(NSPProcessDetachedError):
            session.execute("ship")


def test_a_tab_that_has_gone_to_another_origin_refuses_the_old_apps_action(serve):
    restock = {"sku": "A-1", "amount": 1}
    with PageWarehouse() as tab, serve_folder(FOLDER) as elsewhere:
        daemon = serve(tab.process.pid)
        session = daemon.blocking().wait_for_app(tab.pid)
        assert session.execute("warehouse.restock", restock).success
        # The same page on another port: the window, the renderer and the action's name all stay.
        tab.evaluate(f"setTimeout(() => location.assign('{elsewhere}'))")
        until(lambda: tab._is_loaded() and tab.evaluate("location.origin") == elsewhere, "the other origin")
        with pytest.raises(NSPError) as refusal:
            session.execute("warehouse.restock", restock)
        assert refusal.value.code == "probe_detached"
        with Rest(daemon) as rest:
            by_pid = rest.post("/action", json={"pid": tab.pid, "action": "warehouse.restock", "parameters": restock})
        assert (by_pid.json().get("code"), tab.tell("calls")) == ("probe_detached", "0")
        newcomer = daemon.blocking().wait_for_app(tab.pid)
        assert newcomer.app_id != session.app_id
        assert newcomer.execute("warehouse.restock", restock).success
