"""When a source is captured. Captures are differences, so they are taken and absorbed strictly in turn."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from uuid6 import uuid7

from nsp_server.access.keys import OWNER, Key
from nsp_server.engine.sources.pacing import Pacing
from nsp_server.engine.sources.poller import Poller
from nsp_server.model.capture import Cut
from nsp_server.model.errors import NspError
from nsp_server.model.ledger import Baseline, Ledger
from nsp_server.model.state import Stamp
from nsp_server.model.values import Value
from nsp_server.tasks import Tasks

if TYPE_CHECKING:
    from nsp_server.engine.tracker import Tracker

# An attach may have to compile its agent first, and a slow tier may have a large heap to read.
SLOW_WORK_TIMEOUT_S = 90.0
RETRY_S = 0.25

_log = logging.getLogger(__name__)


class Source(ABC):
    stamp: Stamp

    def __init__(self, tracker: "Tracker") -> None:
        self.capture_count = 0
        self._tracker = tracker
        self._pacing = Pacing()
        self._tasks = Tasks()
        self._turn = asyncio.Lock()
        self._began_at = float("-inf")
        self._needs_full = True
        self._starts = 0
        self._capturing: asyncio.Task[None] | None = None
        self._deadline: asyncio.Timeout | None = None
        self._rests: dict[Ledger, tuple[float, Baseline]] = {}
        self._lasting = ExitStack()
        self.poller = Poller(self._pacing, self._poll, self._listen)

    @property
    def exists(self) -> bool:
        return True

    @property
    def ledgers(self) -> list[Ledger]:
        return [self.ledger_for(OWNER)]

    @property
    def is_current(self) -> bool:
        """Whether the ledger has the effect of the last action."""
        return self._began_at >= self._pacing.acted_at

    async def refresh(self, *, fresh: bool) -> bool:
        """Brings the ledger up to date, and says whether it already was."""
        self._tracker.check_alive()
        since = self._oldest_allowed(fresh)
        was_current = self._began_at >= since
        while self._began_at < since:
            # Callers share one capture, and none of them may cancel it: its difference would be lost.
            self._capturing = self._capturing or self._tasks.start(self._capture_in_turn())
            await asyncio.shield(self._capturing)
            self._tracker.check_alive()
        return was_current

    async def refresh_prefix(self, prefix: str, *, fresh: bool) -> bool:
        """As `refresh`, for the keys that start with the prefix at least."""
        return await self.refresh(fresh=fresh)

    async def fetch(self, key: str) -> tuple[dict[str, Value], tuple[Cut, ...]]:
        """Reads one subtree under wider limits, if this source has any."""
        return {}, ()

    def acted(self) -> None:
        """No earlier capture may be served from now on."""
        self._pacing.acted_at = time.monotonic()

    def rest(self) -> None:
        """What changes from now on is no action's doing."""
        for _, baseline in self._rests.values():
            baseline.restart()

    def rest_of(self, ledger: Ledger) -> tuple[float, Baseline]:
        """Since when the ledger has been followed, and its state when the last action ended."""
        if ledger not in self._rests:
            self._rests[ledger] = time.monotonic(), self._lasting.enter_context(ledger.baseline())
        return self._rests[ledger]

    def start_over(self) -> None:
        self._needs_full, self._began_at = True, float("-inf")
        self._starts += 1

    def allow_slow_work(self) -> None:
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + SLOW_WORK_TIMEOUT_S)

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """No capture runs meanwhile."""
        async with self._turn:
            yield

    @abstractmethod
    def ledger_for(self, key: Key) -> Ledger: ...

    @abstractmethod
    async def _capture(self, *, full: bool, began: float) -> None:
        """Takes one capture, and absorbs it."""

    def _oldest_allowed(self, fresh: bool) -> float:
        now = time.monotonic()
        return now if fresh else max(now - self._tracker.config.cache_ms / 1000, self._pacing.acted_at)

    def _listen(self) -> None:  # noqa: B027
        """Asks for a push at the next change, if this source must ask."""

    async def _capture_in_turn(self) -> None:
        try:
            async with self._in_turn() as (began, full):
                await self._capture(full=full, began=began)
        finally:
            self._capturing = None

    @asynccontextmanager
    async def _in_turn(self) -> AsyncIterator[tuple[float, bool]]:
        """Around work that may walk. It gives the time, and whether the walk must be full."""
        try:
            async with asyncio.timeout(self._tracker.config.capture_timeout_ms / 1000) as deadline, self._turn:
                began, self.poller.pushed, self._deadline = time.monotonic(), False, deadline
                # Until this capture is in the ledger, the probe's last walk and ours may differ.
                full, self._needs_full, starts = self._needs_full, True, self._starts
                try:
                    yield began, full
                finally:
                    self._deadline = None
                # A reader that came meanwhile has yet to get a full capture.
                if self._starts == starts:
                    self._needs_full = False
                else:
                    self._began_at = float("-inf")
        except (NspError, TimeoutError) as error:
            raise self._tracker.explained(error) from None

    def _absorbed(self, began: float, arrived: float, *, walk_ms: float, visited: int, kept: int, tier: str) -> None:
        now = time.monotonic()
        self._began_at = began
        self.capture_count += 1
        for ledger in self.ledgers:
            if ledger.sequence:
                self.rest_of(ledger)
        self.stamp = Stamp(
            capture_id=str(uuid7()),
            captured_at=time.time() - (now - arrived),
            capture_latency_ms=round((arrived - began) * 1000),
            labeling_latency_ms=round((now - arrived) * 1000),
            raw_object_count=max(visited, kept),
            filtered_object_count=kept,
            probe_tier=tier,
        )
        # The app reports its own time, so it is believed only as far as our clock agrees.
        self._pacing.captured(now, min(walk_ms, (arrived - began) * 1000))

    async def _poll(self) -> bool:
        try:
            await self.refresh(fresh=True)
        except NspError:
            await asyncio.sleep(RETRY_S)
        except Exception:
            _log.exception("capture failed", extra={"app_id": self._tracker.app_id})
            self._tracker.lost("NSP failed to read the app. The daemon's log has the cause.")
        return self._tracker.ended is None
