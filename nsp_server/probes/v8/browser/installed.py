"""The browsers on this machine, and where each may keep a profile."""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from nsp_server.probes.v8.scripts import text_of

GET_A_BROWSER = "Install Chromium, Chrome, Edge or Brave, or set NSP_BROWSER to the path of one."

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "brave-browser",
    "brave",
    "/snap/bin/chromium",
    "/snap/bin/brave",
)
# Each is in /Applications or ~/Applications, as NAME.app/Contents/MacOS/NAME.
_MACOS_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
# Under a folder of programs, each has Application/PROGRAM; under LOCALAPPDATA, its default profile is User Data.
_WINDOWS_APPS = {
    "Google/Chrome": "chrome.exe",
    "Chromium": "chrome.exe",
    "Microsoft/Edge": "msedge.exe",
    "BraveSoftware/Brave-Browser": "brave.exe",
}
_FLATPAKS = (
    "org.chromium.Chromium",
    "com.google.Chrome",
    "com.microsoft.Edge",
    "com.brave.Browser",
    "io.github.ungoogled_software.ungoogled_chromium",
)
_NAMES = frozenset(Path(name).name for name in (*_PROGRAMS, *_FLATPAKS, *_MACOS_APPS, *_WINDOWS_APPS.values()))
# Ubuntu's `chromium-browser` is a script that runs the snap.
_RUNS_SNAP = re.compile(r"\bexec +/snap/bin/([a-z0-9_-]+)")
_RUNS_FLATPAK = re.compile(r"\bflatpak +run +(?:-\S+ +)*'?([A-Za-z_][\w-]*(?:\.[\w-]+){2,})")


def find_browser() -> str | None:
    """The path of the browser that NSP_BROWSER names, or else of the first one installed."""
    names = [chosen] if (chosen := os.environ.get("NSP_BROWSER")) else _usual_places()
    # Flatpak puts a script for each app in these, which are seldom on PATH.
    exported = (root / "flatpak/exports/bin" for root in (user_data_path(), Path("/var/lib")))
    path = os.pathsep.join([*os.get_exec_path(), *map(str, exported)])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def _usual_places() -> list[str]:
    if sys.platform == "win32":
        roots = list(filter(None, map(os.environ.get, ("ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"))))
        return [str(Path(root, app, "Application", name)) for app, name in _WINDOWS_APPS.items() for root in roots]
    if sys.platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        return [f"{folder}/{app}.app/Contents/MacOS/{app}" for app in _MACOS_APPS for folder in folders] + ["chromium"]
    return [*_PROGRAMS, *_FLATPAKS]


def default_profiles() -> list[Path]:
    """For Windows, which does not reliably show a process's open files."""
    local = os.environ.get("LOCALAPPDATA")
    return [Path(local, app, "User Data") for app in _WINDOWS_APPS] if local else []


def browser_words(command: Sequence[str]) -> int:
    """How many of the command's first words name a browser: `chromium`, or `flatpak run com.google.Chrome`."""
    name = Path(command[0]).name
    if name in ("flatpak", "snap") and "run" in command:
        return next((index + 1 for index, word in enumerate(command) if word in _NAMES), 0)
    return int(name in _NAMES)


def profiles_folder(browser: Sequence[str], home: Path) -> Path:
    """`home`, unless the browser's sandbox shuts it out. The folder that stands in for it links back to it."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (allowed := _sandbox_folder(browser)) is None:
        return home
    home = home.resolve()
    for link in (each / "home" for each in allowed.glob("nsp-*")):
        # The profile of a temporary home goes when that home has gone.
        with suppress(OSError):
            if not link.exists() and link.readlink().is_relative_to(Path(tempfile.gettempdir()).resolve()):
                shutil.rmtree(link.parent)
    folder = allowed / f"nsp-{hashlib.sha256(bytes(home)).hexdigest()[:8]}"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / "home").symlink_to(home)
    return folder


def _sandbox_folder(browser: Sequence[str]) -> Path | None:
    """Where a snap or a Flatpak can always write. Neither sees the hidden folders of the user's home, or /tmp."""
    program = Path(browser[0])
    if program.resolve().name == "snap":
        return Path.home() / "snap" / Path(browser[-1]).name / "common"
    text = " ".join(browser) if program.name == "flatpak" else text_of(program)
    if snap := _RUNS_SNAP.search(text):
        return Path.home() / "snap" / snap[1] / "common"
    if flatpak := _RUNS_FLATPAK.search(text):
        return Path.home() / ".var/app" / flatpak[1] / "data"
    return None
