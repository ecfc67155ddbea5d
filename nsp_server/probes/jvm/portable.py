"""JVMs on Windows and macOS, where only a process's command line and environment can be seen."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from nsp_server import system
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.agent import SocketChannel
from nsp_server.probes.jvm.artifacts import LIBRARY, build_id
from nsp_server.probes.jvm.attach import FAILURES, NO_JVMTI, POLL_S, RETRY_S, START_TIMEOUT_S, agent_socket
from nsp_server.probes.jvm.target import LAUNCH_REMEDY, Target

JCMD_TIMEOUT_S = 60.0


class PortableTarget(Target):
    def locate(self, path: str | Path) -> Path:
        with suppress(psutil.Error):
            return Path(psutil.Process(self.pid).cwd(), path)
        return Path(path)

    def has_started(self) -> bool:
        return True

    def obstacle(self) -> str | None:
        if self.was_launched():
            return None
        if sys.platform != "win32":
            return f"On macOS, NSP cannot load its agent into a JVM that is running. {LAUNCH_REMEDY}"
        if self.jcmd() is None:
            return f"Loading the agent needs a JDK's jcmd, and there is none beside it or on PATH. {LAUNCH_REMEDY}"
        return super().obstacle()

    def was_launched(self) -> bool:
        return any(f"{LIBRARY}=" in option for option in self._options())

    def jcmd(self) -> str | None:
        # With a folder in the name, Windows does not look in the current one.
        folders = (Path(self.process.exe).parent, *filter(Path.is_absolute, map(Path, os.get_exec_path())))
        return next(filter(None, (shutil.which(folder / "jcmd.exe") for folder in folders)), None)

    def _mapped(self, part: str) -> list[str]:
        return []


async def open_channel(target: PortableTarget, built: Path) -> SocketChannel:
    """Uses the agent that is there, or loads one."""
    path = agent_socket(target, build_id(built))
    if target.was_launched():
        while not system.listening(path) and time.time() < target.process.started + START_TIMEOUT_S:
            await asyncio.sleep(POLL_S)
    try:
        if not system.listening(path):
            await _load(target, built / LIBRARY)
        return await SocketChannel.connect(path)
    except (OSError, NspError, subprocess.TimeoutExpired) as error:
        if not system.is_running(target.process):
            raise NspError(Code.PROBE_DETACHED, "The app exited during the attach. Start it again.") from error
        if isinstance(error, NspError):
            raise
        raise NspError(Code.ATTACH_REFUSED, f"The JVM cannot be reached ({error}). {LAUNCH_REMEDY}") from error


async def _load(target: PortableTarget, library: Path) -> None:
    """On Windows a request to a JVM is a thread that is started in it, which jcmd does without a signal."""
    jcmd = target.jcmd() if sys.platform == "win32" else None
    if (obstacle := target.obstacle()) or jcmd is None:
        raise NspError(Code.ATTACH_REFUSED, obstacle or f"The agent did not start in it. {LAUNCH_REMEDY}")
    # jcmd joins its arguments and splits them again.
    command = [jcmd, str(target.pid), "JVMTI.agent_load", f'"{library}"', "none"]
    deadline = target.process.started + START_TIMEOUT_S
    while True:
        if not system.is_running(target.process):
            raise ProcessLookupError(target.pid)
        done = await asyncio.to_thread(
            subprocess.run, command, stdin=subprocess.DEVNULL, capture_output=True, timeout=JCMD_TIMEOUT_S
        )
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        code = said.partition("return code: ")[2].partition("\n")[0].strip()
        if code == "0":
            return
        if code not in ("", NO_JVMTI) or time.time() > deadline:
            cause = FAILURES.get(code) or f"The JVM would not load the agent ({said[:500]}). {LAUNCH_REMEDY}"
            raise NspError(Code.ATTACH_REFUSED, cause)
        await asyncio.sleep(RETRY_S)
