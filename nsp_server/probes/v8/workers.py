"""Joins an app's workers to its main thread, as one `Connection`. Each has an agent, and keys under `$workers.NAME`."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Self

from msgspec import structs

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture, Unread, WalkLimits
from nsp_server.model.errors import NspError
from nsp_server.model.values import Value
from nsp_server.probes.interface import AttachOptions, Call, Changes, Exchange, Listener, Returned, Stale, Tools
from nsp_server.probes.screen import Activity, Screen
from nsp_server.probes.v8.connection import V8Connection
from nsp_server.probes.v8.host import Host
from nsp_server.probes.v8.ranking.names import camel
from nsp_server.probes.v8.ranking.planner import Planning
from nsp_server.signatures.model import Signature
from nsp_server.tasks import Tasks

ROOT = "$workers"
MAX_WORKERS = 16
# A worker may compute for minutes without a pause. A read waits this long for one, and then goes on without it.
PATIENCE_S = 1.5
# One that has shown no data is most likely a library's, and is asked seldom and not waited for.
IDLE_REST_S = 2.0
IDLE_PATIENCE_S = 0.05

_BUSY = "It is too busy to answer, so its data is left out. Read again once it pauses."


class _Worker:
    """Its captures, as differences from what has been passed on. It is also its connection's listener."""

    def __init__(
        self, key: str, opener: Callable[[], Awaitable[Host]], options: AttachOptions, planning: Planning, tasks: Tasks
    ) -> None:
        self.key = key
        self.connection: V8Connection | None = None
        self._opener = opener
        self._options = replace(options, listener=self, signatures=())
        self._planning = planning
        self.keys: set[str] = set()
        # The cuts, actions, reasons and unread data in force.
        self.lists = Capture()
        self.needs_full = True
        self.is_gone = False
        self._listener: Listener = options.listener
        self._tasks = tasks
        self._task: asyncio.Task[Capture | None] | None = None
        self._asked_at: float | None = None
        self._has_data = self._is_empty = False

    async def capture(self) -> Capture:
        """Never raises. A worker that does not answer has no keys, as its old ones could be out of date."""
        is_idle = not (self._has_data or self._asked_at is None)
        if is_idle and not self.is_gone and time.monotonic() < (self._asked_at or 0) + IDLE_REST_S:
            return Capture()
        if not self.is_gone and (self._task is None or self._task.done()):
            is_full, self.needs_full, self._asked_at = self.needs_full, True, time.monotonic()
            self._task = self._tasks.start(self._ask(is_full))
            await asyncio.wait([self._task], timeout=IDLE_PATIENCE_S if is_idle else PATIENCE_S)
            if self._task.done() and (capture := self._task.result()):
                self.needs_full = False
                return self.absorb(capture)
        return self.absorb(
            Capture(full=True, unread=[] if self.is_gone or self._is_empty else [Unread(self.key, _BUSY)])
        )

    def absorb(self, capture: Capture) -> Capture:
        if capture.full:
            capture.removed = list(self.keys - capture.values.keys())
            for name, empty in _LISTS.items():
                if getattr(capture, name) is None and getattr(self.lists, name):
                    setattr(capture, name, empty())
        self.keys.difference_update(capture.removed)
        self.keys.update(capture.values)
        for name in _LISTS:
            if getattr(capture, name) == getattr(self.lists, name):
                setattr(capture, name, None)
            elif getattr(capture, name) is not None:
                setattr(self.lists, name, getattr(capture, name))
        return capture

    async def _ask(self, is_full: bool) -> Capture | None:
        try:
            self.connection = self.connection or V8Connection(await self._opener(), self._options, self._planning)
            capture = await self.connection.capture(full=is_full)
        except NspError:
            self.is_gone |= self.connection is None
            return None
        self._has_data |= bool(capture.values)
        self._is_empty = not self._has_data
        return capture

    async def close(self) -> None:
        if self.connection:
            await self.connection.close()

    def changed(self) -> None:
        self._listener.changed()

    def progress(self, text: str) -> None:
        pass

    def lost(self, reason: str) -> None:
        self.is_gone = True
        self._listener.changed()


# The fields of a capture that are sent whole, or not at all.
_LISTS: dict[str, type] = {"cuts": list, "actions": list, "unread": list, "reasons": dict}


class Threads:
    def __init__(self, host: Host, options: AttachOptions, planning: Planning) -> None:
        self._main = V8Connection(host, options, planning)
        self._host = host
        self._options = options
        self._planning = planning
        self._workers: dict[str, _Worker] = {}
        self._lists = Capture()
        self._tasks = Tasks()

    @property
    def pid(self) -> int:
        return self._main.pid

    @property
    def tier(self) -> str:
        return self._main.tier

    @property
    def screen(self) -> Screen | None:
        return self._main.screen

    @property
    def activity(self) -> Activity | None:
        return self._main.activity

    @property
    def tools(self) -> Tools | None:
        return self._host.tools

    @property
    def signature(self) -> Signature | None:
        return self._main.signature

    @property
    def reserved_actions(self) -> Mapping[str, ActionSchema]:
        return self._main.reserved_actions

    @property
    def changes(self) -> Changes:
        return self

    async def open(self) -> Self:
        if self._host.tools:
            self._host.tools.on_change = self._options.listener.changed
        await self._main.open()
        await self._host.follow_workers(self._add)
        return self

    def listen(self) -> None:
        self._main.listen()

    async def recheck(self, keys: Sequence[str], *, are_prefixes: bool) -> dict[str, Value] | Capture:
        if self._workers and any(key.startswith(ROOT) or ROOT.startswith(key) for key in keys):
            return await self.capture(full=False)
        found = await self._main.recheck(keys, are_prefixes=are_prefixes)
        return await self._with_workers(found) if isinstance(found, Capture) else found

    async def capture(self, *, full: bool) -> Capture:
        return await self._with_workers(await self._main.capture(full=full))

    async def read(self, key: str, limits: WalkLimits) -> Capture:
        return await self._connection_of(key).read(key, limits)

    async def methods(self, key: str) -> list[ActionSchema]:
        return await self._connection_of(key).methods(key)

    async def invoke(self, call: Call) -> Exchange:
        """The thread that makes the call checks its own part of the guard. The others are checked just before."""
        owner = self._connection_of(call.action)
        worker = next((each for each in self._workers.values() if each.connection is owner), None)
        guard = call.guard
        fetched = {key: digest for key, digest in guard.fetched.items() if self._connection_of(key) is owner}
        others = guard.fetched.keys() - fetched.keys()
        is_stale = any([(await self.read(key, guard.limits)).digest != guard.fetched[key] for key in others])
        own = await self._main.capture(full=False) if worker else None
        parts = await self._capture_workers(but=worker)
        changed = (key for part in (*parts, *([own] if own else [])) for key in (*part.values, *part.removed))
        if is_stale or guard.is_broken_by(changed) or (own and own.full):
            return Exchange(self._joined_or_full(own or await self._main.capture(full=False), parts), Stale())
        guarded = tuple(key for key in guard.keys if key != ROOT and self._connection_of(key) is owner)
        exchange = await owner.invoke(replace(call, guard=replace(guard, keys=guarded, fetched=fetched)))
        if worker and own:
            # The walk after the call is dropped, as the other threads must be read again too.
            worker.needs_full = True
            answer = replace(exchange.answer, key=None) if isinstance(exchange.answer, Returned) else exchange.answer
            return Exchange(self._joined(own, [*parts, worker.absorb(exchange.before)]), answer)
        before = self._joined_or_full(exchange.before, parts)
        return Exchange(before, exchange.answer, exchange.after and await self._with_workers(exchange.after))

    async def close(self) -> None:
        self._tasks.cancel()
        for worker in self._workers.values():
            await worker.close()
        await self._main.close()

    def _add(self, url: str, opener: Callable[[], Awaitable[Host]]) -> None:
        """A worker is named after its script, without the hash that a bundler gives that."""
        is_library = "node_modules" in url and self._host.is_node and not self._planning.with_packages
        if len(self._workers) >= MAX_WORKERS or is_library or url.startswith("node:"):
            return
        stem = "" if url.startswith(("blob:", "data:")) else re.split(r"[?#]", url)[0].rpartition("/")[2]
        stem = camel(re.sub(r"-(?=\w*[A-Z\d])\w{8,}$", "", stem.partition(".")[0])) or "worker"
        names = (stem if number == 1 else f"{stem}{number}" for number in count(1))
        name = next(name for name in names if keys.child(ROOT, name) not in self._workers)
        planning = Planning(with_packages=self._planning.with_packages, root=(ROOT, name))
        key = keys.child(ROOT, name)
        self._workers[key] = _Worker(key, opener, self._options, planning, self._tasks)
        self._options.listener.changed()

    def _connection_of(self, key: str) -> V8Connection:
        owners = (each.connection for each in self._workers.values() if keys.contains(each.key, key))
        return next(owners, None) or self._main

    async def _capture_workers(self, but: _Worker | None = None) -> list[Capture]:
        if not self._workers or (self.signature and not self.signature.discover):
            return []
        workers = [each for each in self._workers.values() if each is not but]
        gone = [each for each in workers if each.is_gone]
        parts = await asyncio.gather(*(each.capture() for each in workers))
        for each in gone:
            await self._workers.pop(each.key).close()
        return parts

    async def _with_workers(self, own: Capture) -> Capture:
        if own.full:
            self._forget()
        return self._joined(own, await self._capture_workers())

    def _forget(self) -> None:
        """A full capture takes away every key that it lacks."""
        for worker in self._workers.values():
            worker.keys, worker.needs_full = set(), True

    def _joined_or_full(self, own: Capture, parts: list[Capture]) -> Capture:
        if own.full:
            self._forget()
        return self._joined(own, [] if own.full else parts)

    def _joined(self, own: Capture, parts: list[Capture]) -> Capture:
        for name in _LISTS:
            if getattr(own, name) is not None or own.full:
                setattr(self._lists, name, getattr(own, name))
        if not (parts or self._workers):
            return own
        joined = structs.replace(own, values=dict(own.values), removed=list(own.removed), marks=list(own.marks))
        for part in parts:
            joined.values.update(part.values)
            joined.removed += [] if own.full else part.removed
            joined.marks += part.marks
            joined.walk_ms += part.walk_ms
        held = [self._lists, *(worker.lists for worker in self._workers.values())]
        for name, empty in _LISTS.items():
            if own.full or any(getattr(each, name) is not None for each in (own, *parts)):
                wholes = [getattr(each, name) or empty() for each in held]
                items = [item for whole in wholes for item in (whole.items() if isinstance(whole, dict) else whole)]
                setattr(joined, name, empty(items))
        return joined
