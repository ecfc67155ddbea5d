"""Recognises browsers in the process table, and finds the DevTools endpoint that each has announced."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from nsp_server import system
from nsp_server.model.apps import Process
from nsp_server.probes.v8 import endpoints
from nsp_server.probes.v8.browser.installed import default_profiles

_HELPERS = frozenset({"--type=zygote", "--type=renderer", "--type=gpu-process"})
_SANDBOX_PROGRAMS = frozenset({"flatpak-portal", "flatpak-spawn", "bwrap", "zypak-helper"})
_PORT_FILE = "DevToolsActivePort"


class PortEndpoint(NamedTuple):
    port: endpoints.Port
    # The WebSocket's path; None if the port must be asked for it.
    path: str | None
    # Debugging was switched on in chrome://inspect, where the user must allow each connection.
    prompts: bool


def browsers_among(processes: Sequence[Process]) -> list[Process]:
    """Whatever its name, a program built on Chromium is the parent of Chromium's helpers."""
    helpers = {process.pid: process for process in processes if not _HELPERS.isdisjoint(process.argv)}
    others = {process.pid: process for process in processes if process.pid not in helpers}
    browsers = {}
    for helper in helpers.values():
        with suppress(psutil.Error):
            parent = others.get(psutil.Process(helper.pid).ppid())
            # Under Flatpak, some helpers are started by the sandbox's own service.
            if parent and Path(parent.exe).name not in _SANDBOX_PROGRAMS:
                browsers[parent.pid] = parent
    return list(browsers.values())


def is_electron(executable: Path) -> bool:
    folders = (executable.parent / "resources", executable.parent.parent / "Resources")
    return any((folder / name).exists() for folder in folders for name in ("app.asar", "default_app.asar", "app"))


def switch(argv: Sequence[str], name: str) -> str | None:
    """The value of a command-line switch, which is empty if it has none."""
    values = [value for given, _, value in (argument.partition("=") for argument in argv) if given == name]
    return values[-1] if values else None


def endpoint_of(browser: Process) -> Path | PortEndpoint | None:
    """The socket of the relay that started the browser, or else a port that it both announced and owns."""
    try:
        process = psutil.Process(browser.pid)
        if switch(browser.argv, "--remote-debugging-pipe") is not None:
            for parent in process.parents():
                if system.listening(relay := endpoints.socket_path("relay", parent.pid)):
                    return relay
        if not (ports := endpoints.ports_of(browser.pid)):
            return None
        announced = _port_files(process, switch(browser.argv, "--user-data-dir"))
    except psutil.Error:
        return None
    asked_for = switch(browser.argv, "--remote-debugging-port")
    for port in ports:
        if asked_for == str(port.number):
            return PortEndpoint(port, None, prompts=False)
        if path := announced.get(str(port.number)):
            return PortEndpoint(port, path, prompts=asked_for is None and not is_electron(Path(browser.exe)))
    return None


def _port_files(browser: psutil.Process, profile: str | None) -> dict[str, str]:
    """Paths by port. The profile is found by its open files, as its default place differs with each browser and app."""
    announced = {}
    if sys.platform == "win32":
        folders = {Path(browser.cwd(), profile)} if profile else set(default_profiles())
    else:
        folders = {folder for file in browser.open_files() for folder in Path(file.path).parents[:4]}
    for folder in folders:
        with suppress(OSError, ValueError):
            if (folder / _PORT_FILE).is_file():
                number, path = (folder / _PORT_FILE).read_text(encoding="ascii").split()
                if path.startswith("/devtools/browser"):
                    announced[number] = path
    return announced
