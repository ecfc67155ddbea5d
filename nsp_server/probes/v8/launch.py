"""How `nsp launch` starts a browser, an Electron app or a Node program, with no port open."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from nsp_client.home import Home
from nsp_server.model.errors import Code, NspError
from nsp_server.probes import system
from nsp_server.probes.interface import Launch
from nsp_server.probes.v8.browser.processes import is_electron, switch
from nsp_server.probes.v8.node.command import is_node, split
from nsp_server.probes.v8.node.inspector import AGENT
from nsp_server.probes.v8.node.process import PACKAGE_MANAGERS

GET_A_BROWSER = "Install Chromium, Chrome, Edge or Brave, or set NSP_BROWSER to the path of one."

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "brave-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_URL = re.compile(r"(https?|file)://", re.IGNORECASE)
_NODE_SCRIPT = re.compile(rb"#![^\n]*[/ ](node|nodejs|tsx|ts-node)\b")


def find_browser() -> str | None:
    """The path of the browser that NSP_BROWSER names, or else of the first one installed."""
    names = [chosen] if (chosen := os.environ.get("NSP_BROWSER")) else _BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def prepare(command: Sequence[str]) -> Launch | None:
    first, *arguments = command
    if _URL.match(first):
        if (browser := find_browser()) is None:
            chosen = os.environ.get("NSP_BROWSER")
            cause = f"NSP_BROWSER is `{chosen}`, which is no program." if chosen else "No browser was found."
            raise NspError(Code.INVALID_REQUEST, f"{cause} {GET_A_BROWSER}")
        return _browser(browser, command)
    if (found := shutil.which(first)) is None:
        return None
    program = Path(found).resolve()
    if Path(first).name in (Path(name).name for name in _BROWSERS):
        return _browser(found, arguments)
    if is_electron(program):
        return _relayed([found, *arguments, "--remote-debugging-pipe"])
    if is_node(str(program)):
        return _node(command, arguments)
    if Path(first).stem in PACKAGE_MANAGERS or _is_node_script(program):
        return _node(command, [])
    return None


def _browser(program: str, arguments: Sequence[str]) -> Launch:
    try:
        arguments = [*shlex.split(os.environ.get("NSP_BROWSER_FLAGS", "")), *arguments]
    except ValueError as error:
        raise NspError(
            Code.INVALID_REQUEST, f"NSP_BROWSER_FLAGS is at fault: {error}. Quote it as in a shell."
        ) from error
    switches = ["--remote-debugging-pipe", "--no-first-run", "--no-default-browser-check"]
    notes = []
    if switch(arguments, "--enable-features") is None:
        switches.append("--enable-features=WebMCP")
    if os.environ.get("NSP_HEADLESS", "") not in ("", "0") or switch(arguments, "--headless") is not None:
        switches.append("--headless")
    elif sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        switches.append("--headless")
        notes.append("There is no display, so the browser runs without a window.\n")
    if switch(arguments, "--user-data-dir") is None:
        switches.append(f"--user-data-dir={_profile(headless='--headless' in switches)}")
    if sys.platform == "linux" and os.geteuid() == 0 and switch(arguments, "--no-sandbox") is None:
        switches.append("--no-sandbox")
        notes.append("As root, the browser runs without its sandbox. Open only pages that you trust.\n")
    return _relayed([program, *switches, *arguments], notes)


def _profile(*, headless: bool) -> Path:
    """Chrome refuses debugging on its default profile, so NSP keeps its own.

    A browser with a window hands a second URL to the one that is running. A headless one cannot, so each gets
    the first profile that is free.
    """
    import fcntl

    home = Home().path
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    number = 0
    while headless:
        number += 1
        profile = home / f"browser-headless-{number}"
        profile.mkdir(mode=0o700, exist_ok=True)
        claim = os.open(profile, os.O_RDONLY)
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(claim)
        else:
            # The relay that this process turns into keeps the claim.
            os.set_inheritable(claim, True)
            return profile
    return home / "browser"


def _relayed(command: Sequence[str], notes: Sequence[str] = ()) -> Launch:
    # -P: nothing in the user's current folder may be imported.
    argv = [sys.executable, "-P", "-m", "nsp_server.probes.v8.browser.relay", *command]
    return Launch(argv, before_exec=lambda: sys.stderr.writelines(notes))


def _node(command: Sequence[str], node_arguments: Sequence[str]) -> Launch:
    if any(name.endswith("-permission") for name, _ in split(node_arguments)[0]):
        raise NspError(
            Code.INVALID_REQUEST, "Node's permission model forbids the inspector that NSP needs. Start it without."
        )
    quoted = re.sub(r'["\\]', r"\\\g<0>", str(AGENT))
    # Not an argument: the variable also reaches the app that `npm start` or a watcher goes on to run.
    options = f'--require "{quoted}" {os.environ.get("NODE_OPTIONS", "")}'.rstrip()
    return Launch(command, {"NODE_OPTIONS": options, "NSP_AGENT_FOLDER": str(system.private_dir())})


def _is_node_script(program: Path) -> bool:
    try:
        with program.open("rb") as file:
            return _NODE_SCRIPT.match(file.read(256)) is not None
    except OSError:
        return False
