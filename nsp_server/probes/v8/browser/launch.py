"""How `nsp launch` starts a browser or an Electron app on a debugging pipe."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from nsp_client.home import Home
from nsp_server import system
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Launch
from nsp_server.probes.v8.browser.installed import profiles_folder
from nsp_server.probes.v8.browser.processes import switch

# -P: nothing in the user's current folder may be imported.
_RELAY = (sys.executable, "-P", "-m", "nsp_server.probes.v8.browser.relay")
# An app's output is its own, where a browser's is noise.
ELECTRON_RELAY = (*_RELAY, "--show-output")

_REMOTE_URL = re.compile(r"https?://(?!(localhost|[^/]*\.localhost|127\.[\d.]+|\[::1\])([:/]|$))", re.IGNORECASE)
_WEBDRIVER = (
    "Pages can tell that this browser is automated (navigator.webdriver), and some sign-in pages refuse that. If one "
    "does, open the app in your own Chrome and switch on chrome://inspect/#remote-debugging: NSP finds it there.\n"
)


def electron(program: str, arguments: Sequence[str]) -> Launch:
    return Launch([*ELECTRON_RELAY, program, *arguments, "--remote-debugging-pipe"])


def browser(program: Sequence[str], arguments: Sequence[str]) -> Launch:
    flags = os.environ.get("NSP_BROWSER_FLAGS", "")
    try:
        # In a Windows path, a backslash is no escape.
        arguments = [*shlex.split(flags.replace("\\", "/") if sys.platform == "win32" else flags), *arguments]
    except ValueError as error:
        raise NspError(
            Code.INVALID_REQUEST, f"NSP_BROWSER_FLAGS is at fault: {error}. Quote it as in a shell."
        ) from error
    switches = ["--remote-debugging-pipe", "--no-first-run", "--no-default-browser-check"]
    notes = [_WEBDRIVER] if any(map(_REMOTE_URL.match, arguments)) else []
    if switch(arguments, "--enable-features") is None:
        switches.append("--enable-features=WebMCP")
    if os.environ.get("NSP_HEADLESS", "") not in ("", "0") or switch(arguments, "--headless") is not None:
        switches.append("--headless")
    elif sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        switches.append("--headless")
        notes.append("There is no display, so the browser runs without a window.\n")
    if "--headless" in switches and switch(arguments, "--window-size") is None:
        # At the browser's own 800 by 600, many apps fold their menus away.
        switches.append("--window-size=1440,900")
    if switch(arguments, "--user-data-dir") is None:
        profile = _profile(profiles_folder(program, Home().path), headless="--headless" in switches)
        switches.append(f"--user-data-dir={profile}")
    if sys.platform == "linux" and os.geteuid() == 0 and switch(arguments, "--no-sandbox") is None:
        switches.append("--no-sandbox")
        notes.append("As root, the browser runs without its sandbox. Open only pages that you trust.\n")
    return Launch([*_RELAY, *program, *switches, *arguments], before_exec=lambda: sys.stderr.writelines(notes))


def _profile(folder: Path, *, headless: bool) -> Path:
    """Chrome refuses debugging on its default profile, so NSP keeps its own.

    A browser with a window hands a second URL to the one that is running. A headless one cannot, so each gets
    the first profile that is free.
    """
    number = 0
    while headless:
        number += 1
        profile = folder / f"browser-headless-{number}"
        profile.mkdir(mode=0o700, exist_ok=True)
        if system.claim(profile):
            return profile
    return folder / "browser"
