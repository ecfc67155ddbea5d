"""The probe for every process that no other claims."""

import asyncio
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from nsp_server.model.apps import Candidate, Process, Runtime
from nsp_server.probes.interface import AttachOptions, Connection, Finding, Launch
from nsp_server.probes.native.runtimes import runtime_of
from nsp_server.system.linux import access, proc

_IS_SUPPORTED = sys.platform in ("linux", "win32")


class NativeProbe:
    def __init__(self) -> None:
        self._known: dict[Process, Candidate] = {}

    async def detect(self, processes: Sequence[Process]) -> list[Candidate]:
        if not _IS_SUPPORTED:
            return []
        known = {process: self._known[process] for process in processes if process in self._known}
        if new := [process for process in processes if process not in known]:
            known |= await asyncio.to_thread(_candidates, new)
        self._known = known
        return list(known.values())

    async def attach(self, app: Candidate, options: AttachOptions) -> Connection:
        from nsp_server.probes.native.connection import NativeConnection

        return await NativeConnection(app.process, options).open()

    def prepare_launch(self, command: Sequence[str]) -> Launch | None:
        def before_exec() -> None:
            if runtime := runtime_of(os.path.realpath(shutil.which(command[0]) or "")):
                print(runtime[1], file=sys.stderr)
            if sys.platform == "linux":
                access.open_to_own_user()

        return Launch(command, before_exec=before_exec) if _IS_SUPPORTED else None

    def diagnose(self) -> list[Finding]:
        if not _IS_SUPPORTED:
            return [Finding("Native", "Native programs can be read only on Linux and Windows.")]
        if sys.platform == "win32":
            return [Finding("Native", "Programs with DWARF, as MinGW builds them, can be read. A PDB cannot.")]
        if (scope := access.ptrace_scope()) not in access.POLICIES:
            return [Finding("Native", "The kernel lets you read your own processes.")]
        cause, remedy = access.POLICIES[scope]
        # The usual policy is no fault, since `nsp launch` works under it.
        return [Finding("Native", f"{cause}. {remedy}") if scope == 1 else Finding("Native", f"{cause}.", remedy)]

    async def close(self) -> None:
        self._known = {}


def _candidates(processes: Sequence[Process]) -> dict[Process, Candidate]:
    described: dict[str, bool] = {}
    found = {}
    for process in processes:
        path = process.exe.removesuffix(" (deleted)")
        if process.exe not in described:
            described[process.exe] = _has_debug_information(process.pid, path)
        runtime, detail = runtime_of(path) or ("native", "")
        found[process] = Candidate(
            runtime=Runtime.NATIVE,
            runtime_name=runtime.lower(),
            process=process,
            pid=process.pid,
            name=Path(path).name,
            identity=Path(path).as_posix(),
            detail=detail,
            listed=described[process.exe] and not detail,
        )
    return found


def _has_debug_information(pid: int, path: str) -> bool:
    """Only the executable's headers are read. Attaching checks that a separate file is really this build's."""
    from nsp_server.probes.native.binary import UNUSABLE, Binary
    from nsp_server.probes.native.pe import PeBinary

    try:
        if sys.platform == "win32":
            with PeBinary(Path(path)) as program:
                return program.has(".debug_info")
        with Binary(proc.executable(pid), path) as binary:
            return binary.has(".debug_info") or any(map(Path.exists, binary.debug_candidates()))
    except UNUSABLE:
        return False
