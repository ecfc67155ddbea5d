"""Each guarantee of a watch, over both of its carriers."""

import json

import pytest
import websockets

from tests.e2e.rest.support import Rest, new_key, refusal
from tests.support.browser import until
from tests.targets.v8.target import NodeWarehouse

carriers = pytest.mark.parametrize("carrier", [Rest.websocket, Rest.events])


@pytest.fixture(autouse=True)
def small_and_current(rest, warehouse):
    warehouse.tell("rows 0")
    rest.read(f"/state/{warehouse.pid}", fresh=True)


@carriers
async def test_one_message_for_each_change(rest, warehouse, carrier):
    async with carrier(rest, f"/watch/{warehouse.pid}") as receive:
        messages = []
        for _ in range(2):
            warehouse.tell("bump")
            messages.append(await receive())
    first, second = messages
    revision = first["state"]["objects"]["warehouse.revision"]
    assert first["changed_keys"] == second["changed_keys"] == ["warehouse.revision"]
    assert second["changed_fields"] == [{"path": "warehouse.revision", "before": revision, "after": revision + 1}]
    assert (second["pid"], second["sequence"]) == (warehouse.pid, first["sequence"] + 1)
    until(lambda: rest.gauge("nsp_watchers") == 0, "the watcher's place to be given back")


@carriers
async def test_the_snapshot_plus_its_deltas_equals_the_state(rest, warehouse, carrier):
    async with carrier(rest, f"/watch/{warehouse.pid}?snapshot=true&state=false") as receive:
        snapshot = await receive()
        assert snapshot["reason"] == "initial"
        assert "warehouse.restock" in snapshot["facets"]["actions"]
        mirror = snapshot["values"]
        for order in ("rows 500", "churn", "rows 3", "bump"):
            warehouse.tell(order)
            state = rest.read(f"/state/{warehouse.pid}", fresh=True)
            while mirror != state["objects"]:
                change = await receive()
                assert change["complete"] and "state" not in change and change["sequence"] <= state["sequence"]
                mirror = {k: v for k, v in (mirror | change["values"]).items() if k not in change["removed_keys"]}


async def test_a_prefix_filters_the_changes(rest, warehouse):
    async with rest.websocket(f"/watch/{warehouse.pid}?prefix=warehouse.rev") as receive:
        warehouse.tell("rows 2")
        warehouse.tell("bump")
        while not (change := await receive())["changed_keys"]:
            pass
    assert change["changed_keys"] == list(change["state"]["objects"]) == ["warehouse.revision"]


async def test_a_watch_resumes_from_a_cursor_or_says_why_not(rest, warehouse):
    state = rest.read(f"/state/{warehouse.pid}")
    warehouse.tell("bump")
    rest.read(f"/state/{warehouse.pid}", fresh=True)
    missed = {"warehouse.revision": state["objects"]["warehouse.revision"] + 1}
    async with rest.websocket(f"/watch/{warehouse.pid}?cursor={state['cursor']}") as receive:
        assert (await receive())["values"] == missed
    async with rest.events(f"/watch/{warehouse.pid}", **{"Last-Event-ID": state["cursor"]}) as receive:
        assert (await receive())["values"] == missed
    async with rest.websocket(f"/watch/{warehouse.pid}?cursor=earlier.7") as receive:
        snapshot = await receive()
    assert (snapshot["reason"], snapshot["values"]) == ("restarted", state["objects"] | missed)


async def test_no_message_passes_a_mebibyte_and_the_state_returns_when_it_fits(rest, warehouse):
    async with rest.websocket(f"/watch/{warehouse.pid}") as receive:
        warehouse.tell("rows 8000")
        flood = await receive()
        assert not flood["complete"] and flood["changed_keys"]
        warehouse.tell("bump")
        small = await receive()
        assert small["complete"] and small["changed_keys"] == ["warehouse.revision"] and "state" not in small
        warehouse.tell("rows 0")
        await receive()
        warehouse.tell("bump")
        assert (await receive())["state"]["objects"]["warehouse.rows"] == []


@carriers
async def test_a_stalled_reader_is_caught_up_by_merged_changes(rest, warehouse, carrier):
    warehouse.tell("rows 4000")
    start = rest.read(f"/state/{warehouse.pid}", fresh=True)["objects"]["warehouse.revision"]
    async with carrier(rest, f"/watch/{warehouse.pid}") as receive:
        # This blocks the loop, so nothing is read, and 40 states are more than the sockets' buffers hold.
        for _ in range(40):
            warehouse.tell("bump")
            rest.read(f"/state/{warehouse.pid}", fresh=True, prefix="warehouse.revision")
        revisions = [start]
        while revisions[-1] < start + 40:
            (change,) = (await receive())["changed_fields"]
            assert change["before"] == revisions[-1]
            revisions.append(change["after"])
    assert len(revisions) < 40


async def test_a_refusal_comes_before_the_stream(rest):
    assert refusal(rest.get("/watch/no-such-app")) == (404, "app_not_found")
    with pytest.raises(websockets.InvalidStatus) as refused:
        await rest.socket("/watch/no-such-app")
    assert refused.value.response.status_code == 404


async def test_revoking_a_key_ends_its_streams(daemon, warehouse):
    with Rest(daemon, new_key(daemon, "brief")) as rest:
        async with rest.websocket(f"/watch/{warehouse.pid}") as one, rest.events(f"/watch/{warehouse.pid}") as other:
            assert daemon.cli("keys", "revoke", "brief").returncode == 0
            assert (await one())["code"] == (await other())["code"] == "unauthorized"


async def test_the_apps_exit_ends_the_streams(serve):
    with NodeWarehouse() as target, Rest(serve(target.pid)) as rest:
        async with rest.socket(f"/watch/{target.pid}") as socket, rest.events(f"/watch/{target.pid}") as receive:
            target.kill()
            assert (await receive())["code"] == json.loads(await socket.recv())["code"] == "probe_detached"
            await socket.wait_closed()
            assert (socket.close_code, socket.close_reason) == (4503, "probe_detached")


async def test_the_daemon_stops_with_streams_open(serve):
    with NodeWarehouse() as target, Rest(daemon := serve(target.pid)) as rest:
        async with rest.socket(f"/watch/{target.pid}") as socket, rest.events(f"/watch/{target.pid}"):
            assert daemon.stop() == 0
            await socket.wait_closed()
        assert " error " not in daemon.log.read_text()
