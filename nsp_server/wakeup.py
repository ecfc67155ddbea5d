"""Wakes those who wait for a change, a few at each turn of the event loop.

grpc.aio accepts one new call per turn. If hundreds of watchers ran in the same turn, a burst of calls would queue
behind them for seconds.
"""

import asyncio
from collections import deque

PER_TURN = 8


class Wakeup:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Future[None], None] = {}
        self._due: deque[asyncio.Future[None]] = deque()

    async def wait(self) -> None:
        waiter = asyncio.get_running_loop().create_future()
        self._waiting[waiter] = None
        try:
            await waiter
        finally:
            self._waiting.pop(waiter, None)

    def wake_all(self) -> None:
        is_under_way = bool(self._due)
        self._due.extend(self._waiting)
        self._waiting.clear()
        if not is_under_way:
            self._wake_some()

    def _wake_some(self) -> None:
        for _ in range(min(PER_TURN, len(self._due))):
            if not (waiter := self._due.popleft()).done():
                waiter.set_result(None)
        if self._due:
            asyncio.get_running_loop().call_soon(self._wake_some)
