"""An ASP.NET Core app, through its dependency injection container. Its own HTTP side is the judge."""

import http.client
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.support.daemon import Daemon
from tests.targets.clr import dotnet
from tests.tasks.backend import api


@pytest.fixture(scope="module")
async def shop(major, tmp_path_factory):
    home = tmp_path_factory.mktemp("shop")
    command = [*dotnet.command(dotnet.HERE / "Shop", major, web=True), "--urls=http://127.0.0.1:0"]
    with dotnet.Program(command, HOME=str(home)) as app, Daemon(home / "nsp", [app.pid]) as daemon:
        async with daemon.client() as client:
            url = app.greeting.split()[1] + "/"
            yield SimpleNamespace(url=url, session=await client.wait_for_app(app.pid))
        print(daemon.log.read_text())


async def test_a_scoped_service_is_called_as_it_is_handed_out_and_its_scope_is_disposed_of(shop):
    done = await shop.session.execute("IOrders.Cancel", {"id": 2}, verify_expression="$result.Status === 'cancelled'")
    assert done.success
    counters = api(shop, "counters")
    assert counters["opened"] == counters["disposed"] > 0
    assert "cancel 2" in counters["audit"]
    assert api(shop, "orders")[1]["status"] == "cancelled"
    assert [order["Id"] for order in (await shop.session.execute("IOrders.All")).result][:2] == [1, 2]


async def test_a_failure_in_the_call_or_at_disposal_is_a_failure(shop):
    for action, parameters, cause in [("Cancel", {"id": 99}, "no order 99"), ("Place", {"sku": ""}, "needs a sku")]:
        done = await shop.session.execute(f"IOrders.{action}", parameters)
        assert (done.outcome, cause in done.error_message) == ("failed", True)
    counters = api(shop, "counters")
    assert counters["opened"] == counters["disposed"]


async def test_a_handlers_services_come_from_the_scope(shop):
    assert [parameter.name for parameter in shop.session.actions["Endpoints.Ship"].parameters] == ["id"]
    await shop.session.execute("Endpoints.Ship", {"id": 3})
    assert api(shop, "orders")[2]["status"] == "shipped"


async def test_singletons_stand_under_their_services_names_from_the_moment_they_are_made(shop):
    assert "IStock.levels.tea" not in (await shop.session.refresh(fresh_probe=True)).objects
    assert api(shop, "stock")["tea"] == 3
    assert (await shop.session.refresh(fresh_probe=True)).objects["IStock.levels.tea"] == 3
    annex = await shop.session.execute(
        "IStock_annex.Restock", {"sku": "tea", "amount": 4}, verify_expression="IStock_annex.levels.tea === 7"
    )
    assert annex.success
    assert api(shop, "stock")["tea"] == 3
    assert (await shop.session.verify("ShopOptions.Currency === 'EUR'", 30_000)).passed


async def test_a_requests_own_objects_are_no_roots_and_reads_do_not_pause_the_server(shop):
    opened = api(shop, "counters")["opened"]
    with closing(http.client.HTTPConnection(urlsplit(shop.url).netloc)) as slow:
        slow.request("GET", "/slow")
        assert (await shop.session.verify(f"Counters.Opened > {opened}", 30_000)).passed
        await shop.session.clr.heap_snapshot()
        before = api(shop, "collections")
        for _ in range(50):
            state = await shop.session.refresh(fresh_probe=True)
        assert api(shop, "collections") - before < 10
        assert not [key for key in state.objects if key.startswith(("Orders.", "UnitOfWork.Orders"))]
        await shop.session.execute("Orders.Cancel", {"id": 4})
        assert api(shop, "orders")[3]["status"] == "cancelled"
