"""Verdaccio's server, whose methods take a callback. Its registry API is the judge."""

import base64
import json
from contextlib import contextmanager
from urllib.error import HTTPError

from tests.support.daemon import NSP
from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, step

PACKAGES = ("pen", "ink", "paper")


def _command(port, home):
    config = {"storage": "storage", "packages": {"**": {"access": "$all", "publish": "$all"}}, "uplinks": {}}
    (home / "config.yaml").write_text(json.dumps({**config, "web": {"enable": False}}))
    node = need_cached("node-24", "env", "bin", "node")
    verdaccio = need_cached("verdaccio", "node_modules", ".bin", "verdaccio")
    return [*NSP, "launch", "--", node, verdaccio, "--config", home / "config.yaml", "--listen", f"127.0.0.1:{port}"]


@contextmanager
def start():
    with servers.program(_command) as site:
        for name in PACKAGES:
            file = f"{name}-1.0.0.tgz"
            version = {"name": name, "version": "1.0.0", "dist": {"tarball": f"{site.url}{name}/-/{file}"}}
            tarball = {"data": base64.b64encode(b"x").decode(), "length": 1}
            package = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
            api(site, name, {**package, "_id": name, "_attachments": {file: tarball}}, method="PUT")
        yield site


def tags(site, name):
    """None if there is no such package."""
    try:
        return api(site, name)["dist-tags"]
    except HTTPError as error:
        with error:
            assert error.code == 404
        return None


TASKS = [
    Task(
        "tag-version",
        "Tag version 1.0.0 of {name} as stable.",
        [step("storage.mergeTags", name="{name}", tagHash={"stable": "1.0.0"})],
        lambda site, name: tags(site, name).get("stable") == "1.0.0",
        {"name": ("paper", "ink")},
    ),
    Task(
        "remove-package",
        "Remove the package {name}.",
        [step("storage.removePackage", name="{name}")],
        lambda site, name: tags(site, name) is None and tags(site, "paper"),
        {"name": ("pen", "ink")},
    ),
    Task(
        "remove-missing",
        "Remove the package quill, which was never published.",
        [step("storage.removePackage", name="quill")],
        lambda site: tags(site, "paper") is None,
        refused=True,
    ),
]

APP = App("Verdaccio", "Express", start, TASKS, in_browser=False)
