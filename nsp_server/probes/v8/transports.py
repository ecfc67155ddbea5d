"""The two ways that DevTools messages travel: a WebSocket, and a stream in which each ends with a NUL."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from nsp_server import system
from nsp_server.probes.wire import MAX_MESSAGE_BYTES

if TYPE_CHECKING:
    import aiohttp

# Enough of a message to hold its id.
_HEAD_BYTES = 64


class Receiver(Protocol):
    def received(self, message: bytes) -> None: ...

    def dropped(self, head: bytes) -> None:
        """A message that began like this was too large to keep."""

    def disconnected(self) -> None: ...


class Transport(Protocol):
    def send(self, message: bytes) -> None: ...

    def close(self) -> None: ...


class Stream(asyncio.Protocol):
    """The framing of Chromium's debugging pipe, which the relay and Node's agent share."""

    def __init__(self, receiver: Receiver, limit: int = MAX_MESSAGE_BYTES) -> None:
        self._receiver = receiver
        self._limit = limit
        self._parts: list[bytes] = []
        self._size = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast("asyncio.Transport", transport)

    def data_received(self, data: bytes) -> None:
        *ends, rest = data.split(b"\0")
        for end in ends:
            self._keep(end)
            message, size = b"".join(self._parts), self._size
            self._parts, self._size = [], 0
            if size > self._limit:
                self._receiver.dropped(message)
            else:
                self._receiver.received(message)
        if rest:
            self._keep(rest)

    def connection_lost(self, exc: Exception | None) -> None:
        self._receiver.disconnected()

    def send(self, message: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(message + b"\0")

    def close(self) -> None:
        self.transport.abort()

    def _keep(self, part: bytes) -> None:
        self._parts.append(part)
        self._size += len(part)
        if self._size > self._limit:
            self._parts = [b"".join(part[:_HEAD_BYTES] for part in self._parts[:_HEAD_BYTES])[:_HEAD_BYTES]]


async def open_stream(path: Path, receiver: Receiver) -> Stream:
    await system.connect(path, stream := Stream(receiver))
    return stream


class _WebSocket:
    def __init__(
        self, http: "aiohttp.ClientSession", socket: "aiohttp.ClientWebSocketResponse", receiver: Receiver
    ) -> None:
        self._outbox = asyncio.Queue[bytes | None]()
        self.finished = asyncio.create_task(self._run(http, socket, receiver))

    def send(self, message: bytes) -> None:
        self._outbox.put_nowait(message)

    def close(self) -> None:
        self._outbox.put_nowait(None)

    async def _run(
        self, http: "aiohttp.ClientSession", socket: "aiohttp.ClientWebSocketResponse", receiver: Receiver
    ) -> None:
        from aiohttp import WSMsgType

        reader = asyncio.create_task(_read(socket, receiver.received))
        reader.add_done_callback(lambda _: self.close())
        try:
            while (message := await self._outbox.get()) is not None:
                await socket.send_frame(message, WSMsgType.TEXT)
        except OSError:
            pass
        finally:
            reader.cancel()
            # Not the closing handshake: a stopped browser would never finish it.
            await http.close()
            receiver.disconnected()


async def _read(socket: "aiohttp.ClientWebSocketResponse", deliver: Callable[[bytes], None]) -> None:
    async for message in socket:
        if not isinstance(message.data, str):
            return
        deliver(message.data.encode())


async def open_websocket(url: str, receiver: Receiver) -> Transport:
    """Raises `OSError` if the endpoint is not there or turns us away."""
    import aiohttp

    # No deadline: in chrome://inspect mode the handshake waits for the user's answer.
    http = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout())
    try:
        return _WebSocket(http, await http.ws_connect(url, max_msg_size=MAX_MESSAGE_BYTES), receiver)
    except BaseException as error:
        await http.close()
        if isinstance(error, aiohttp.ClientError):
            raise ConnectionError(str(error)) from error
        raise
