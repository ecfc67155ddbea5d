"""Which process runs a tab. The browser answers all of this itself, so a hung page cannot delay it."""

import asyncio
from typing import NamedTuple

from nsp_server.probes.v8.devtools import DevToolsError, Json, Session

NO_RENDERER = "The tab has crashed, or was discarded to save memory. Reload it; NSP never does."

_TRACE = {
    "traceConfig": {
        "includedCategories": ["disabled-by-default-devtools.timeline"],
        "excludedCategories": ["*"],
        "traceBufferSizeInKb": 1024,
    }
}
# A browser runs one trace at a time, and another daemon's is over within this many tries.
_TRIES = 10
_RETRY_S = 0.05


class Renderer(NamedTuple):
    pid: int
    # What is loaded, which lags behind the tab's URL while a page is on its way.
    url: str


async def has_renderer(session: Session) -> bool:
    """False for a tab that crashed or was discarded."""
    crashes: list[Json] = []
    unsubscribe = session.on("Inspector.targetCrashed", crashes.append)
    try:
        await session.send("Inspector.enable")
    finally:
        unsubscribe()
    return not crashes


async def trace_renderer(session: Session) -> Renderer | None:
    """The protocol tells a tab's pid only in the first event of a trace. None if no trace can be had."""
    for _ in range(_TRIES):
        try:
            events = await _trace(session)
            break
        except DevToolsError:
            await asyncio.sleep(_RETRY_S)
    else:
        return None
    starts = (event["args"].get("data", {}) for event in events if event.get("name") == "TracingStartedInBrowser")
    for frame in (frame for start in starts for frame in start.get("frames", ())):
        if "parent" not in frame and frame.get("isInPrimaryMainFrame", True) and "processId" in frame:
            return Renderer(frame["processId"], frame["url"])
    return None


async def _trace(session: Session) -> list[Json]:
    events: list[Json] = []
    over = asyncio.Event()
    subscriptions = [
        session.on("Tracing.dataCollected", lambda batch: events.extend(batch["value"])),
        session.on("Tracing.tracingComplete", lambda _: over.set()),
        session.on_close(lambda _: over.set()),
    ]
    try:
        await session.send("Tracing.start", _TRACE)
        await session.send("Tracing.end")
        await over.wait()
    finally:
        for unsubscribe in subscriptions:
            unsubscribe()
    return events
