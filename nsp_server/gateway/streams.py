"""A watch, as a WebSocket or as server-sent events."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine
from contextlib import aclosing
from typing import Any, TypeAlias

from aiohttp import WSMsgType, hdrs, web
from msgspec import structs

from nsp_server.access.keys import Key
from nsp_server.engine.reading import WatchEvent
from nsp_server.engine.service import Engine
from nsp_server.gateway import errors
from nsp_server.gateway.messages import Messages, is_empty
from nsp_server.gateway.parsing import WatchQuery

# Proxies drop a response that stays silent.
KEEP_ALIVE_S = 15
# A client has nothing to say but pings and a close.
MAX_INCOMING_BYTES = 4096

# Each message with its cursor.
_Stream: TypeAlias = AsyncIterator[tuple[str, bytes]]


async def watch(engine: Engine, request: web.Request, query: WatchQuery, key: Key) -> web.StreamResponse:
    if last_seen := request.headers.get(hdrs.LAST_EVENT_ID):
        query = structs.replace(query, cursor=last_seen)
    messages = Messages(with_state=query.state)
    async with aclosing(engine.watch(query, key, with_old_values=True)) as events:
        # Before the handshake, so that a refusal is an HTTP error, and a client that is connected misses nothing.
        first = await anext(events)
        is_wanted = not is_empty(first.update) if query.cursor else query.snapshot
        opening = [(first.update.cursor, messages.encode(first))] if is_wanted else []
        starts_at = "" if is_wanted else first.update.cursor
        # Else this would pin the first snapshot for as long as the watch lasts.
        del first
        async with aclosing(_stream(opening, events, messages)) as stream:
            if request.headers.get(hdrs.UPGRADE, "").lower() == "websocket":
                return await _over_websocket(request, stream)
            return await _over_events(request, stream, starts_at)


async def _stream(
    opening: list[tuple[str, bytes]], events: AsyncIterator[WatchEvent], messages: Messages
) -> AsyncGenerator[tuple[str, bytes], None]:
    if opening:
        yield opening.pop()
    async for event in events:
        yield event.update.cursor, messages.encode(event)


async def _over_websocket(request: web.Request, stream: _Stream) -> web.StreamResponse:
    socket = web.WebSocketResponse(compress=False, max_msg_size=MAX_INCOMING_BYTES)
    await socket.prepare(request)

    async def send() -> None:
        async for _, message in stream:
            await socket.send_frame(message, WSMsgType.TEXT)

    async def listen() -> None:
        async for _ in socket:
            pass

    if error := await _race(send(), listen()):
        refusal = errors.as_refusal(error)
        await socket.send_frame(errors.body(refusal), WSMsgType.TEXT)
        await socket.close(code=4000 + errors.STATUS[refusal.code], message=refusal.code.encode())
    return socket


async def _over_events(request: web.Request, stream: _Stream, starts_at: str) -> web.StreamResponse:
    reply = web.StreamResponse(headers={hdrs.CONTENT_TYPE: "text/event-stream"})
    await reply.prepare(request)
    # An id with no data raises no event, and lets a client that drops before the first change resume from here.
    await reply.write(f"id: {starts_at}\n\n".encode() if starts_at else b":\n\n")

    async def send() -> None:
        async for cursor, message in stream:
            await reply.write(b"id: %b\ndata: %b\n\n" % (cursor.encode(), message))

    async def keep_alive() -> None:
        while True:
            await asyncio.sleep(KEEP_ALIVE_S)
            await reply.write(b":\n\n")

    if error := await _race(send(), keep_alive()):
        await reply.write(b"event: error\ndata: %b\n\n" % errors.body(errors.as_refusal(error)))
    return reply


async def _race(*work: Coroutine[Any, Any, None]) -> Exception | None:
    """Runs until one of them ends. Gives the error that ended it, unless that is only the client leaving."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        endings = await asyncio.gather(*tasks, return_exceptions=True)
    return next((e for e in endings if isinstance(e, Exception) and not isinstance(e, ConnectionError)), None)
