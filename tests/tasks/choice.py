"""Which tasks a benchmark runs, and where it keeps what the tools said."""

import os
from fnmatch import fnmatch
from pathlib import Path

from tests.tasks import apps


def is_chosen(name):
    """`TASKS=django,gitea/comment` names apps or tasks, with `*` for any text."""
    patterns = os.environ.get("TASKS", "*").split(",")
    return any(fnmatch(name, pattern) or fnmatch(name, f"{pattern}/*") for pattern in patterns)


def chosen():
    """Each app's module name, the app, and its chosen tasks."""
    for name in apps.NAMES:
        app = apps.load(name)
        if tasks := [task for task in app.tasks if is_chosen(f"{name}/{task.name}")]:
            yield name, app, tasks


def keep(name, result):
    """`TRANSCRIPTS=FOLDER` saves every call and reply."""
    if folder := os.environ.get("TRANSCRIPTS"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, f"{name}.txt").write_text(f"{result}\n")
