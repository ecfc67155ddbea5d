"""Finds .NET programs and attaches to them."""

import asyncio
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from nsp_server.model.apps import Candidate, ProbeStatus, Process, Runtime
from nsp_server.probes.build import BuildError
from nsp_server.probes.clr import artifacts, launch, process, programs
from nsp_server.probes.clr.attach import STARTUP_S, is_starting, reach_bridge
from nsp_server.probes.clr.connection import ClrConnection, check_signatures
from nsp_server.probes.clr.mono import programs as mono
from nsp_server.probes.interface import AttachOptions, Connection, Finding, Launch

# How long a process is believed to have no runtime. A host may load one at any time.
RECHECK_S = 60.0

_IS_SUPPORTED = sys.platform in ("linux", "win32")


class ClrProbe:
    def __init__(self) -> None:
        self._apps: dict[Process, Candidate] = {}
        self._others: dict[Process, float] = {}

    async def detect(self, processes: Sequence[Process]) -> list[Candidate]:
        return await asyncio.to_thread(self._detect, processes) if _IS_SUPPORTED else []

    def _detect(self, processes: Sequence[Process]) -> list[Candidate]:
        apps, others, now = {}, {}, time.time()
        for each in processes:
            if self._others.get(each, 0) > now:
                others[each] = self._others[each]
            elif each not in self._apps and not (mono.is_runtime(Path(each.exe)) or process.runs_clr(each)):
                others[each] = now + (0 if now - each.started < STARTUP_S else RECHECK_S)
            elif app := self._describe(each):
                apps[each] = app
        self._apps, self._others = apps, others
        return list(apps.values())

    def _describe(self, found: Process) -> Candidate | None:
        known = self._apps.get(found)
        if known and known.status == ProbeStatus.AVAILABLE and not is_starting(known):
            return known
        try:
            entry = process.entry_of(found)
            obstacle = process.obstacle(found, entry)
        except OSError:
            return known
        app = known or Candidate(
            runtime=Runtime.CLR,
            runtime_name="mono" if mono.is_runtime(Path(found.exe)) else "dotnet",
            process=found,
            pid=found.pid,
            name=programs.name_of(entry),
            identity=(entry.parent / programs.name_of(entry)).as_posix(),
        )
        if obstacle is None or (obstacle in process.MAY_PASS and is_starting(app)):
            return structs.replace(app, status=ProbeStatus.AVAILABLE, detail="")
        return structs.replace(app, status=ProbeStatus.REFUSED, detail=obstacle)

    async def attach(self, app: Candidate, options: AttachOptions) -> Connection:
        check_signatures(options)
        channel = await reach_bridge(app, options.listener)
        return await ClrConnection(channel, app, options).open(options)

    def prepare_launch(self, command: Sequence[str]) -> Launch | None:
        return launch.prepare(command) if _IS_SUPPORTED else None

    def diagnose(self) -> list[Finding]:
        if not _IS_SUPPORTED:
            return [Finding(".NET probe", "It needs Linux or Windows.", "Run the app and the daemon there.")]
        try:
            artifacts.PROFILER.ensure()
            bridge = artifacts.bridge_for(artifacts.NEWEST_SDK)
        except BuildError as error:
            return [Finding(".NET probe", "Its bridge is not built.", str(error))]
        return [Finding(".NET probe", f"Its bridge is built, in {bridge.parent}.")]

    async def close(self) -> None:
        pass
