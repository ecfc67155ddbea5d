"""A connection that falls back on a heap snapshot, and decides when one may be taken."""

import asyncio
import importlib.util
import logging
import time
from collections.abc import Mapping

import msgspec
import psutil
from msgspec import Struct

from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture, WalkLimits
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Call, Changes, Exchange, Listener
from nsp_server.probes.screen import Activity, Screen
from nsp_server.probes.v8.connection import V8Connection
from nsp_server.probes.v8.devtools import ClosedError, DevToolsError
from nsp_server.probes.v8.host import Host
from nsp_server.signatures.model import Signature

# The app is paused while V8 takes a snapshot, so it then rests for this long, or for this many times as long.
MIN_REST_S = 30.0
REST_PER_PAUSE = 30
# A reload leaves nothing to read until the next snapshot, so it shortens the rest.
REST_PER_PAUSE_AFTER_RELOAD = 4
# An app that has only just started is given this long to make a model that the fast path can find.
SETTLE_S = 1.0

# What the app and the daemon need between them while a snapshot is taken.
_MEMORY_PER_HEAP_BYTE = 12
_POLL_S = 0.1
_IS_STARTING = f'performance.now() < {SETTLE_S * 1000} || globalThis.document?.readyState === "loading"'

_log = logging.getLogger(__name__)


class Settings(Struct, frozen=True):
    """From a signature's `[probe]` table."""

    # True searches the heap even if the fast path finds something; false never does.
    heap_snapshot: bool | None = None
    heap_snapshot_max_mb: int = 128


class WithHeapFallback:
    def __init__(self, fast: V8Connection, host: Host, listener: Listener, *, with_packages: bool) -> None:
        self._fast = fast
        self._host = host
        self._listener = listener
        self._with_packages = with_packages
        self._settings = Settings()
        self._is_empty = True
        self._uses_heap = False
        # No variable leads to these, so only another snapshot can tell that the app has replaced one.
        self._has_loose_objects = False
        self._has_searched = False
        self._searched_at = float("-inf")
        self._pause_s = 0.0
        self._misses = 0

    @property
    def screen(self) -> Screen | None:
        return self._fast.screen

    @property
    def activity(self) -> Activity | None:
        return self._fast.activity

    @property
    def changes(self) -> Changes:
        return self._fast

    @property
    def pid(self) -> int:
        return self._fast.pid

    @property
    def tier(self) -> str:
        return "heap_snapshot" if self._uses_heap else self._fast.tier

    @property
    def signature(self) -> Signature | None:
        return self._fast.signature

    @property
    def reserved_actions(self) -> Mapping[str, ActionSchema]:
        return self._fast.reserved_actions

    async def capture(self, *, full: bool) -> Capture:
        capture = await self._walk(full)
        if capture.full and not full:
            # Another document, which has none of the old one's objects.
            self._has_searched = self._uses_heap = self._has_loose_objects = False
        patient_until = time.monotonic() + SETTLE_S + _POLL_S
        try:
            while self._wants_snapshot() and time.monotonic() < patient_until:
                if await self._is_starting():
                    await asyncio.sleep(_POLL_S)
                    capture = await self._walk(full=True)
                else:
                    found = await self._search()
                    capture = await self._walk(full=True)
                    self._uses_heap = not self._is_empty and (found or self._uses_heap)
                    self._misses = self._misses + 1 if self._is_empty else 0
                    break
        except ClosedError as error:
            raise NspError(Code.PROBE_DETACHED, error.reason) from error
        return capture

    async def read(self, key: str, limits: WalkLimits) -> Capture:
        return await self._fast.read(key, limits)

    async def methods(self, key: str) -> list[ActionSchema]:
        return await self._fast.methods(key)

    async def invoke(self, call: Call) -> Exchange:
        return await self._fast.invoke(call)

    async def close(self) -> None:
        await self._fast.close()

    async def _walk(self, full: bool) -> Capture:
        capture = await self._fast.capture(full=full)
        self._is_empty = not capture.values and (capture.full or self._is_empty)
        if capture.full:
            self._settings = _settings_of(self.signature)
        return capture

    def _wants_snapshot(self) -> bool:
        wish = self._settings.heap_snapshot
        if wish is False or not (self._is_empty or self._has_loose_objects or (wish and not self._has_searched)):
            return False
        rest = self._pause_s * REST_PER_PAUSE_AFTER_RELOAD
        if self._has_searched:
            rest = max(MIN_REST_S, self._pause_s * REST_PER_PAUSE) * 2 ** max(0, self._misses - 1)
        return time.monotonic() >= self._searched_at + rest

    async def _is_starting(self) -> bool:
        asking = self._host.session.send("Runtime.evaluate", {"expression": _IS_STARTING, "silent": True})
        try:
            return (await self._host.unless_blocked(asking))["result"].get("value") is True
        except DevToolsError:
            return True

    async def _search(self) -> bool:
        """Whether the walker was given anything to read."""
        began = time.monotonic()
        try:
            return await self._adopt_from_snapshot()
        except (DevToolsError, ValueError, KeyError, TypeError) as error:
            _log.warning("the heap was not searched", extra={"pid": self.pid, "reason": str(error)[:300]})
            return False
        finally:
            self._listener.progress("")
            self._has_searched, self._searched_at = True, time.monotonic()
            self._pause_s = self._searched_at - began

    async def _adopt_from_snapshot(self) -> bool:
        if importlib.util.find_spec("numpy") is None:
            raise ValueError("that needs numpy: install NSP with its `heap` extra")
        from nsp_server.probes.v8.heap import snapshot

        session = self._host.session
        usage = await self._host.unless_blocked(session.send("Runtime.getHeapUsage"))
        size = int(usage["usedSize"] + usage.get("embedderHeapUsedSize", 0))
        if size * _MEMORY_PER_HEAP_BYTE > psutil.virtual_memory().available:
            raise ValueError("the machine has too little free memory for a snapshot")
        if size >> 20 >= self._settings.heap_snapshot_max_mb:
            raise ValueError(f"its {size >> 20} MB would pause the app for long; heap_snapshot_max_mb can allow that")
        try:
            found = await snapshot.find(session, size, self._listener.progress, with_packages=self._with_packages)
            await self._fast.adopt(found.functions, found.objects)
        finally:
            snapshot.release(session)
        self._has_loose_objects = bool(found.objects)
        return bool(found.functions or found.objects)


def _settings_of(signature: Signature | None) -> Settings:
    if signature is None:
        return Settings()
    try:
        return msgspec.convert(
            {**({} if signature.discover else {"heap_snapshot": False}), **signature.probe}, Settings
        )
    except msgspec.ValidationError as error:
        raise NspError(Code.INVALID_REQUEST, f"{signature.path}: in [probe], {error}. Correct that line.") from error
