"""Our own NestJS kennel, through its providers. Its HTTP side is the judge."""

from tests.support.daemon import NSP
from tests.support.tools import need_cached, need_program
from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, step


def start():
    node = [*NSP, "launch", "--", need_program("node"), need_cached("nest", "dist", "main.js")]
    return servers.program(lambda port, home: [*node, port])


TASKS = [
    Task(
        "admit-dog",
        "Admit the dog {name}, at the nightly tariff.",
        [step("dogsService.admit", name="{name}")],
        lambda site, name: {"name": name, "fee": 30} in api(site, ""),
        {"name": ("Rex", "Bella")},
        verify="dogsService.dogs.at(-1).name === '{name}'",
    ),
    Task(
        "admit-by-route",
        "Admit the dog {name} as a request to the controller would.",
        [step("dogsController.create", text="{name}")],
        lambda site, name: name in [dog["name"] for dog in api(site, "")],
        {"name": ("Fido", "Luna")},
        verify="ledgerService.entries.includes('in: {name}')",
    ),
]

APP = App("Kennel", "NestJS", start, TASKS, in_browser=False)
