"""Our own ASP.NET Core shop, through its services. Its HTTP side is the judge."""

from tests.targets.clr import dotnet
from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, step


def start():
    shop = dotnet.command(dotnet.HERE / "Shop", 8, web=True)
    return servers.program(lambda port, home: [*shop, f"--urls=http://127.0.0.1:{port}"], **dotnet.ENVIRONMENT)


def statuses(site):
    return {order["id"]: order["status"] for order in api(site, "orders")}


TASKS = [
    Task(
        "cancel-order",
        "Cancel order {id}, so that the audit trail has it.",
        [step("IOrders.Cancel", id="{id}")],
        lambda site, id: statuses(site)[id] == "cancelled" and f"cancel {id}" in api(site, "counters")["audit"],
        {"id": (2, 4)},
        verify="$result.Status === 'cancelled'",
    ),
    Task(
        "restock",
        "Add five of {sku} to the stock.",
        [step("IStock.Restock", sku="{sku}", amount=5)],
        lambda site, sku: api(site, "stock").get(sku) == 5,
        {"sku": ("coffee", "cocoa")},
        verify="IStock.levels.{sku} === 5",
    ),
    Task(
        "order-nothing",
        "Place an order with no sku, which is refused when the unit of work ends.",
        [step("IOrders.Place", sku="")],
        lambda site: len(statuses(site)) > 5,
        refused=True,
    ),
]

APP = App("Shop", "ASP.NET Core", start, TASKS, in_browser=False)
