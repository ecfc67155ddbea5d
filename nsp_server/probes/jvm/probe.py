"""Finds JVMs and attaches to them."""

import asyncio
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from nsp_server import system
from nsp_server.model.apps import Candidate, ProbeStatus, Process, Runtime
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.build import BuildError
from nsp_server.probes.interface import AttachOptions, Connection, Finding, Launch
from nsp_server.probes.jvm import attach, portable
from nsp_server.probes.jvm.artifacts import AGENT, LIBRARY
from nsp_server.probes.jvm.connection import JvmConnection
from nsp_server.probes.jvm.target import Target, is_java

_IS_LINUX = sys.platform == "linux"
_SCRIPT_BYTES = 200_000
_RUNS_JAVA = re.compile(rb"\bjava\b|JAVA_HOME|JAVACMD")


class JvmProbe:
    def __init__(self) -> None:
        # The JVMs that have finished starting, whose flags cannot change.
        self._settled: dict[Process, Candidate] = {}

    async def detect(self, processes: Sequence[Process]) -> list[Candidate]:
        # Programs with a launcher of their own are known by the counters that they publish.
        publishing = {path.name for path in Path("/tmp").glob("hsperfdata_*/*")} if _IS_LINUX else set()
        jvms = [process for process in processes if is_java(process.exe) or str(process.pid) in publishing]
        self._settled = {process: self._settled[process] for process in jvms if process in self._settled}
        if len(self._settled) == len(jvms):
            return list(self._settled.values())
        return await asyncio.to_thread(lambda: [app for process in jvms if (app := self._candidate(process))])

    async def attach(self, app: Candidate, options: AttachOptions) -> Connection:
        options.listener.progress("Loading the JVM agent")
        try:
            built = await asyncio.to_thread(AGENT.ensure)
            target = _target(app.process)
            if isinstance(target, portable.PortableTarget):
                channel = await portable.open_channel(target, built)
            else:
                channel = await attach.open_channel(target, built)
        except BuildError as error:
            raise NspError(Code.ATTACH_REFUSED, str(error)) from error
        finally:
            options.listener.progress("")
        return await JvmConnection(channel, target, options, app.identity).open(options)

    def prepare_launch(self, command: Sequence[str]) -> Launch | None:
        program = shutil.which(command[0])
        if program is None:
            return None
        is_direct = is_java(os.path.realpath(program))
        if not is_direct and not _is_java_script(Path(program)):
            return None
        option = f"-agentpath:{AGENT.ensure() / LIBRARY}={system.private_dir()}"
        if is_direct:
            return Launch([command[0], option, *command[1:]])
        options = f'{os.environ.get("JAVA_TOOL_OPTIONS", "")} "{option}"'
        return Launch(command, {"JAVA_TOOL_OPTIONS": options.strip()})

    def diagnose(self) -> list[Finding]:
        try:
            return [Finding("JVM", f"The agent is built, in {AGENT.ensure()}.")]
        except BuildError as error:
            return [Finding("JVM", "The agent cannot be built.", str(error))]

    async def close(self) -> None:
        self._settled.clear()

    def _candidate(self, process: Process) -> Candidate | None:
        if process in self._settled:
            return self._settled[process]
        target = _target(process)
        if not is_java(process.exe) and not target.counters():
            return None
        has_started = target.has_started()
        has_agent = any(attach.agent_socket(target, "").parent.glob(attach.agent_socket(target, "*").name))
        obstacle = target.obstacle() if has_started and not has_agent else None
        app = Candidate(
            runtime=Runtime.JVM,
            runtime_name="java",
            process=process,
            pid=process.pid,
            name=target.program.name or Path(process.exe).name,
            identity=target.program.main_class or process.exe,
            location=target.location,
            status=ProbeStatus.REFUSED if obstacle else ProbeStatus.AVAILABLE,
            detail=obstacle or "",
        )
        if has_started:
            self._settled[process] = app
        return app


def _target(process: Process) -> Target:
    return Target(process) if _IS_LINUX else portable.PortableTarget(process)


def _is_java_script(path: Path) -> bool:
    """Whether it is a shell script that starts a JVM, as most Java programs are shipped."""
    try:
        with path.open("rb") as file:
            text = file.read(_SCRIPT_BYTES)
    except OSError:
        return False
    is_script = path.suffix.lower() in (".bat", ".cmd") or re.match(rb"#![^\n]*sh\b", text)
    return bool(is_script and _RUNS_JAVA.search(text))
