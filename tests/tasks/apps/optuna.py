"""Optuna Dashboard."""

from contextlib import contextmanager

from tests.targets.web import servers
from tests.tasks.backend import api, sql
from tests.tasks.task import App, Task, click, fill


@contextmanager
def start():
    with servers.optuna_dashboard() as site:
        for name in ("dropout", "momentum", "kernels", "warmup"):
            api(site, "api/studies", {"study_name": name, "directions": ["minimize"]})
        yield site


def directions(site, name):
    query = "SELECT direction FROM studies JOIN study_directions USING (study_id) WHERE study_name = ?"
    return sql(site.home / "studies.db", query, name)


TASKS = [
    Task(
        "create-study",
        "Create a study {name} that maximizes.",
        [
            click("button", "Create"),
            fill("textbox", "Study name", "{name}"),
            click("combobox"),
            click("option", "Maximize"),
            click("button", "Create"),
        ],
        lambda site, name: directions(site, name) == ["MAXIMIZE"],
        {"name": ("recall", "throughput")},
        shows="{name}",
    ),
    Task(
        "rename-study",
        "Rename the study {old} to {new}.",
        [click("button", "rename study", within="{old}"), fill("textbox", None, "{new}"), click("button", "Rename")],
        lambda site, old, new: directions(site, new) and not directions(site, old),
        {"old": ("dropout", "momentum"), "new": ("sparsity", "inertia")},
        shows="{new}",
    ),
    Task(
        "delete-study",
        "Delete the study {name}.",
        [click("button", "delete study", within="{name}"), click("button", "Yes")],
        lambda site, name: not directions(site, name),
        {"name": ("kernels", "warmup")},
    ),
]

APP = App("Optuna Dashboard", "React", start, TASKS)
