"""Opens a Node process's inspector, by SIGUSR1 or as Windows does, after every check that can be made from outside."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from nsp_server import system
from nsp_server.model.apps import Process
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8.endpoints import Port
from nsp_server.probes.v8.node import loops
from nsp_server.probes.v8.node.command import Command
from nsp_server.probes.v8.node.inspector import inspector_port
from nsp_server.system.linux import handles, proc

REMEDY = "Restart it with `nsp launch -- COMMAND`, which needs no signal."
IDLE_TIMEOUT_S = 3.0
OPEN_TIMEOUT_S = 10.0

_POLL_S = 0.005
_LOOPBACK = ("127.0.0.1", "localhost", "::1")

_T = TypeVar("_T")


def lasting_obstacle(process: Process, command: Command) -> str | None:
    """Why this process can never be signalled safely, if its options or its place say so."""
    if sys.platform == "darwin":
        return "macOS does not show whether a signal is safe to send"
    if command.has("--disable-sigusr1", "--permission", "--experimental-permission"):
        return "The process was started with its inspector disabled"
    if any(value == "SIGUSR1" for _, value in command.options):
        return "The process uses SIGUSR1 for something else"
    if any(name == "--inspect-publish-uid" and "http" not in value for name, value in command.options):
        return "The process would hide its inspector's address, so NSP could not close it again"
    if (host := command.inspector_address[0]) not in _LOOPBACK:
        return f"The inspector would open on {host}, where other machines could reach it"
    if sys.platform == "linux" and not _shares_our_view(process.pid):
        return "The process has its own network or /tmp, as in a container, so NSP could not reach it"
    return None


async def open_inspector(process: Process, command: Command) -> Port:
    """Raises `attach_refused`. The caller must close the inspector again."""
    try:
        await asyncio.to_thread(_signal, process, command)
    except ProcessLookupError:
        raise NspError(Code.PROBE_DETACHED, "The app has exited. Start it again.") from None
    port = await asyncio.to_thread(_poll, lambda: inspector_port(process.pid, command, was_asked=True), OPEN_TIMEOUT_S)
    if port is None and sys.platform == "win32":
        raise _refusal("No inspector opened, so the app is blocked. One will when it goes on, and stay open")
    if port is None:
        raise _refusal("SIGUSR1 was sent and no inspector opened, so the app has a handler of its own")
    return port


def _signal(process: Process, command: Command) -> None:
    if obstacle := lasting_obstacle(process, command):
        raise _refusal(obstacle)
    if not _is_free(*command.inspector_address):
        raise _refusal(f"Port {command.inspector_address[1]}, where the inspector would open, is taken")
    if sys.platform == "win32":
        _ask_on_windows(process)
        return
    # These two come last, and the signal straight after, to leave the process the least time to move on.
    is_idle = _poll(lambda: loops.is_idle(process.pid), IDLE_TIMEOUT_S)
    if not system.is_running(process):
        raise ProcessLookupError(process.pid)
    if not handles.catches(process.pid, "SIGUSR1"):
        raise _refusal("The process does not handle SIGUSR1, so the signal would kill it")
    if not is_idle:
        raise _refusal("The process is stopped, busy or blocked in a synchronous call, which a signal could break")
    handles.send_signal(process, "SIGUSR1")


def _ask_on_windows(process: Process) -> None:
    """Node publishes a function for this, which another Node calls on a new thread. Without one, nothing happens."""
    if not system.is_running(process):
        raise ProcessLookupError(process.pid)
    command = [process.exe, "-e", f"process._debugProcess({process.pid})"]
    if subprocess.run(command, env=os.environ | {"NODE_OPTIONS": ""}, input=b"", capture_output=True).returncode:
        raise _refusal("The process offers no way to open its inspector")


def _shares_our_view(pid: int) -> bool:
    return proc.shares_network(pid) and proc.shares_folder(pid, system.private_dir())


def _is_free(host: str, port: int) -> bool:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            # On Windows the option would let it share a port that is taken.
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
            trial.bind((host, port))
    except (OSError, OverflowError):
        return False
    return True


def _poll(look: Callable[[], _T], timeout: float) -> _T:
    deadline = time.monotonic() + timeout
    while not (seen := look()) and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    return seen


def _refusal(cause: str) -> NspError:
    return NspError(Code.ATTACH_REFUSED, f"{cause}. {REMEDY}")
