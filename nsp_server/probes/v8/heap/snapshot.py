"""Takes a heap snapshot, and turns what is found in it into handles on live objects."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, zip_longest
from typing import NamedTuple

from nsp_server.model import keys
from nsp_server.probes.v8.devtools import DevToolsError, Json, Session
from nsp_server.probes.v8.heap.reader import Reader
from nsp_server.probes.v8.heap.search import Leads, search

MAX_FUNCTIONS = 24
MAX_OBJECTS = 24
RESOLVE_BUDGET_S = 1.0

_LEAST_TRIES = 6
_GROUP = "nsp-heap"
# A heap of tiny objects gives a snapshot of up to four times its size.
_TEXT_PER_HEAP_BYTE = 6
_TEXT_OF_NO_HEAP = 64 << 20


class Found(NamedTuple):
    """Remote object ids, which last until `release`."""

    functions: list[str]
    objects: dict[str, str]


async def find(session: Session, heap_bytes: int, progress: Callable[[str], None], *, with_packages: bool) -> Found:
    """Raises `ValueError` if the app's answer is no snapshot of such a heap."""
    try:
        snapshot = await _take(session, heap_bytes * _TEXT_PER_HEAP_BYTE + _TEXT_OF_NO_HEAP, progress)
        progress("Searching the heap snapshot")
        leads = await asyncio.to_thread(search, snapshot, with_packages=with_packages)
        live = await _resolve_best(session, leads)
    finally:
        # Until then, V8 tracks every object that it moves.
        session.post("HeapProfiler.disable")
    functions = [live[heap_id] for heap_id in leads.functions if heap_id in live][:MAX_FUNCTIONS]
    objects: dict[str, str] = {}
    for heap_id, name in [lead for lead in leads.objects if lead[0] in live][:MAX_OBJECTS]:
        stem = keys.root(name[:1].lower() + name[1:64])
        names = (stem, *(f"{stem}{number}" for number in range(2, MAX_OBJECTS + 1)))
        objects[next(name for name in names if name not in objects)] = live[heap_id]
    return Found(functions, objects)


def release(session: Session) -> None:
    session.post("Runtime.releaseObjectGroup", {"objectGroup": _GROUP})


async def _take(session: Session, limit: int, progress: Callable[[str], None]) -> Reader:
    snapshot = Reader(limit)

    def keep(event: Json) -> None:
        snapshot.feed(event["chunk"])
        progress(f"Reading the heap snapshot: {snapshot.size >> 20} MB")

    progress("No model was found the fast way. Taking a heap snapshot")
    unsubscribe = session.on("HeapProfiler.addHeapSnapshotChunk", keep)
    try:
        await session.send("HeapProfiler.takeHeapSnapshot")
    finally:
        unsubscribe()
    return snapshot


async def _resolve_best(session: Session, leads: Leads) -> dict[int, str]:
    """V8 goes through the whole heap for each, so they are asked for in turn, the best of each kind first."""
    world = (await session.send("Runtime.evaluate", {"expression": "this", "objectGroup": _GROUP}))["result"]
    deadline = time.monotonic() + RESOLVE_BUDGET_S
    ranked = chain.from_iterable(zip_longest((heap_id for heap_id, _ in leads.objects), leads.functions))
    live: dict[int, str] = {}
    for tries, heap_id in enumerate(filter(None, ranked)):
        if len(live) == MAX_FUNCTIONS + MAX_OBJECTS or (tries >= _LEAST_TRIES and time.monotonic() > deadline):
            break
        if handle := await _resolve(session, world["objectId"], heap_id):
            live[heap_id] = handle
    return live


async def _resolve(session: Session, world: str, heap_id: int) -> str | None:
    """None if the object is gone, or is not this page's: a heap is shared with other tabs, frames and extensions."""
    with suppress(DevToolsError, KeyError):
        found = await session.send(
            "HeapProfiler.getObjectByHeapObjectId", {"objectId": str(heap_id), "objectGroup": _GROUP}
        )
        handle: str = found["result"]["objectId"]
        # V8 refuses an argument from another world.
        await session.send(
            "Runtime.callFunctionOn",
            {"objectId": world, "functionDeclaration": "() => {}", "arguments": [{"objectId": handle}]},
        )
        return handle
    return None
