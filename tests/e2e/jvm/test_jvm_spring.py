"""A Spring Boot app with JPA, judged by its own HTTP side."""

import pytest

from tests.support.daemon import Daemon
from tests.targets.jvm import apps

PATIENCE = {"timeout_ms": 60_000}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with apps.orders(tmp_path_factory.mktemp("orders")) as running:
        yield running


@pytest.fixture(scope="module")
async def session(app, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [app.pid]) as daemon:
        async with daemon.client() as client:
            yield await client.wait_for_app(app.pid, timeout=90)


def states(app):
    return {order["customer"]: order["state"] for order in apps.json_at(f"{app.url}/orders")}


async def call(session, action, **parameters):
    done = await session.execute(action, parameters, **PATIENCE)
    assert done.success, done.error_message
    return done


async def test_beans_are_roots_and_a_proxy_reads_as_its_bean(session):
    assert session.state.objects["orderService.prices.tea"] == 3
    assert {"orderService.cancel", "orderRepository.findByCustomer", "orderRepository.save"} <= set(session.actions)


async def test_a_transaction_is_committed_by_every_path(app, session):
    await call(session, "orderService.cancel", id=1)
    await call(session, "orderController.service.cancel", id=2)
    await session.jvm.invoke("orders.OrderService", "cancel", [3])
    assert states(app) == {"Ada": "CANCELLED", "Grace": "CANCELLED", "Alan": "CANCELLED", "Edsger": "OPEN"}


async def test_a_cache_is_evicted(app, session):
    assert apps.json_at(f"{app.url}/price/tea") == 3
    await call(session, "orderService.setPrice", item="tea", price=4)
    assert apps.json_at(f"{app.url}/price/tea") == 4


async def test_a_repository_is_called_with_its_own_types(app, session):
    saved = await call(session, "orderRepository.save", entity={"customer": "Barbara"})
    assert states(app)["Barbara"] == "OPEN"
    found = await call(session, "orderRepository.findById", id=saved.result["id"])
    # The lines were never loaded, so they are not said to be empty.
    assert (found.result["customer"], found.result["lines"]) == ("Barbara", "[unreadable]")
    # It returns nothing and changes only the database, so NSP has no proof of it.
    deleted = await session.execute("orderRepository.deleteById", {"id": saved.result["id"]}, **PATIENCE)
    assert deleted.outcome == "unverified"
    assert "Barbara" not in states(app)
