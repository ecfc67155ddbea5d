"""Prefect's server and its UI."""

from contextlib import contextmanager

from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, click, fill

QUIET = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "DO_NOT_TRACK": "1",
    "PREFECT_UI_API_URL": "/api",
}


@contextmanager
def start():
    prefect = need_cached("prefect", "env", "bin", "prefect")
    options = ["--host", "127.0.0.1", "--no-services"]
    with servers.program(lambda port, home: [prefect, "server", "start", *options, "--port", port], **QUIET) as site:
        for name in ("region", "bucket", "owner", "quota"):
            api(site, "api/variables/", {"name": name, "value": "unset"})
        for name in ("ingest", "reports", "training"):
            api(site, "api/work_pools/", {"name": name, "type": "process"})
        yield site


def variables(site):
    return {variable["name"]: variable["value"] for variable in api(site, "api/variables/filter", {})}


def limits(site):
    return {limit["name"]: limit["limit"] for limit in api(site, "api/v2/concurrency_limits/filter", {})}


ADD_VARIABLE = [
    click(css="header button"),
    fill("textbox", "Name", "{name}"),
    fill("textbox", "Value", "{number}"),
    click("button", "Create"),
]

TASKS = [
    Task(
        "add-variable",
        "Add a variable {name} with the value {number}.",
        ADD_VARIABLE,
        lambda site, name, number: variables(site).get(name) == int(number),
        {"name": ("retries", "workers"), "number": ("417", "2093")},
        path="variables",
        shows="{name}",
    ),
    Task(
        "delete-variable",
        "Delete the variable {name}.",
        [click("button", within="{name}", nth=1), click(text="Delete"), click("button", "Delete")],
        lambda site, name: name not in variables(site),
        {"name": ("bucket", "quota")},
        path="variables",
    ),
    Task(
        "add-limit",
        "Add a global concurrency limit {name} of {slots} slots.",
        [
            click("button", within="Global Concurrency Limits", nth=0),
            fill("textbox", "Name", "{name}"),
            fill("spinbutton", "Concurrency Limit", "{slots}"),
            click("button", "Create"),
        ],
        lambda site, name, slots: limits(site).get(name) == int(slots),
        {"name": ("database", "scraper"), "slots": ("14", "63")},
        path="concurrency-limits",
        shows="{name}",
    ),
    Task(
        "pause-pool",
        "Pause the work pool {name}.",
        [click("switch", within="{name}")],
        lambda site, name: api(site, f"api/work_pools/{name}")["is_paused"],
        {"name": ("reports", "training")},
        path="work-pools",
    ),
    Task(
        "add-variable-twice",
        "Add a variable {name}, which exists, with the value {number}.",
        ADD_VARIABLE,
        lambda site, name, number: variables(site)[name] == int(number),
        {"name": ("region", "owner"), "number": ("58", "71")},
        path="variables",
        refused=True,
    ),
]

APP = App("Prefect", "Vue", start, TASKS)
