"""TensorBoard, which saves its settings and pins in the browser."""

import json

from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.tasks.backend import run
from tests.tasks.task import App, Task, click, fill

SEED = """
from tensorboard.summary import Writer
for name in ("wide", "deep"):
    writer = Writer(f"logs/{name}")
    for tag in ("accuracy", "loss"):
        for step in range(20):
            writer.add_scalar(tag, len(tag) / (step + 1), step)
    writer.close()
"""


def start():
    tools = need_cached("tensorboard", "env", "bin")

    def command(port, home):
        run(home, tools / "python", "-c", SEED)
        return [tools / "tensorboard", "--logdir=logs", "--load_fast=false", "--host=127.0.0.1", f"--port={port}"]

    return servers.program(command)


def saved(site, key):
    return json.loads(site.local_storage.get(key, "{}"))


TASKS = [
    Task(
        "set-smoothing",
        "Set the smoothing to {weight}.",
        [fill("spinbutton", "Smoothing", "{weight}")],
        lambda site, weight: saved(site, "_tb_global_settings").get("scalarSmoothing") == float(weight),
        {"weight": ("0.85", "0.25")},
    ),
    Task(
        "sort-tooltips",
        "Have tooltips sorted by the method {method}.",
        [click("combobox", within="Tooltip sorting method"), click("option", "{method}")],
        lambda site, method: saved(site, "_tb_global_settings").get("tooltipSort") == method.lower(),
        {"method": ("Descending", "Alphabetical")},
    ),
    Task(
        "pin-card",
        "Pin the card of {tag}.",
        [click("button", "Pin card", within="{tag}")],
        lambda site, tag: tag in saved(site, "tb-saved-scalar-pins"),
        {"tag": ("loss", "accuracy")},
    ),
]

APP = App("TensorBoard", "Angular", start, TASKS, saves_in_browser=True)
