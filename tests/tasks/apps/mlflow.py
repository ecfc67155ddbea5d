"""MLflow's tracking server and its UI."""

from contextlib import contextmanager

from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, click, fill

QUIET = {
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


def tracking(site, path, body=None):
    return api(site, f"api/2.0/mlflow/{path}", body)


@contextmanager
def start():
    mlflow = need_cached("mlflow", "env", "bin", "mlflow")
    options = ["--host", "127.0.0.1", "--workers", "1", "--backend-store-uri", "sqlite:///mlflow.db"]
    with servers.program(lambda port, home: [mlflow, "server", *options, "--port", port], **QUIET) as site:
        for name in ("churn", "pricing", "fraud"):
            tracking(site, "experiments/create", {"name": name})
        for number, name in enumerate(("baseline", "wide", "deep", "pruned", "distilled", "boosted")):
            made = tracking(site, "runs/create", {"experiment_id": "1", "run_name": name, "start_time": 1 + number})
            run = {"run_id": made["run"]["info"]["run_id"]}
            tracking(site, "runs/log-parameter", {**run, "key": "seed", "value": str(7919 * (number + 3))})
            tracking(site, "runs/update", {**run, "status": "FINISHED"})
        for name in ("ranker", "scorer"):
            tracking(site, "registered-models/create", {"name": name})
        yield site


def experiments(site):
    return [found["name"] for found in tracking(site, "experiments/search", {"max_results": 100})["experiments"]]


def runs(site):
    found = tracking(site, "runs/search", {"experiment_ids": ["1"]})["runs"]
    return {run["info"]["run_name"]: run["data"] for run in found}


ADD_EXPERIMENT = [click("button", "Create"), fill("textbox", "Experiment Name", "{name}"), click("button", "Create")]

TASKS = [
    Task(
        "add-experiment",
        "Create an experiment named {name}.",
        ADD_EXPERIMENT,
        lambda site, name: name in experiments(site),
        {"name": ("forecast", "uplift")},
        path="#/experiments",
    ),
    Task(
        "rename-run",
        "Rename the run {old} to {new}.",
        [
            click("link", "{old}"),
            click("button", "Open header dropdown menu"),
            click("menuitem", "Rename"),
            fill("textbox", "New run name", "{new}"),
            click("button", "Save"),
        ],
        lambda site, old, new: new in runs(site) and old not in runs(site),
        {"old": ("wide", "deep"), "new": ("champion", "challenger")},
        path="#/experiments/1/runs",
        shows="{new}",
    ),
    Task(
        "delete-run",
        "Delete the run {name} from the table of runs.",
        [
            fill("checkbox", "toggle row selection", True, within="{name}"),
            click("button", "Delete"),
            click("button", "Delete selected"),
        ],
        lambda site, name: name not in runs(site),
        {"name": ("pruned", "distilled")},
        path="#/experiments/1/runs",
        hides="{name}",
    ),
    Task(
        "find-parameter",
        "Which seed did the run {name} use?",
        [click("link", "{name}")],
        lambda site, name: runs(site)[name]["params"][0]["value"],
        {"name": ("baseline", "boosted")},
        path="#/experiments/1/runs",
        reads="seed",
    ),
    Task(
        "add-experiment-offline",
        "Create an experiment named {name}, as the server stops.",
        ADD_EXPERIMENT,
        lambda site, name: name in experiments(site),
        {"name": ("ranking", "routing")},
        path="#/experiments",
        outage=True,
    ),
]

APP = App("MLflow", "React", start, TASKS)
