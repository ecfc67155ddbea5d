"""The last source of candidates for the model: a heap snapshot, and when one may be taken."""

import asyncio
import importlib.util
import logging
import time

import msgspec
import psutil
from msgspec import Struct

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Listener
from nsp_server.probes.v8.devtools import DevToolsError
from nsp_server.probes.v8.host import Host
from nsp_server.probes.v8.remote import RemoteAgent
from nsp_server.signatures.model import Signature

# The app is paused while V8 takes a snapshot, so it then rests for this long, or for this many times as long.
MIN_REST_S = 30.0
REST_PER_PAUSE = 30
# Once the app has dropped what a snapshot found, there is nothing to read until the next, so the rest is shorter.
REST_PER_PAUSE_AFTER_LOSS = 4
# At the attach, an app that has only just started is given this long to make a model that a survey can find.
SETTLE_S = 1.0

# What the app and the daemon need between them while a snapshot is taken.
_MEMORY_PER_HEAP_BYTE = 12
_POLL_S = 0.1
_IS_STARTING = f'performance.now() < {SETTLE_S * 1000} || globalThis.document?.readyState === "loading"'

_log = logging.getLogger(__name__)


class Settings(Struct, frozen=True):
    """From a signature's `[probe]` table."""

    # True searches the heap even if a survey finds something; false never does.
    heap_snapshot: bool | None = None
    heap_snapshot_max_mb: int = 128


class HeapSearch:
    def __init__(self, host: Host, listener: Listener, *, with_packages: bool) -> None:
        self._host = host
        self._listener = listener
        self._with_packages = with_packages
        self._settings: tuple[Signature | None, Settings] = (None, Settings())
        self._patient_until: float | None = None
        # The agent that was last given something, and how many ownerless objects it has had.
        self._served: RemoteAgent | None = None
        self._weak = 0
        self._has_helped = False
        # The walk that follows a snapshot calls for no other.
        self._is_checking = False
        self._searched_at = float("-inf")
        self._pause_s = 0.0
        self._misses = 0
        self.is_used = False

    async def search(self, agent: RemoteAgent, signature: Signature | None) -> bool:
        """Called after each walk. True if the agent must walk again, as it has been given time or candidates."""
        if signature is not self._settings[0]:
            self._settings = signature, _settings_of(signature)
        self._patient_until = self._patient_until or time.monotonic() + SETTLE_S + _POLL_S
        self.is_used = agent is self._served and agent.planner.has_model
        self._has_helped |= self.is_used
        self._weak = max(self._weak, agent.status.weak) if agent is self._served else 0
        is_checking, self._is_checking = self._is_checking, False
        if is_checking or not self._is_due(agent, signature):
            return False
        if await self._is_starting():
            if is_patient := time.monotonic() < self._patient_until:
                await asyncio.sleep(_POLL_S)
                agent.post("lookAgain")
            return is_patient
        began = time.monotonic()
        try:
            return await self._adopt(agent)
        except (DevToolsError, ValueError, KeyError, TypeError) as error:
            _log.warning("the heap was not searched", extra={"pid": self._host.pid, "reason": str(error)[:300]})
            return False
        finally:
            self._listener.progress("")
            self._searched_at, self._weak = time.monotonic(), 0
            self._pause_s = self._searched_at - began
            self._misses = 0 if self._has_helped else self._misses + 1

    def _is_due(self, agent: RemoteAgent, signature: Signature | None) -> bool:
        wish, planner = self._settings[1].heap_snapshot, agent.planner
        has_lost = agent.status.weak < self._weak or (self._has_helped and agent is not self._served)
        # Where a survey has found a model before, an empty state means that the app has dropped it.
        is_empty = not (planner.had_model or planner.is_server_rendered or (signature and signature.bindings))
        if wish is False or not (is_empty or has_lost or (wish and agent is not self._served)):
            return False
        rest = max(MIN_REST_S, self._pause_s * REST_PER_PAUSE) * 2 ** max(0, self._misses - 1)
        return time.monotonic() >= self._searched_at + (self._pause_s * REST_PER_PAUSE_AFTER_LOSS if has_lost else rest)

    async def _is_starting(self) -> bool:
        reply = await self._host.session.send("Runtime.evaluate", {"expression": _IS_STARTING, "silent": True})
        return reply["result"].get("value") is True

    async def _adopt(self, agent: RemoteAgent) -> bool:
        if importlib.util.find_spec("numpy") is None:
            raise ValueError("that needs numpy: install NSP with its `heap` extra")
        from nsp_server.probes.v8.heap import snapshot

        session = self._host.session
        usage = await session.send("Runtime.getHeapUsage")
        size = int(usage["usedSize"] + usage.get("embedderHeapUsedSize", 0))
        if size * _MEMORY_PER_HEAP_BYTE > psutil.virtual_memory().available:
            raise ValueError("the machine has too little free memory for a snapshot")
        if size >> 20 >= self._settings[1].heap_snapshot_max_mb:
            raise ValueError(f"its {size >> 20} MB would pause the app for long; heap_snapshot_max_mb can allow that")
        try:
            found = await snapshot.find(session, size, self._listener.progress, with_packages=self._with_packages)
            handles = ({"objectId": each} for each in (*found.objects.values(), *found.functions))
            await agent.call("adopt", {"value": list(found.objects)}, *handles)
        finally:
            snapshot.release(session)
        self._served, self._is_checking = agent, True
        return True


def _settings_of(signature: Signature | None) -> Settings:
    if signature is None:
        return Settings()
    try:
        return msgspec.convert(
            {**({} if signature.discover else {"heap_snapshot": False}), **signature.probe}, Settings
        )
    except msgspec.ValidationError as error:
        raise NspError(Code.INVALID_REQUEST, f"{signature.path}: in [probe], {error}. Correct that line.") from error
