"""The blocking client, and `base_url=`."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest

from nsp_client import BlockingClient, NSPAuthError, NSPClient, NSPConnectionError, NSPNotFoundError, NSPSession
from nsp_client.blocking import BlockingSession
from tests.support.browser import serve_folder


@pytest.mark.parametrize("suffix", ["", "/", "/substrate/v1", "/substrate/v1/"])
async def test_base_url_leads_to_the_daemon(daemon, warehouse, suffix):
    async with NSPClient(api_key=daemon.key, base_url=daemon.base_url + suffix) as client:
        assert [app.pid for app in await client.list_apps()] == [warehouse.pid]


async def test_a_base_url_with_no_gateway_says_so(tmp_path):
    with serve_folder(tmp_path) as site, pytest.raises(NSPConnectionError, match="No NSP gateway answers"):
        async with NSPClient("key", base_url=site) as client:
            await client.list_apps()


@pytest.mark.parametrize(("twin", "blocking"), [(NSPClient, BlockingClient), (NSPSession, BlockingSession)])
def test_the_blocking_client_has_every_method(twin, blocking):
    methods = [name for name, _ in inspect.getmembers(twin, inspect.isfunction) if not name.startswith("_")]
    assert [name for name in methods if not hasattr(blocking, name)] == []


def test_the_blocking_client_reads_acts_waits_and_watches(daemon, warehouse):
    with BlockingClient(daemon.key, base_url=daemon.base_url) as client:
        session = client.attach_by_pid(warehouse.pid)
        with session.watch(prefix="warehouse.items") as changes:
            result = session.execute(
                "warehouse.restock", {"sku": "B-2", "amount": 4}, verify_expression="warehouse.items[1].quantity === 4"
            )
            assert (result.success, result.result, session.get("warehouse.items[1].quantity")) == (True, 4, 4)
            assert next(iter(changes)).changed_keys == ["warehouse.items[1].quantity"]
        warehouse.tell("bump")
        assert session.wait_for_key("warehouse.revision", 1).get("warehouse.revision") == 1
        with pytest.raises(NSPNotFoundError):
            session.execute("warehouse.burn")
    with pytest.raises(NSPAuthError):
        daemon.blocking("sk_nsp_wrong").list_apps()


async def test_the_blocking_client_works_inside_a_running_loop_and_from_threads(daemon, warehouse):
    """A notebook's cells run inside a loop."""
    session = daemon.blocking().attach_by_pid(warehouse.pid)
    assert session.verify("warehouse.open").passed
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda n: session.verify(f"{n} * 2").computed_value, range(1, 5))) == [2, 4, 6, 8]
