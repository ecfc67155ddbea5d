"""Loads the agent into a Python 3.14 that is already running."""

import asyncio
import time

import psutil

from nsp_server import system
from nsp_server.model.apps import Process
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.python.launch import AGENT_FOLDER

FIRST_VERSION = (3, 14)
# Long enough to see two turns of a loop that polls once a second.
WATCH_S = 2.5
WAKINGS = 2
START_S = 5.0

_REQUEST = "import sys; sys.remote_exec(int(sys.argv[1]), sys.argv[2])"
_SCRIPT = """
import sys, time
if time.time() < {deadline!r}:
    sys.path.insert(0, {folder!r})
    try:
        __import__("nsp_agent").start()
    finally:
        sys.path.remove({folder!r})
"""
_RELAUNCH = "Start it with `nsp launch -- COMMAND`."


async def load_agent(process: Process) -> None:
    """Python runs a request only when its main thread next runs Python, so none is made of a process that sits idle."""
    if not await _keeps_waking(process.pid):
        raise NspError(
            Code.ATTACH_REFUSED, f"Its main thread is idle, and would not see NSP's request until later. {_RELAUNCH}"
        )
    # Should it fall idle just now, the script does nothing by the time it runs. The file goes when the process has.
    script = system.private_dir() / f"python-{process.pid}.entry"
    script.write_text(_SCRIPT.format(deadline=time.time() + START_S, folder=str(AGENT_FOLDER)), "utf-8")
    if not system.is_running(process):
        raise NspError(Code.PROBE_DETACHED, "The app has exited. Start it again.")
    # Both sides must be the same version, so the app's own interpreter makes the request.
    command = (process.exe, "-I", "-S", "-c", _REQUEST, str(process.pid), str(script))
    helper = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)
    _, complaint = await helper.communicate()
    if helper.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2][:200]
        raise NspError(Code.ATTACH_REFUSED, f"Python refused NSP's request ({cause}). {_RELAUNCH}")


async def _keeps_waking(pid: int) -> bool:
    def progress() -> object:
        process = psutil.Process(pid)
        return process.num_ctx_switches().voluntary, process.threads()[0].user_time

    deadline, seen = time.monotonic() + WATCH_S, set[object]()
    try:
        while len(seen) <= WAKINGS and time.monotonic() < deadline:
            seen.add(progress())
            await asyncio.sleep(0.03)
    except psutil.Error:
        return False
    return len(seen) > WAKINGS
