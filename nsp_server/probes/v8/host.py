"""What a tab and a Node process have in common, once a session is open on one."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias, TypeVar

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import NoAnswerError
from nsp_server.probes.screen import Activity, Screen
from nsp_server.probes.v8.browser.webmcp import PageTools
from nsp_server.probes.v8.devtools import Session
from nsp_server.probes.v8.waits import Waits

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
        self._waits = Waits()

    async def release(self) -> None:
        """Ends the session, unless it is a worker's, which ends with its app's. Never raises."""

    async def follow_workers(self, found: "WorkerFound") -> None:
        """Tells of each worker, as `WorkerFound` says: of those there are, and then of each new one. Never raises."""

    def call_sent(self) -> None:
        """A task that is started here sends its command right after the call's."""

    def call_ended(self) -> None:
        """It ended at once, before that command ran."""

    def check_unblocked(self) -> None:
        if self._blocked:
            raise NspError(Code.EXECUTION_TIMEOUT, self._blocked)

    async def unless_blocked(self, work: Awaitable[_T], *, may_write: bool = False, grace_s: float = 0) -> _T:
        """Gives up on the work as soon as the app is known to be blocked."""

        def error() -> Exception:
            reason = self._blocked or "The tab opened a dialog, which has been answered since. Try again."
            return NoAnswerError(reason) if may_write else NspError(Code.EXECUTION_TIMEOUT, reason)

        return await self._waits.on(work, error, grace_s)

    def _block(self, reason: str | None) -> None:
        self._blocked = reason
        if reason:
            self._waits.interrupt()


WorkerFound: TypeAlias = Callable[[str, Callable[[], Awaitable[Host]]], None]
"""Takes the URL of a worker's script, and what opens a session on it or raises `NspError`."""
