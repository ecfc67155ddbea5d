"""The SDK's only I/O, in an asyncio form and a blocking one.

All else is written once, as coroutines over a `Transport`. The blocking transport never suspends, so those same
coroutines run to their end without an event loop.
"""

import asyncio
import queue
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, Protocol

import grpc

from nsp_client.endpoint import Address, Endpoint
from nsp_client.errors import NSPConnectionError, NSPError, translate
from nsp_client.v1.service_pb2 import WatchRequest, WatchResponse
from nsp_client.v1.service_pb2_grpc import SubstrateServiceStub

_OPTIONS = [
    # http_proxy would capture loopback channels.
    ("grpc.enable_http_proxy", 0),
    # Nothing may send an action twice.
    ("grpc.enable_retries", 0),
    # A new channel must not inherit an old one's back-off.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
    # A call or a watch over a link that has gone silent ends within 20 s.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Inbox(Protocol):
    """A watch's messages, read ahead up to a limit. Past that, the daemon holds back and merges them."""

    async def get(self, timeout: float | None) -> WatchResponse | NSPError | None:
        """The next message, the error that ended the stream, or None if the time ran out."""

    def close(self) -> None: ...


class Transport(ABC):
    def __init__(self, address: Address, timeout: float) -> None:
        self.timeout = timeout
        self._address = address
        self._endpoint: Endpoint | None = None
        self._channel: Any = None
        self._stub: Any = None

    @property
    def is_closed(self) -> bool:
        return self._channel is None

    @abstractmethod
    async def call(self, method: str, request: Any, *, waits: float = 0) -> Any:
        """`waits` is how long the daemon has been asked to wait, which is added to the deadline."""

    @abstractmethod
    async def watch(self, request: WatchRequest, max_queue: int) -> Inbox: ...

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    def _open(self, flavour: Any, endpoint: Endpoint) -> Endpoint:
        if endpoint.credentials:
            self._channel = flavour.secure_channel(endpoint.target, endpoint.credentials, _OPTIONS)
        else:
            self._channel = flavour.insecure_channel(endpoint.target, _OPTIONS)
        self._stub, self._endpoint = SubstrateServiceStub(self._channel), endpoint
        return endpoint

    def failure(self, error: grpc.RpcError | None, endpoint: Endpoint, method: str) -> NSPError:
        if error is None:
            return NSPConnectionError("The daemon ended the watch, because it is shutting down.", "unavailable")
        failure = translate(error, endpoint.target, may_have_acted=method == "Execute")
        if isinstance(failure, NSPConnectionError) and self._endpoint is endpoint:
            self._endpoint = None
        return failure


class AsyncTransport(Transport):
    _loop: asyncio.AbstractEventLoop | None = None

    async def call(self, method: str, request: Any, *, waits: float = 0) -> Any:
        endpoint = await self._connect()
        try:
            return await getattr(self._stub, method)(request, metadata=endpoint.metadata, timeout=self.timeout + waits)
        except grpc.RpcError as error:
            raise self.failure(error, endpoint, method) from None

    async def watch(self, request: WatchRequest, max_queue: int) -> Inbox:
        endpoint = await self._connect()
        return _AsyncInbox(self._stub.Watch(request, metadata=endpoint.metadata), max_queue, self, endpoint)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        channel, self._channel, self._endpoint = self._channel, None, None
        if channel and self._loop is asyncio.get_running_loop():
            await channel.close()

    async def _connect(self) -> Endpoint:
        loop = asyncio.get_running_loop()
        if self._endpoint and self._loop is loop:
            return self._endpoint
        address = self._address
        endpoint = await asyncio.to_thread(address.resolve) if address.base_url else address.resolve()
        if self._endpoint and self._loop is loop:
            return self._endpoint
        self._loop = loop
        return self._open(grpc.aio, endpoint)


class _AsyncInbox:
    def __init__(self, call: Any, max_queue: int, transport: Transport, endpoint: Endpoint) -> None:
        self._call = call
        self._queue: asyncio.Queue[WatchResponse | NSPError] = asyncio.Queue(max_queue)
        self._is_closed = False
        self._reader = asyncio.create_task(self._read(transport, endpoint))

    async def get(self, timeout: float | None) -> WatchResponse | NSPError | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                return await self._queue.get()
        return None

    def close(self) -> None:
        self._is_closed = True
        self._reader.cancel()
        self._call.cancel()
        with suppress(asyncio.QueueFull):
            self._queue.put_nowait(_closed())

    async def _read(self, transport: Transport, endpoint: Endpoint) -> None:
        try:
            async for message in self._call:
                await self._queue.put(message)
            end = transport.failure(None, endpoint, "Watch")
        except grpc.RpcError as error:
            end = transport.failure(error, endpoint, "Watch")
        except asyncio.CancelledError:
            # This is also how grpc reports that the client was closed.
            if self._is_closed:
                raise
            end = _closed()
        await self._queue.put(end)


class BlockingTransport(Transport):
    async def call(self, method: str, request: Any, *, waits: float = 0) -> Any:
        endpoint = self._connect()
        try:
            return getattr(self._stub, method)(request, metadata=endpoint.metadata, timeout=self.timeout + waits)
        except grpc.RpcError as error:
            raise self.failure(error, endpoint, method) from None

    async def watch(self, request: WatchRequest, max_queue: int) -> Inbox:
        endpoint = self._connect()
        return _BlockingInbox(self._stub.Watch(request, metadata=endpoint.metadata), max_queue, self, endpoint)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:
        channel, self._channel, self._endpoint = self._channel, None, None
        if channel:
            channel.close()

    def _connect(self) -> Endpoint:
        return self._endpoint or self._open(grpc, self._address.resolve())


class _BlockingInbox:
    def __init__(self, call: Any, max_queue: int, transport: Transport, endpoint: Endpoint) -> None:
        self._call = call
        self._queue: queue.SimpleQueue[WatchResponse | NSPError] = queue.SimpleQueue()
        self._room = threading.Semaphore(max_queue)
        self._is_closed = False
        threading.Thread(target=self._read, args=(transport, endpoint), daemon=True).start()

    async def get(self, timeout: float | None) -> WatchResponse | NSPError | None:
        try:
            message = self._queue.get(timeout=timeout)
        except queue.Empty:
            return None
        self._room.release()
        return message

    def close(self) -> None:
        self._is_closed = True
        self._call.cancel()
        self._room.release()

    def _read(self, transport: Transport, endpoint: Endpoint) -> None:
        try:
            for message in self._call:
                self._room.acquire()
                self._queue.put(message)
            self._queue.put(transport.failure(None, endpoint, "Watch"))
        except grpc.RpcError as error:
            was_ours = self._is_closed or transport.is_closed
            self._queue.put(_closed() if was_ours else transport.failure(error, endpoint, "Watch"))


def _closed() -> NSPError:
    return NSPError("The watch was closed.", "closed")
