"""One Node process: what it is, and the way in."""

import asyncio
import os
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from nsp_server import system
from nsp_server.model.apps import Candidate, ProbeStatus, Process, Runtime
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.v8 import endpoints
from nsp_server.probes.v8.devtools import Client, ClosedError, DevToolsError
from nsp_server.probes.v8.host import Host, WorkerFound
from nsp_server.probes.v8.node import wake, workers
from nsp_server.probes.v8.node.command import Command, resolve
from nsp_server.probes.v8.node.inspector import AGENT, inspector_port, start_agent
from nsp_server.tasks import Tasks

PACKAGE_MANAGERS = ("npm", "npx", "yarn", "pnpm", "pnpx", "corepack")

_STARTUP_S = 5.0
_RISK = (
    "for a moment. If the app is blocked just then, it opens later and stays open"
    if sys.platform == "win32"
    else "for a moment with SIGUSR1, which runs the app's own handler instead if it has one"
)
_CONSENT = (
    f"Node was started without an inspector. `nsp attach {{pid}} --signal` opens one {_RISK}. "
    "Or restart it with `nsp launch -- COMMAND`."
)
# Names of files and folders that say nothing about the app.
_GENERIC = frozenset({"index", "main", "app", "server", "cli", "start", "run", "bin", "src", "dist", "lib", "build"})


class NodeHost(Host):
    def __init__(self, client: Client, pid: int) -> None:
        super().__init__(client.root, pid)
        self._client = client

    async def follow_workers(self, found: WorkerFound) -> None:
        with suppress(DevToolsError, ClosedError):
            await workers.follow(
                self.session, self.pid, lambda url, connect: found(url, partial(self._worker, connect))
            )

    async def _worker(self, connect: Callable[[], Awaitable[Client]]) -> Host:
        return NodeHost(await connect(), self.pid)

    async def release(self) -> None:
        await self._client.close()


class NodeProcess:
    def __init__(self, process: Process) -> None:
        """Raises `psutil.Error` if the process is gone. What it is, is settled here, as apps retitle themselves."""
        self._socket = endpoints.socket_path("node", process.pid)
        self._command = command = Command.of(process)
        self._has_agent = False
        self._tasks = Tasks()
        script = self._announced_script(process.pid) or command.script
        self._name = _name_of(script) if script else command.title or "node"
        self._identity = script.as_posix() if script else f"{self._name} in {command.folder}"

    def candidate(self, process: Process) -> Candidate:
        status, detail = ProbeStatus.AVAILABLE, ""
        if not (self._has_way_in(process.pid) or self._is_starting(process)):
            if obstacle := wake.lasting_obstacle(process, self._command):
                status, detail = ProbeStatus.REFUSED, f"{obstacle}. {wake.REMEDY}"
            else:
                status, detail = ProbeStatus.NEEDS_CONSENT, _CONSENT.format(pid=process.pid)
        return Candidate(
            runtime=Runtime.V8,
            runtime_name="node",
            process=process,
            pid=process.pid,
            name=self._name,
            identity=self._identity,
            status=status,
            detail=detail,
            listed=self._name.split()[0].removesuffix("-cli") not in (*PACKAGE_MANAGERS, "electron"),
        )

    async def open(self, process: Process, *, signal: bool, signalling: asyncio.Lock) -> NodeHost:
        while self._is_starting(process) and not self._has_way_in(process.pid):
            await asyncio.sleep(0.02)
        with suppress(OSError):
            return NodeHost(await Client.connect(self._socket), process.pid)
        if not await self._start_through_open_inspector(process.pid):
            if not signal:
                detail = self.candidate(process).detail or _CONSENT.format(pid=process.pid)
                raise NspError(Code.ATTACH_REFUSED, detail)
            # Once the signal is sent, a caller that gives up must not leave the inspector open.
            await asyncio.shield(self._tasks.start(self._start_by_signal(process, signalling)))
        try:
            return NodeHost(await Client.connect(self._socket), process.pid)
        except OSError as error:
            raise NspError(Code.ATTACH_REFUSED, f"NSP's agent did not start ({error}). {wake.REMEDY}") from error

    async def close(self) -> None:
        await self._tasks.wait(wake.OPEN_TIMEOUT_S)

    async def _start_through_open_inspector(self, pid: int) -> bool:
        if port := await asyncio.to_thread(inspector_port, pid, self._command):
            # A worker's server can look like an inspector from outside.
            with suppress(OSError):
                await start_agent(port, self._socket, close_inspector=False)
                return True
        return False

    async def _start_by_signal(self, process: Process, signalling: asyncio.Lock) -> None:
        # Processes compete for the default port, so they take turns.
        async with signalling:
            port = await wake.open_inspector(process, self._command)
            try:
                await start_agent(port, self._socket, close_inspector=True)
            except OSError as error:
                raise NspError(
                    Code.ATTACH_REFUSED, f"Port {port.number} is open, and {error}. {wake.REMEDY}"
                ) from error

    def _has_way_in(self, pid: int) -> bool:
        return self._runs_agent(pid) or inspector_port(pid, self._command) is not None

    def _is_starting(self, process: Process) -> bool:
        """Whether it is so young that the agent or inspector that it was told to start may be yet to come."""
        is_promised = self._command.has("--inspect") or ("--require", str(AGENT)) in self._command.options
        return is_promised and time.time() - process.started < _STARTUP_S

    def _runs_agent(self, pid: int) -> bool:
        """The file alone proves nothing: a process that was killed may have had the same pid."""
        if not system.listening(self._socket):
            return False
        if sys.platform == "win32":
            # A pipe ends with its process.
            return True
        with suppress(psutil.Error):
            self._has_agent = self._has_agent or any(
                str(connection.laddr) == str(self._socket) for connection in psutil.Process(pid).net_connections("unix")
            )
        return self._has_agent

    def _announced_script(self, pid: int) -> Path | None:
        """A launched app's agent notes the script before the app can retitle itself."""
        try:
            return (
                resolve(os.fsdecode(self._socket.with_suffix(".entry").readlink()), "/")
                if self._runs_agent(pid)
                else None
            )
        except OSError:
            return None


def _name_of(script: Path) -> str:
    names = (script.stem, *(folder.name for folder in script.parents))
    return next((name for name in names if name.strip() and name not in _GENERIC), script.stem or "node")
