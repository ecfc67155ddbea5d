"""Starts `nsp` commands, and ends them with all that they started."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from nsp_client.state import AppSummary

# -P keeps the working folder, which may be anybody's, off the import path.
NSP = (sys.executable, "-P", "-m", "nsp_server")
EXIT_GRACE_S = 10.0
POLL_S = 0.02
LOG_TAIL_BYTES = 4000


def environment(home: Path, extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours, without whatever points at another daemon."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("NSP_TARGET", "NSP_API_KEY")}
    return inherited | {"NSP_HOME": str(home)} | dict(extra or {})


def wait_until(condition: Callable[[], object], timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_S)
    return True


class Child:
    """A running `nsp` command, whose output goes to `log` unless `options`, which are Popen's, send it elsewhere."""

    def __init__(self, arguments: Sequence[str], env: Mapping[str, str], log: Path, **options: Any) -> None:
        self._log = log
        with log.open("ab") as output:
            # An open input keeps alive the programs that exit at its end.
            wiring: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output} | options
            self.process: subprocess.Popen[Any] = subprocess.Popen([*NSP, *arguments], env=env, **wiring)
        self._seen = {psutil.Process(self.process.pid)}

    @property
    def output(self) -> str:
        """The end of the log."""
        with self._log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - LOG_TAIL_BYTES))
            return file.read().decode(errors="replace").strip()

    def family(self) -> set[psutil.Process]:
        """The living among the process and its descendants, those whose parent has since exited included."""
        self.process.poll()
        self._seen = set(filter(_is_alive, self._seen))
        covered: set[psutil.Process] = set()
        for member in sorted(self._seen, key=psutil.Process.create_time):
            if member not in covered:
                with suppress(psutil.Error):
                    covered.update(member.children(recursive=True))
        self._seen |= covered
        return set(self._seen)

    def apps_among(self, apps: Sequence[AppSummary]) -> list[AppSummary]:
        """Those that it started. A native program counts only alone, as it may be a shell that starts the real one."""
        family = {member.pid: member for member in self.family()}
        ours = [app for app in apps if app.pid in family]
        if sys.platform == "win32":
            # There `nsp launch` stays, as the program's parent.
            is_nsp = any(_is_nsp(member, ".probes.v8.browser.relay") for member in family.values())
        else:
            is_nsp = self.process.pid in family and _is_nsp(family[self.process.pid])
        if is_nsp:
            # It has yet to become the program, or else it holds a browser, whose first tab begins blank.
            return [app for app in ours if app.window_id and app.current_url not in (None, "", "about:blank")]
        return [app for app in ours if app.runtime != "native"] or ours

    def stop(self, *, by_input: bool = False) -> None:
        """The process is asked first, so that it can end its own children in good order.

        Windows cannot ask a process to end, but for one that does so `by_input`, when that is closed.
        """
        family = self.family()
        if by_input and sys.platform == "win32" and self.process.stdin:
            self.process.stdin.close()
        else:
            self.process.terminate()
        wait_until(lambda: self.process.poll() is not None, EXIT_GRACE_S)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        self.process.wait()
        wait_until(lambda: not any(map(_is_alive, family)), EXIT_GRACE_S)
        for pipe in filter(None, (self.process.stdin, self.process.stdout, self.process.stderr)):
            with suppress(OSError):
                pipe.close()


def _is_nsp(process: psutil.Process, module: str = "") -> bool:
    try:
        return " ".join(process.cmdline()[1:]).startswith(" ".join(NSP[1:]) + module)
    except psutil.Error:
        return False


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
