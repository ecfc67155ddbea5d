"""WireMock, judged by its admin API."""

import json
import urllib.error
from contextlib import contextmanager

from tests.support.tools import need_cached
from tests.targets.jvm import jdks
from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, step

STUBS = {"greeting": "00000000-0000-4000-8000-000000000001", "farewell": "00000000-0000-4000-8000-000000000002"}


@contextmanager
def start():
    def command(port, home):
        (home / "mappings").mkdir()
        for name, uuid in STUBS.items():
            stub = {"id": uuid, "request": {"url": f"/{name}"}, "response": {"jsonBody": name}}
            (home / "mappings" / f"{name}.json").write_text(json.dumps(stub))
        jar = need_cached("wiremock", "wiremock-standalone.jar")
        return [jdks.java(17), *jdks.LIGHT, "-jar", jar, "--port", port, "--bind-address", "127.0.0.1"]

    with servers.program(command) as site:
        api(site, "greeting", headers={"X-Order": "order-4711"})
        yield site


def is_served(site, uuid):
    (name,) = (name for name in STUBS if STUBS[name] == uuid)
    try:
        return api(site, name) == name
    except urllib.error.HTTPError as error:
        error.close()
        return False


TASKS = [
    Task(
        "read-header",
        "What was the X-Order header of the last request?",
        [step("wireMockApp.requestJournal.getAllServeEvents")],
        lambda site: api(site, "__admin/requests")["requests"][0]["request"]["headers"]["X-Order"],
        reads="X-Order",
    ),
    Task(
        "reset-journal",
        "Forget the requests so far.",
        [step("wireMockApp.requestJournal.reset")],
        lambda site: not api(site, "__admin/requests")["requests"],
    ),
    Task(
        "remove-stub",
        "Remove the stub {id}.",
        [step("wireMockApp.removeStubMapping", id="{id}")],
        lambda site, id: not is_served(site, id),
        {"id": tuple(STUBS.values())},
    ),
]

APP = App("WireMock", "Jetty", start, TASKS, in_browser=False)
