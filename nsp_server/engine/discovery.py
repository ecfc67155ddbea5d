"""Finds apps, passively, among the processes that the daemon may look at."""

import asyncio
import logging
import os
import time
from collections.abc import Sequence

import psutil

from nsp_server.model.apps import Candidate, Process
from nsp_server.model.errors import SetupError
from nsp_server.probes import system
from nsp_server.probes.interface import Probe

DETECT_TIMEOUT_S = 10.0

_log = logging.getLogger(__name__)


class ProcessTable:
    """The user's own processes; with `only`, just those given and their descendants."""

    def __init__(self, only: Sequence[int]) -> None:
        try:
            # psutil tells a process from a later one with its pid.
            self._confined = {psutil.Process(pid) for pid in only} if only else None
        except (psutil.Error, ValueError, OverflowError) as error:
            raise SetupError(f"--only names a process that does not exist ({error}). Start it first.") from error
        self.foreign: set[int] = set()

    def scan(self) -> list[Process]:
        found, foreign = [], set()
        for process in psutil.process_iter() if self._confined is None else self._family(self._confined):
            try:
                if not system.is_ours(process):
                    foreign.add(process.pid)
                elif process.pid != os.getpid() and (described := system.describe(psutil.Process(process.pid))).exe:
                    found.append(described)
            except psutil.Error:
                continue
        self.foreign = foreign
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
