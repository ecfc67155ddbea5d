"""Gets a channel to the bridge in a process, loading the bridge first if it is not there."""

import asyncio
import re
import sys
import time
from pathlib import Path

from nsp_server import system
from nsp_server.model.apps import Candidate
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.agent import Channel, SocketChannel
from nsp_server.probes.build import BuildError
from nsp_server.probes.clr import artifacts, process
from nsp_server.probes.clr.diagnostics import CommandError, Diagnostics, RuntimeInfo, connect
from nsp_server.probes.interface import Listener

# How long a runtime may take to open its socket, and how long to answer on it.
STARTUP_S = 5.0
ANSWER_S = 15.0
_POLL_S = 0.02

_UNKNOWN_COMMAND = 0x80131385
_ALREADY_LOADED = 0x80131375
_SLOTS_TAKEN = 0x8013136A


class _ObstacleError(Exception):
    pass


async def reach_bridge(app: Candidate, listener: Listener) -> Channel:
    try:
        return await _reach(app, listener)
    except (_ObstacleError, BuildError) as error:
        cause = str(error)
    except TimeoutError:
        cause = "Its runtime has not finished starting, or is not answering. Try again once the app is running."
    except (OSError, EOFError) as error:
        cause = f"Its diagnostics socket failed ({error}). {process.LAUNCH}."
    if not system.is_running(app.process):
        raise NspError(Code.PROBE_DETACHED, f"{app.name} exited while NSP was attaching. Start it again.")
    raise NspError(Code.ATTACH_REFUSED, f"NSP cannot attach to {app.name} (pid {app.pid}). {cause}")


async def _reach(app: Candidate, listener: Listener) -> Channel:
    pid, address = app.pid, process.bridge_socket(app.pid)
    entry = process.entry_of(app.process)
    while (obstacle := process.obstacle(app.process, entry)) in process.MAY_PASS and is_starting(app):
        await asyncio.sleep(_POLL_S)
    if obstacle:
        raise _ObstacleError(obstacle)
    if connection := await _connect(address, pid):
        return connection
    if app.runtime_name == "mono":
        raise _ObstacleError(process.NOT_LAUNCHED)
    if (path := process.diagnostics_socket(pid)) is None:
        raise _ObstacleError(process.NO_SOCKET)
    diagnostics = Diagnostics(path, pid)
    async with asyncio.timeout(ANSWER_S):
        major = _major(await _started(diagnostics))
    listener.progress("Preparing the .NET bridge")
    try:
        profiler, bridge = await asyncio.to_thread(build, major, Path(app.process.exe))
    finally:
        listener.progress("")
    async with asyncio.timeout(ANSWER_S):
        await _load(diagnostics, profiler, bridge)
    if connection := await _connect(address, pid):
        return connection
    raise _ObstacleError(
        "The bridge did not start in it. A trimmed app cannot load it, and a sandbox may keep it from "
        f"{address.parent}. Publish the app untrimmed, or run it outside the sandbox."
    )


async def _connect(address: Path, pid: int) -> Channel | None:
    if sys.platform == "win32":
        return await SocketChannel.connect(address) if system.listening(address) else None
    from nsp_server.probes.clr.channel import MappedChannel  # It needs Linux.

    connected = connect(address, pid)
    return await MappedChannel.over(connected) if connected else None


def is_starting(app: Candidate) -> bool:
    return time.time() - app.process.started < STARTUP_S


def build(major: int, executable: Path) -> tuple[Path, Path]:
    """The profiler and the bridge. An SDK that lies beside the app's own `dotnet` will do."""
    return artifacts.PROFILER.ensure() / artifacts.PROFILER_FILE, artifacts.bridge_for(major, [executable.parent])


async def _started(diagnostics: Diagnostics) -> RuntimeInfo:
    try:
        while not (info := await diagnostics.describe()).entry_assembly:
            await asyncio.sleep(_POLL_S)
    except CommandError as error:
        too_old = error.result == _UNKNOWN_COMMAND
        raise _ObstacleError(process.too_old("5 or older") if too_old else f"Its runtime answered {error}.") from error
    return info


def _major(info: RuntimeInfo) -> int:
    found = re.match(r"\d{1,2}\b", info.version)
    if found is None or int(found[0]) < artifacts.OLDEST_RUNTIME:
        raise _ObstacleError(process.too_old(found[0] if found else "of an unknown version"))
    return int(found[0])


async def _load(diagnostics: Diagnostics, profiler: Path, bridge: Path) -> None:
    try:
        await diagnostics.attach_profiler(profiler)
    except CommandError as error:
        if error.result == _SLOTS_TAKEN:
            raise _ObstacleError("Each of its profiler slots is taken. Restart it with one profiler fewer.") from error
        if error.result != _ALREADY_LOADED:
            raise _ObstacleError(f"Its runtime could not load {profiler} ({error}). {process.LAUNCH}.") from error
    try:
        await diagnostics.apply_startup_hook(bridge)
    except CommandError as error:
        raise _ObstacleError(f"Its runtime could not load {bridge} ({error}). {process.LAUNCH}.") from error
