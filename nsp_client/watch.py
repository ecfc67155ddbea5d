"""A live stream of an app's changes."""

import time
from collections.abc import Callable
from typing import Any, Self

from nsp_client import decoding
from nsp_client.errors import NSPConnectionError, NSPError, NSPInvalidRequestError, NSPTimeoutError
from nsp_client.reading import Selector, build
from nsp_client.state import StateChange, SubstrateState
from nsp_client.transport import Inbox, Transport
from nsp_client.v1.service_pb2 import WatchRequest
from nsp_client.v1.state_pb2 import ENCODING_MSGPACK
from nsp_client.v1.state_pb2 import SubstrateState as Page

RECONNECT_DELAYS_S = (0.05, 0.1, 0.25, 0.5, 1.0)

_ABSENT: Any = object()


class StateStream:
    """Live from the moment that `async with` is entered. `state` is then the state, and each event a change to it."""

    def __init__(
        self,
        transport: Transport,
        app: Selector,
        *,
        prefix: str,
        max_queue: int,
        auto_reconnect: bool,
        held: SubstrateState | None = None,
        on_state: Callable[[SubstrateState], object] = lambda _: None,
    ) -> None:
        if max_queue < 1:
            raise NSPInvalidRequestError("`max_queue` must be at least 1.", "invalid_request")
        self._transport = transport
        self._app = app
        self._prefix = prefix
        self._max_queue = max_queue
        self._auto_reconnect = auto_reconnect
        self._state = held
        self._on_state = on_state
        self._inbox: Inbox | None = None
        self._pages: list[Page] = []
        self._failures = 0
        self._is_open = False

    @property
    def state(self) -> SubstrateState:
        if self._state is None:
            raise NSPError("Enter the watch with `async with` first.", "closed")
        return self._state

    async def __aenter__(self) -> Self:
        try:
            if await self._receive(time.monotonic() + self._transport.timeout) is None:
                raise NSPTimeoutError("The daemon did not begin the watch in time.", "deadline_exceeded")
        except BaseException:
            self._drop()
            raise
        # A pid may come to name another app, so any reconnection names this one.
        self._app = Selector(app_id=self.state.app_id, window_id=self.state.context.window_id or "")
        self._is_open = True
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> StateChange:
        if (event := await self.next()) is None:
            raise StopAsyncIteration
        return event

    async def close(self) -> None:
        self._is_open = False
        self._drop()

    async def next(self, timeout: float | None = None) -> StateChange | None:
        """The next change; None if the time runs out, or once the stream is closed."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while self._is_open:
            sequence = self.state.sequence
            try:
                event = await self._receive(deadline)
            except NSPError as error:
                if not await self._recover(error, deadline):
                    return None
                continue
            # Resuming begins with an empty delta if nothing was missed.
            if event is None or event.resync_reason or event.sequence != sequence:
                return event
        return None

    async def _recover(self, error: NSPError, deadline: float | None) -> bool:
        self._drop()
        if error.code == "closed" or not (self._auto_reconnect and isinstance(error, NSPConnectionError)):
            self._is_open = False
            if error.code == "closed":
                return False
            raise error
        delay = RECONNECT_DELAYS_S[min(self._failures, len(RECONNECT_DELAYS_S) - 1)]
        self._failures += 1
        left = delay if deadline is None else deadline - time.monotonic()
        await self._transport.sleep(max(min(delay, left), 0))
        return left >= delay

    async def _receive(self, deadline: float | None) -> StateChange | None:
        if self._inbox is None:
            cursor = self._state.cursor if self._state else ""
            request = build(WatchRequest, **self._app, prefix=self._prefix, cursor=cursor, encoding=ENCODING_MSGPACK)
            self._inbox = await self._transport.watch(request, self._max_queue)
        inbox = self._inbox
        while (message := await inbox.get(deadline and max(deadline - time.monotonic(), 0))) is not None:
            if isinstance(message, NSPError):
                raise message
            self._failures = 0
            if message.HasField("delta"):
                delta = message.delta
                new = decoding.advanced(self.state, delta)
                return self._event(new, decoding.unpack(delta.packed_values), list(delta.removed_keys), None)
            self._pages.append(message.snapshot)
            if not message.more:
                new, self._pages = decoding.snapshot(self._pages), []
                old = self._state.objects if self._state else new.objects
                values = {key: value for key, value in new.objects.items() if not same(old.get(key, _ABSENT), value)}
                removed = [key for key in old if key not in new.objects]
                return self._event(new, values, removed, decoding.SNAPSHOT_REASONS.get(message.reason, "unknown"))
        return None

    def _event(self, new: SubstrateState, values: dict[str, Any], removed: list[str], why: str | None) -> StateChange:
        self._state = new
        self._on_state(new)
        changed = [*values, *removed]
        return StateChange(new.pid, new.app_id, new.sequence, new.captured_at, changed, values, removed, new, why)

    def _drop(self) -> None:
        if self._inbox:
            self._inbox.close()
        self._inbox, self._pages = None, []


def same(a: Any, b: Any) -> bool:
    """Equality as JavaScript's values have it: `True` is not `1`, and NaN is NaN."""
    return isinstance(a, bool) == isinstance(b, bool) and (a == b or (a != a and b != b))
