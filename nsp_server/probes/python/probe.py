"""Finds Python programs and attaches to them."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil
from msgspec import Struct, structs

from nsp_server import system
from nsp_server.model import keys
from nsp_server.model.apps import Candidate, ProbeStatus, Process, Runtime
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.agent import AgentConnection, SocketChannel
from nsp_server.probes.interface import AttachOptions, Connection, Finding, Launch
from nsp_server.probes.python import launch, running
from nsp_server.probes.python.programs import Program, is_interpreter, is_launcher, program_of, version_of

OLDEST_VERSION = (3, 11)
# Flask's and Django's reloaders set these in the child that really serves.
_SERVING_CHILD = ("WERKZEUG_RUN_MAIN", "RUN_MAIN")
_NO_AGENT = "This Python cannot take in an agent while it runs. Start it with `nsp launch -- COMMAND`."


class _Settings(Struct, forbid_unknown_fields=True):
    """A signature's `[probe]` table."""

    packages: tuple[str, ...] = ()


class _Facts(Struct):
    """What does not change while a process lives."""

    program: Program
    parent: int
    was_launched: bool
    is_serving_child: bool


class PythonConnection(AgentConnection):
    async def _introduce(self, options: AttachOptions) -> None:
        for signature in options.signatures:
            try:
                msgspec.convert(signature.probe, _Settings)
            except msgspec.ValidationError as error:
                raise NspError(Code.INVALID_REQUEST, f"{signature.path}: in [probe], {error}. Correct it.") from error
        await self._ask("greet", reserved_roots=sorted(keys.RESERVED_ROOTS))


class PythonProbe:
    def __init__(self) -> None:
        self._facts: dict[tuple[int, float], _Facts] = {}

    async def detect(self, processes: Sequence[Process]) -> list[Candidate]:
        pythons = [process for process in processes if is_interpreter(process.exe) and not is_launcher(process.exe)]
        return await asyncio.to_thread(self._detect, pythons) if pythons else []

    async def attach(self, app: Candidate, options: AttachOptions) -> Connection:
        if app.status == ProbeStatus.REFUSED:
            raise NspError(Code.ATTACH_REFUSED, app.detail)
        facts = self._facts.get((app.pid, app.process.started))
        if not (facts and facts.was_launched) and not system.listening(_socket(app.pid)):
            await running.load_agent(app.process)
        channel = await _reach(app.process)
        return await PythonConnection(channel, options.listener, pid=app.pid, tier="python_agent", reserved={}).open(
            options
        )

    def prepare_launch(self, command: Sequence[str]) -> Launch | None:
        return launch.prepare(command)

    def diagnose(self) -> list[Finding]:
        return [Finding("Python probe", "It needs nothing more, for CPython 3.11 and later.")]

    async def close(self) -> None:
        self._facts = {}

    def _detect(self, processes: Sequence[Process]) -> list[Candidate]:
        known, self._facts = self._facts, {}
        for process in processes:
            with suppress(psutil.Error, OSError):
                life = (process.pid, process.started)
                self._facts[life] = known.get(life) or _facts_of(process)
        by_pid = {pid: facts for (pid, _), facts in self._facts.items()}
        return [_candidate(process, by_pid) for process in processes if process.pid in by_pid]


def _facts_of(process: Process) -> _Facts:
    found = psutil.Process(process.pid)
    environment = found.environ()
    return _Facts(
        program_of(process.argv, Path(found.cwd())),
        found.ppid(),
        str(launch.AGENT_FOLDER) in environment.get("PYTHONPATH", ""),
        any(environment.get(name) == "true" for name in _SERVING_CHILD),
    )


def _supervisor_of(facts: _Facts, by_pid: dict[int, _Facts]) -> _Facts | None:
    """The process that this one serves for. A worker's own children are its helpers."""
    if (parent := by_pid.get(facts.parent)) is None or parent.is_serving_child or _supervisor_of(parent, by_pid):
        return None
    is_copy = facts.program == parent.program or facts.program.is_spawned
    return parent if facts.is_serving_child or (is_copy and parent.program.has_workers) else None


def _candidate(process: Process, by_pid: dict[int, _Facts]) -> Candidate:
    facts = by_pid[process.pid]
    supervisor, parent = _supervisor_of(facts, by_pid), by_pid.get(facts.parent)
    program = (supervisor or facts).program
    is_copy = parent is not None and (program == parent.program or any("multiprocessing" in w for w in process.argv))
    is_helper = is_copy and not supervisor
    app = Candidate(
        runtime=Runtime.PYTHON,
        runtime_name="python",
        process=process,
        pid=process.pid,
        name=program.name,
        identity=f"{program.identity} (helper)" if is_helper else program.identity,
        listed=not is_helper,
    )
    version = version_of(process.exe)
    # A reloader has imported the app too, and its copy of the data is dead.
    if workers := [pid for pid, child in by_pid.items() if _supervisor_of(child, by_pid) is facts]:
        detail = f"It only supervises. The app's data is in its worker, process {workers[-1]}; attach to that."
        app = structs.replace(app, identity=f"{program.identity} (supervisor)", listed=False)
    elif version and version < OLDEST_VERSION:
        detail = f"It runs on Python {version[0]}.{version[1]}. NSP needs 3.11 or later."
    elif facts.was_launched or system.listening(_socket(process.pid)) or (version and version >= running.FIRST_VERSION):
        return app
    else:
        detail = _NO_AGENT
    return structs.replace(app, status=ProbeStatus.REFUSED, detail=detail)


def _socket(pid: int) -> Path:
    return system.private_dir() / f"python-{pid}.sock"


async def _reach(process: Process) -> SocketChannel:
    """The agent may be starting still."""
    deadline = time.monotonic() + running.START_S
    while system.is_running(process):
        with suppress(OSError):
            return await SocketChannel.connect(_socket(process.pid))
        if time.monotonic() > deadline:
            raise NspError(
                Code.ATTACH_REFUSED, "NSP's agent did not start in it. Start it with `nsp launch -- COMMAND`."
            )
        await asyncio.sleep(0.02)
    raise NspError(Code.PROBE_DETACHED, "The app has exited. Start it again.")
