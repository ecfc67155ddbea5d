"""Work that is given up as soon as the app is known to be unable to answer."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

_T = TypeVar("_T")


class Waits:
    def __init__(self) -> None:
        self._open: dict[asyncio.Timeout, float] = {}

    async def on(self, work: Awaitable[_T], error: Callable[[], Exception], grace_s: float = 0) -> _T:
        """The work's result. Raises `error()` if it is interrupted, and does not end within `grace_s` of that."""
        wait = asyncio.timeout(None)
        try:
            async with wait:
                self._open[wait] = grace_s
                return await work
        except TimeoutError:
            if wait.expired():
                raise error() from None
            raise
        finally:
            self._open.pop(wait, None)

    def interrupt(self) -> None:
        while self._open:
            wait, grace_s = self._open.popitem()
            wait.reschedule(asyncio.get_running_loop().time() + grace_s)
