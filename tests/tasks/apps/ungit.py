"""Ungit, on a repository with one commit and some new files."""

from contextlib import contextmanager

from tests.targets.web import servers
from tests.tasks.backend import run
from tests.tasks.task import App, Task, click, fill


def git(site, *arguments):
    return run(site.home, "git", "-C", site.home / "project", *arguments)


@contextmanager
def start():
    with servers.ungit() as site:
        run(site.home, "git", "init", "--initial-branch=main", "project")
        git(site, "commit", "--allow-empty", "--message=Begin")
        for name in ("alpha.txt", "beta.txt", "gamma.txt", "delta.txt"):
            (site.home / "project" / name).write_text(name)
        yield site


REPOSITORY = "#/repository?path={home}/project"

TASKS = [
    Task(
        "ignore-file",
        "Have git ignore {file}.",
        [click("button", "Ignore", within="{file}")],
        lambda site, file: file not in git(site, "status", "--short"),
        {"file": ("alpha.txt", "gamma.txt")},
        path=REPOSITORY,
        hides="{file}",
    ),
    Task(
        "add-remote",
        "Add the remote {name}, at {place}.",
        [
            click("button", "Toggle Remote List"),
            click(text="Add a new remote"),
            fill("textbox", "Name", "{name}"),
            fill("textbox", "Url", "{place}"),
            click("button", "Submit"),
        ],
        lambda site, name, place: f"{name}\t{place}" in git(site, "remote", "--verbose"),
        {"name": ("mirror", "backup"), "place": ("../one.git", "../two.git")},
        path=REPOSITORY,
    ),
]

APP = App("Ungit", "Knockout", start, TASKS)
