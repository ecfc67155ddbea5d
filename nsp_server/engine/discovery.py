"""Finds apps, passively, among the processes that the daemon may look at."""

import asyncio
import logging
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from nsp_server import system
from nsp_server.model.apps import Candidate, Process
from nsp_server.model.errors import SetupError
from nsp_server.probes.interface import Probe

DETECT_TIMEOUT_S = 10.0

_FOREIGN = "belongs to another user. Run the daemon as that user."

_log = logging.getLogger(__name__)


def _is_nsp(process: Process) -> bool:
    """The daemon, its workers and its commands are no apps, and their memory holds keys."""
    program = Path(process.exe).name
    return program.lower().startswith(("python", "nsp.exe")) and any(
        word.startswith("nsp_server") or Path(word).name in ("nsp", "nsp.exe") for word in process.argv[:4]
    )


class ProcessTable:
    """The user's own processes; with `only`, just those given and their descendants."""

    def __init__(self, only: Sequence[int]) -> None:
        try:
            # psutil tells a process from a later one with its pid.
            self._confined = {psutil.Process(pid) for pid in only} if only else None
        except (psutil.Error, ValueError, OverflowError) as error:
            raise SetupError(f"--only names a process that does not exist ({error}). Start it first.") from error
        # The processes that cannot be looked at, each with the cause and the remedy.
        self.closed: dict[int, str] = {}

    def scan(self) -> list[Process]:
        found, closed = [], {}
        for process in psutil.process_iter() if self._confined is None else self._family(self._confined):
            try:
                if not system.is_ours(process):
                    closed[process.pid] = _FOREIGN
                elif (described := system.describe(psutil.Process(process.pid))).exe and not _is_nsp(described):
                    found.append(described)
            except psutil.AccessDenied:
                closed[process.pid] = system.CLOSED_PROCESS
            except psutil.Error:
                continue
        self.closed = closed
        system.remove_stale_sockets()
        return found

    def _family(self, known: set[psutil.Process]) -> set[psutil.Process]:
        """Members stay members when their parent exits."""
        family = {process for process in known if process.is_running()}
        covered: set[psutil.Process] = set()
        for process in sorted(family, key=lambda member: member.create_time()):
            if process not in covered:
                try:
                    covered.update(process.children(recursive=True))
                except psutil.Error:
                    continue
        self._confined = family | covered
        return self._confined


class Discovery:
    def __init__(self, table: ProcessTable, probes: Sequence[Probe]) -> None:
        self.table = table
        self._probes = probes
        self._processes: list[Process] = []
        self._scanned_at = self._detected_at = float("-inf")
        self._apps: dict[Candidate, Probe] = {}
        self._lock = asyncio.Lock()

    async def apps(self, *, max_age: float, table_max_age: float) -> dict[Candidate, Probe]:
        """The same dict for as long as it is young enough. Callers that arrive together share one look."""
        asked = time.monotonic()
        if self._detected_at < asked - max_age or self._scanned_at < asked - table_max_age:
            async with self._lock:
                if self._scanned_at < asked - table_max_age:
                    began = time.monotonic()
                    self._processes = await asyncio.to_thread(self.table.scan)
                    self._scanned_at, self._detected_at = began, float("-inf")
                if self._detected_at < asked - max_age:
                    began = time.monotonic()
                    self._apps = await self._detect()
                    self._detected_at = began
        return self._apps

    async def _detect(self) -> dict[Candidate, Probe]:
        apps: dict[Candidate, Probe] = {}
        unclaimed = self._processes
        for probe in self._probes:
            try:
                async with asyncio.timeout(DETECT_TIMEOUT_S):
                    found = await probe.detect(unclaimed)
            except Exception:
                _log.exception("discovery failed", extra={"probe": type(probe).__name__})
                found = [app for app, owner in self._apps.items() if owner is probe]
            apps.update(dict.fromkeys(found, probe))
            claimed = {pid for app in found for pid in (app.pid, app.process.pid)}
            unclaimed = [process for process in unclaimed if process.pid not in claimed]
        return apps

    async def close(self) -> None:
        for probe in self._probes:
            await probe.close()
