"""Syncthing's GUI. It listens for no peer, and announces itself nowhere."""

from contextlib import contextmanager
from xml.etree import ElementTree

from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.tasks.backend import api, run
from tests.tasks.task import App, Task, click, fill

KEY = "judge"
OPTIONS = {
    "listenAddress": "tcp://127.0.0.1:0",
    "globalAnnounceEnabled": "false",
    "localAnnounceEnabled": "false",
    "relaysEnabled": "false",
    "natEnabled": "false",
    "crashReportingEnabled": "false",
    "urAccepted": "-1",
    "autoUpgradeIntervalH": "0",
    "stunKeepaliveStartS": "0",
}


def config(site, path, body=None):
    return api(site, f"rest/config/{path}", body, headers={"X-API-Key": KEY})


@contextmanager
def start():
    syncthing = need_cached("syncthing", "env", "bin", "syncthing")

    def command(port, home):
        run(home, syncthing, "generate", "--home", home, "--no-port-probing")
        settings = ElementTree.parse(home / "config.xml")
        for name, value in OPTIONS.items():
            settings.find(f"options/{name}").text = value
        settings.write(home / "config.xml")
        gui = [f"--gui-address=127.0.0.1:{port}", f"--gui-apikey={KEY}"]
        return [syncthing, "serve", "--home", home, "--no-browser", "--no-upgrade", "--no-restart", *gui]

    with servers.program(command) as site:
        for label in ("Photos", "Music", "Invoices", "Drafts", "Recipes", "Scans"):
            config(site, "folders", {"id": label.lower() + "-1", "label": label, "path": str(site.home / label)})
        yield site


def folders(site):
    return {folder["label"]: folder for folder in config(site, "folders")}


def is_named(site, name):
    return name in [device["name"] for device in config(site, "devices")]


RENAME = [
    click(text="Actions"),
    click("link", "Settings"),
    fill("textbox", "Device Name", "{name}"),
    click("button", "Save"),
]

TASKS = [
    Task(
        "rename-device",
        "Rename this device to {name}.",
        RENAME,
        is_named,
        {"name": ("Attic", "Cellar")},
        shows="{name}",
    ),
    Task(
        "add-folder",
        "Add a folder labelled {label}, at {path}.",
        [
            click("button", "Add Folder"),
            fill("textbox", "Folder Label", "{label}"),
            fill("combobox", "Folder Path", "{path}"),
            click("button", "Save"),
        ],
        lambda site, label, path: folders(site).get(label, {}).get("path") == path,
        {"label": ("Contracts", "Maps"), "path": ("~/legal", "~/atlas")},
        shows="{label}",
    ),
    Task(
        "pause-folder",
        "Pause the folder {label}.",
        [click("button", "{label}"), click("button", "Pause", within="{label}")],
        lambda site, label: folders(site)[label]["paused"],
        {"label": ("Photos", "Music")},
    ),
    Task(
        "keep-versions",
        "Have the folder {label} keep {count} old versions of each file.",
        [
            click("button", "{label}"),
            click("button", "Edit", within="{label}"),
            click("link", "File Versioning"),
            fill("combobox", None, "Simple File Versioning", within="File Versioning"),
            fill("spinbutton", "Keep Versions", "{count}"),
            click("button", "Save"),
        ],
        lambda site, label, count: folders(site)[label]["versioning"]["params"].get("keep") == count,
        {"label": ("Invoices", "Drafts"), "count": ("12", "37")},
    ),
    Task(
        "remove-folder",
        "Remove the folder {label}.",
        [
            click("button", "{label}"),
            click("button", "Edit", within="{label}"),
            click("button", "Remove"),
            click("button", "Yes"),
        ],
        lambda site, label: label not in folders(site),
        {"label": ("Recipes", "Scans")},
        hides="{label}",
    ),
    Task(
        "rename-offline",
        "Rename this device to {name}, as the server stops.",
        RENAME,
        is_named,
        {"name": ("Garage", "Porch")},
        outage=True,
    ),
]

APP = App("Syncthing", "AngularJS", start, TASKS)
