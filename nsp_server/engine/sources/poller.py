"""Keeps captures coming while somebody waits on an app. With nobody waiting, the app is left alone."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from nsp_server.engine.sources.pacing import Pacing
from nsp_server.tasks import Tasks


class Poller:
    def __init__(self, pacing: Pacing, capture: Callable[[], Awaitable[bool]], listen: Callable[[], None]) -> None:
        """`capture` says whether the app is still there. `listen` asks the app for a push at its next change."""
        self.followers = 0
        # The app has said that it changed, since the last capture began.
        self.pushed = False
        self._pacing = pacing
        self._capture = capture
        self._listen = listen
        self._tasks = Tasks()
        self._nap: asyncio.Future[None] | None = None

    @contextmanager
    def following(self) -> Iterator[None]:
        if not self.followers:
            self._tasks.start(self._poll())
        self.followers += 1
        self._wake()
        try:
            yield
        finally:
            self.followers -= 1
            if not self.followers:
                self._tasks.cancel()

    def push(self) -> None:
        self.pushed = True
        self._wake()

    def _wake(self) -> None:
        if self._nap and not self._nap.done():
            self._nap.set_result(None)

    async def _poll(self) -> None:
        while True:
            if (wait := self._pacing.next_capture(pushed=self.pushed) - time.monotonic()) > 0.0005:
                if not self.pushed:
                    self._listen()
                self._nap = asyncio.get_running_loop().create_future()
                await asyncio.wait([self._nap], timeout=wait)
            elif not await self._capture():
                return
