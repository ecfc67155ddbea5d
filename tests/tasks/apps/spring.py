"""Our own Spring Boot app with JPA, judged by its HTTP side."""

from tests.targets.jvm import apps
from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, step


def start():
    return servers.program(lambda port, home: apps.orders_command(home, port))


def states(site):
    return {order["customer"]: order["state"] for order in api(site, "orders")}


TASKS = [
    Task(
        "cancel-order",
        "Cancel order 2.",
        [step("orderService.cancel", id=2)],
        lambda site: states(site)["Grace"] == "CANCELLED",
    ),
    Task(
        "cancel-missing-order",
        "Cancel order 99.",
        [step("orderService.cancel", id=99)],
        lambda site: len(states(site)) == 99,
        refused=True,
    ),
    Task(
        "change-price",
        "Look up the price of {item}, and set it to 5.",
        [step("orderController.price", item="{item}"), step("orderService.setPrice", item="{item}", price=5)],
        lambda site, item: api(site, f"price/{item}") == 5,
        {"item": ("tea", "cake")},
    ),
    Task(
        "add-order",
        "Add an order for {customer}.",
        [step("orderRepository.save", entity={"customer": "{customer}"})],
        lambda site, customer: customer in states(site),
        {"customer": ("Barbara", "Ken")},
    ),
]

APP = App("Spring Boot", "Spring, JPA", start, TASKS, in_browser=False)
