"""One attached native program."""

import asyncio
import hashlib
import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self, TypeVar

from nsp_server import system
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.apps import Process
from nsp_server.model.capture import Capture, WalkLimits
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.exchange import in_separate_steps
from nsp_server.probes.interface import AttachOptions, Call, Exchange, NoAnswerError, Returned
from nsp_server.probes.native import paths, writes
from nsp_server.probes.native.binary import UNUSABLE
from nsp_server.probes.native.plan import Plan
from nsp_server.probes.native.preparation import reader_of, set_up
from nsp_server.signatures.model import Signature
from nsp_server.system import ProcessMemory
from nsp_server.system.linux import handles

_GONE = "The app has exited, or become another program. Start it again and attach."

_T = TypeVar("_T")


class NativeConnection:
    """Call `open` first."""

    tier = "memory_read"
    screen = activity = tools = changes = None

    def __init__(self, process: Process, options: AttachOptions) -> None:
        self.pid = process.pid
        self.signature: Signature | None = None
        self.reserved_actions: Mapping[str, ActionSchema] = {}
        self._process, self._options = process, options
        # A read can wait on the app's page faults, so it stays off the event loop. One thread keeps work in order.
        self._worker = ThreadPoolExecutor(1, f"native-{process.pid}")
        self._held = ExitStack()
        self._exit_handle: int | None = None
        self._is_closed = False

    async def open(self) -> Self:
        self._options.listener.progress("Reading debug information")
        try:
            await self._run(self._open, denied=Code.ATTACH_REFUSED)
        except BaseException:
            await self.close()
            raise
        finally:
            self._options.listener.progress("")
        if self._exit_handle is not None:
            asyncio.get_running_loop().add_reader(self._exit_handle, self._exited)
        return self

    async def capture(self, *, full: bool) -> Capture:
        return await self._run(lambda: self._capture(self._plan, full=full))

    async def read(self, key: str, limits: WalkLimits) -> Capture:
        return await self._run(lambda: self._read(key, limits))

    async def methods(self, key: str) -> list[ActionSchema]:
        return []

    async def invoke(self, call: Call) -> Exchange:
        return await in_separate_steps(self, call, self._call)

    async def _call(self, call: Call) -> Returned:
        """Returns what the variable held before; for several, a map of those."""
        prepared = await self._run(lambda: self._prepare(call))
        if not call.dry_run:
            await self._run(lambda: self._write(prepared))
        return Returned(prepared[0].previous if len(prepared) == 1 else {w.target: w.previous for w in prepared})

    async def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            if self._exit_handle is not None:
                asyncio.get_running_loop().remove_reader(self._exit_handle)
            self._worker.submit(self._held.close)
            self._worker.shutdown(wait=False)

    def _exited(self) -> None:
        assert self._exit_handle is not None
        asyncio.get_running_loop().remove_reader(self._exit_handle)
        self._options.listener.lost(_GONE)

    async def _run(self, work: Callable[[], _T], *, denied: Code = Code.PROBE_DETACHED) -> _T:
        if self._is_closed:
            raise NspError(Code.PROBE_DETACHED, "The app was detached. Attach to it again.")
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, work)
        except (ProcessLookupError, FileNotFoundError):
            raise NspError(Code.PROBE_DETACHED, _GONE) from None
        except PermissionError:
            if not system.is_running(self._process):
                raise NspError(Code.PROBE_DETACHED, _GONE) from None
            raise NspError(denied, system.why_denied(self.pid)) from None

    def _open(self) -> None:
        # Elsewhere, the next capture finds that the program has gone.
        if sys.platform == "linux":
            self._exit_handle = handles.open_handle(self.pid)
            self._held.callback(os.close, self._exit_handle)
        self._memory = ProcessMemory(self.pid)
        self._held.callback(self._memory.close)
        if not system.is_running(self._process):
            raise ProcessLookupError(self.pid)
        # A filter may forbid the call even though the file could be opened.
        self._memory.read_pages([0])
        try:
            self._setup = set_up(self._process, self._memory, self._options.signatures)
        except PermissionError:
            raise
        except UNUSABLE as error:
            raise NspError(Code.ATTACH_REFUSED, f"The program's file cannot be read ({error}). Rebuild it.") from None
        finally:
            self._memory.check_alive()
        self.signature = self._setup.signature
        self._plan = Plan(self._memory, self._options.limits, self._setup.discovered, self._setup.bound)

    def _capture(self, plan: Plan, *, full: bool) -> Capture:
        self._memory.check_alive()
        capture = plan.capture(full=full)
        # What was read counts only if it all came from this program.
        self._memory.check_alive()
        return capture

    def _read(self, key: str, limits: WalkLimits) -> Capture:
        def narrowed(roots: Mapping[str, paths.Path]) -> dict[str, paths.Path]:
            above = paths.find(roots, key)
            return {key: above} if above else {name: path for name, path in roots.items() if keys.contains(key, name)}

        if not keys.is_valid(key):
            return Capture()
        plan = Plan(self._memory, limits, narrowed(self._setup.discovered), narrowed(self._setup.bound))
        capture = self._capture(plan, full=True)
        capture.digest = hashlib.sha256(repr((capture.values, capture.cuts, capture.marks)).encode()).hexdigest()
        return capture

    def _prepare(self, call: Call) -> list[writes.Write]:
        setup, reader = self._setup, reader_of(self._memory)
        if call.action not in setup.actions:
            raise NspError(
                Code.ACTION_NOT_AVAILABLE, "A native program has only the actions that its signature declares."
            )
        self._memory.check_alive()
        prepared = [
            writes.prepare(a, call.arguments, setup.variables, reader, through_pointers=setup.write_through_pointers)
            for a in setup.actions[call.action]
        ]
        for write in prepared:
            if not self._memory.is_writable(write.address, len(write.data)):
                raise NspError(Code.ACTION_NOT_AVAILABLE, f"`{write.target}` is read-only. Name another variable.")
        return prepared

    def _write(self, prepared: list[writes.Write]) -> None:
        for done, write in enumerate(prepared):
            try:
                self._memory.write(write.address, write.data)
            except OSError as error:
                if not done and isinstance(error, ProcessLookupError | FileNotFoundError | PermissionError):
                    raise
                raise NoAnswerError(
                    f"Writing `{write.target}` failed ({error}); {done} other writes were made."
                ) from None
