"""HotSpot's attach mechanism on Linux, and the way to the agent's socket."""

import asyncio
import os
import shutil
import socket
import stat
import struct
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from nsp_server import system
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.agent import SocketChannel
from nsp_server.probes.jvm.artifacts import LIBRARY, build_id
from nsp_server.probes.jvm.target import LAUNCH_REMEDY, Target
from nsp_server.system.linux import handles

START_TIMEOUT_S = 10.0
LISTENER_TIMEOUT_S = 10.0
POLL_S = 0.005
RETRY_S = 1.0

_CREDENTIALS = struct.Struct("3i")
# What the library's Agent_OnAttach answers.
NO_JVMTI = "101"
FAILURES = {
    NO_JVMTI: "The JVM is still starting, or is older than Java 11. Try again, or run the app on a newer JVM.",
    "102": "The agent could not start, most likely because of a security manager. Run the app without one.",
    "103": "The agent could not make its socket. Check that the app may write to /tmp.",
}

_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def agent_socket(target: Target, build: str) -> Path:
    return target.locate(system.private_dir() / f"jvm-{target.inner_pid}-{build}.sock")


async def open_channel(target: Target, built: Path) -> SocketChannel:
    """Uses the agent that is there, or loads one."""
    path = agent_socket(target, build_id(built))
    try:
        if (streams := await _connect(target, path)) is None:
            await _wait_until_ready(target)
            async with _alone(target):
                # By now an agent may be listening that was given at launch, or that another daemon loaded.
                if (streams := await _connect(target, path)) is None:
                    await _load(target, built)
                    streams = await _connect(target, path)
    except OSError as error:
        if not system.is_running(target.process):
            raise NspError(Code.PROBE_DETACHED, "The app exited during the attach. Start it again.") from error
        raise _refused(f"The JVM cannot be reached ({error}). {LAUNCH_REMEDY}") from error
    if streams is None:
        raise _refused(f"The agent was loaded, but its socket is out of reach. {LAUNCH_REMEDY}")
    return SocketChannel(*streams)


async def _connect(target: Target, path: Path) -> _Streams | None:
    """None unless this very process is listening: anybody can make a socket in /tmp."""
    try:
        reader, writer = await asyncio.open_unix_connection(path, limit=1 << 20)
    except (FileNotFoundError, ConnectionRefusedError):
        return None
    peer = writer.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    if _CREDENTIALS.unpack(peer)[0] == target.pid:
        return reader, writer
    writer.close()
    return None


async def _wait_until_ready(target: Target) -> None:
    if system.is_stopped(target.pid):
        raise _refused("The JVM is stopped, by a signal or a debugger. Let it continue, then try again.")
    if not await _becomes_true(target, target.has_started, START_TIMEOUT_S):
        raise _refused(target.obstacle() or "The JVM has not finished starting, or is not HotSpot. Try again later.")


@asynccontextmanager
async def _alone(target: Target) -> AsyncIterator[None]:
    """One daemon at a time, since a second SIGQUIT would print a thread dump into the app's output."""
    while (lock := handles.lock_process(target.pid)) is None:
        await asyncio.sleep(POLL_S)
    try:
        yield
    finally:
        os.close(lock)


async def _load(target: Target, built: Path) -> None:
    if obstacle := target.obstacle():
        raise _refused(obstacle)
    library = _visible_copy(target, built) / LIBRARY
    code, said = await _ask_to_load(target, library)
    if code == NO_JVMTI:
        # So answers a JVM in the last moments of its start, which only its counters would have shown.
        await asyncio.sleep(RETRY_S)
        code, said = await _ask_to_load(target, library)
    if code != "0":
        raise _refused(FAILURES.get(code) or f"The JVM would not load the agent ({said[:500]}). {LAUNCH_REMEDY}")


async def _ask_to_load(target: Target, library: Path) -> tuple[str, str]:
    """The library's return code, if it got that far, and the JVM's words."""
    reader, writer = await _connect(target, target.attach_socket) or await _start_listener(target)
    try:
        words = ("1", "load", library, "true", system.private_dir())
        writer.write(b"".join(os.fsencode(word) + b"\0" for word in words))
        answer = (await reader.read()).decode(errors="replace")
    finally:
        writer.close()
    status, _, said = answer.strip().partition("\n")
    return said.removeprefix("return code: ") if status == "0" else "", said or "it gave no reason"


async def _start_listener(target: Target) -> _Streams:
    if not target.takes_attach_signal():
        # With -Xrs the JVM starts its listener unasked, as the last step of its start.
        await _becomes_true(target, target.attach_socket.exists, 0.5)
        if streams := await _connect(target, target.attach_socket):
            return streams
        raise _refused(
            f"It has no attach socket, and the signal that asks for one could end it (-Xrs). {LAUNCH_REMEDY}"
        )
    with suppress(FileNotFoundError):
        # Left by an earlier process with this pid.
        target.attach_socket.unlink()
    with _trigger(target):
        handles.send_signal(target.process, "SIGQUIT")
        await _becomes_true(target, target.attach_socket.exists, LISTENER_TIMEOUT_S)
    if streams := await _connect(target, target.attach_socket):
        return streams
    raise _refused(f"The JVM did not open its attach socket when asked. {LAUNCH_REMEDY}")


@contextmanager
def _trigger(target: Target) -> Iterator[None]:
    """While this file exists, SIGQUIT asks for the socket instead of a thread dump."""
    path = target.locate(f"/tmp/.attach_pid{target.inner_pid}")
    path.unlink(missing_ok=True)
    path.touch(mode=0o600, exist_ok=False)
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


def _visible_copy(target: Target, built: Path) -> Path:
    """The agent's folder, by the JVM's own path. One in a container or with a private /tmp gets a copy."""
    private = system.private_dir()
    inside = target.locate(private)
    inside.mkdir(mode=0o700, exist_ok=True)
    found = inside.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise _refused(f"The app's {private} is not a folder that only you can open. Remove it, then try again.")
    with suppress(OSError):
        if target.locate(built.resolve()).samefile(built):
            return built.resolve()
    if not (inside / built.name).is_dir():
        with tempfile.TemporaryDirectory(dir=inside) as scratch:
            shutil.copytree(built, Path(scratch, built.name)).rename(inside / built.name)
    return private / built.name


async def _becomes_true(target: Target, condition: Callable[[], bool], timeout_s: float) -> bool:
    deadline = asyncio.get_running_loop().time() + timeout_s
    while not condition():
        if not system.is_running(target.process):
            raise ProcessLookupError(target.pid)
        if asyncio.get_running_loop().time() > deadline:
            return False
        await asyncio.sleep(POLL_S)
    return True


def _refused(message: str) -> NspError:
    return NspError(Code.ATTACH_REFUSED, message)
