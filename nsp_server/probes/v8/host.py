"""What a tab and a Node process have in common, once a session is open on one."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import NoAnswerError
from nsp_server.probes.screen import Activity, Screen
from nsp_server.probes.v8.devtools import Session

_T = TypeVar("_T")


class Host:
    screen: Screen | None = None
    activity: Activity | None = None

    def __init__(self, session: Session, pid: int) -> None:
        self.session = session
        self.pid = pid
        # Why the app can run no code for now, and what to do about it.
        self._blocked: str | None = None
        self._waits: set[asyncio.Timeout] = set()

    async def release(self) -> None:
        """Ends the session. Never raises."""
        raise NotImplementedError

    def check_unblocked(self) -> None:
        if self._blocked:
            raise NspError(Code.EXECUTION_TIMEOUT, self._blocked)

    async def unless_blocked(self, work: Awaitable[_T], *, may_write: bool = False) -> _T:
        """Gives up on the work as soon as the app is known to be blocked."""
        wait = asyncio.timeout(None)
        try:
            async with wait:
                self._waits.add(wait)
                return await work
        except TimeoutError:
            if not wait.expired():
                raise
            reason = self._blocked or "The tab opened a dialog, which has been answered since. Try again."
            raise NoAnswerError(reason) if may_write else NspError(Code.EXECUTION_TIMEOUT, reason) from None
        finally:
            self._waits.discard(wait)

    def _block(self, reason: str | None) -> None:
        self._blocked = reason
        while reason and self._waits:
            self._waits.pop().reschedule(0)
