"""What a tab and a Node process have in common, once a session is open on one."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeAlias, TypeVar

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import NoAnswerError
from nsp_server.probes.screen import Activity, Screen
from nsp_server.probes.v8.browser.webmcp import PageTools
from nsp_server.probes.v8.devtools import Session

_T = TypeVar("_T")


class Host:
    screen: Screen | None = None
    activity: Activity | None = None
    tools: PageTools | None = None

    def __init__(self, session: Session, pid: int, *, is_web_worker: bool = False) -> None:
        self.session = session
        self.pid = pid
        self.is_node = session.id is None
        self.is_page = not (self.is_node or is_web_worker)
        # Why the app can run no code for now, and what to do about it.
        self._blocked: str | None = None
        self._waits: set[asyncio.Timeout] = set()

    async def release(self) -> None:
        """Ends the session, unless it is a worker's, which ends with its app's. Never raises."""

    async def follow_workers(self, found: "WorkerFound") -> None:
        """Tells of each worker, as `WorkerFound` says: of those there are, and then of each new one. Never raises."""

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


WorkerFound: TypeAlias = Callable[[str, Callable[[], Awaitable[Host]]], None]
"""Takes the URL of a worker's script, and what opens a session on it or raises `NspError`."""
