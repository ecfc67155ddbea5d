"""Work that is given up as soon as the app is known to be unable to answer."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

_T = TypeVar("_T")


class Waits:
    def __init__(self) -> None:
        self._open: set[asyncio.Timeout] = set()

    async def on(self, work: Awaitable[_T], error: Callable[[], Exception]) -> _T:
        """The work's result. Raises `error()` if it is interrupted."""
        wait = asyncio.timeout(None)
        try:
            async with wait:
                self._open.add(wait)
                return await work
        except TimeoutError:
            if wait.expired():
                raise error() from None
            raise
        finally:
            self._open.discard(wait)

    def interrupt(self) -> None:
        while self._open:
            self._open.pop().reschedule(0)
