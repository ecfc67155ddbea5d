"""JupyterLab, on a folder with a few files."""

from base64 import b64encode
from contextlib import contextmanager

from tests.targets.web import servers
from tests.tasks.task import App, Task, click, fill, press, step, target


@contextmanager
def start():
    with servers.jupyterlab() as site:
        for name in ("agenda.txt", "budget.txt", "diary.txt", "errands.txt"):
            (site.home / name).write_text("Nothing yet")
        yield site


def holds(site, name, text):
    return (site.home / name).exists() and (site.home / name).read_text() == text


LAB = f"lab?token={servers.JUPYTER_TOKEN}&reset"

TASKS = [
    Task(
        "edit-file",
        "Replace the text of {name} with “{text}”, and save.",
        [click(text="{name}", count=2), fill("textbox", None, "{text}", within="Nothing yet"), press("Control+s")],
        holds,
        {"name": ("agenda.txt", "budget.txt"), "text": ("Meet at noon", "Spend less")},
        path=LAB,
    ),
    Task(
        "rename-file",
        "Rename {old} to {new}.",
        [
            click(text="{old}", button="right"),
            click("menuitem", "Rename"),
            fill("textbox", None, "{new}", within="{old}"),
            press("Enter"),
        ],
        lambda site, old, new: (site.home / new).exists() and not (site.home / old).exists(),
        {"old": ("diary.txt", "errands.txt"), "new": ("journal.txt", "chores.txt")},
        path=LAB,
        shows="{new}",
    ),
    Task(
        "upload-file",
        "Upload {name}.",
        [
            step(
                "screen.upload",
                target=target("button", "Upload Files"),
                files=[{"name": "{name}", "base64": b64encode(b"1,2,3").decode()}],
            )
        ],
        lambda site, name: holds(site, name, "1,2,3"),
        {"name": ("sales.csv", "costs.csv")},
        path=LAB,
        shows="{name}",
    ),
]

APP = App("JupyterLab", "Lumino and CodeMirror", start, TASKS)
