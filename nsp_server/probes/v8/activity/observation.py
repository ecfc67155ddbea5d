"""What one action sets off in a tab, and the wait for it to end."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from nsp_server.model.effects import ActivityReport, SeenError
from nsp_server.probes.v8.activity.downloads import Transfer
from nsp_server.probes.v8.activity.loads import Loads
from nsp_server.probes.v8.activity.requests import Leg, Requests
from nsp_server.probes.v8.activity.sockets import Sockets
from nsp_server.probes.v8.browser.dialogs import DialogError, Dialogs
from nsp_server.probes.v8.browser.frames import GONE, Document, Frames, HelperError
from nsp_server.probes.v8.screen.early import EarlyCaptures

# Longer timers take a message away or repeat something. Shorter ones put off the action's own work.
SHORT_TIMER_S = 1.0
# The page's timers and drawing get this long at a stretch.
PAGE_S = 2.0
# How long a read may take before it is taken for a long poll. It may lead to a write, as a fetch of a token does.
READ_S = 3.0
READ_BEFORE_WRITE_S = 1.0
# Each round waits for the page, and then for the requests that it has sent meanwhile.
MAX_ROUNDS = 8
MAX_REPEATS = 4
MAX_REQUESTS = 500


class TabObservation:
    def __init__(
        self,
        frames: Frames,
        dialogs: Dialogs,
        requests: Requests,
        sockets: Sockets,
        loads: Loads,
        early: EarlyCaptures,
        on_close: Callable[["TabObservation"], None],
    ) -> None:
        self.began = time.monotonic()
        self.began_at = time.time()
        self.legs: list[Leg] = []
        self.errors: dict[object, SeenError] = {}
        self.url_before = frames.url(frames.top)
        self.navigated_to: str | None = None
        self.transfers: list[Transfer] = []
        # By target id: whether the tab has begun to show its page.
        self.tabs: dict[str, bool] = {}
        # What the page has announced and has not come yet: for each kind, until when each is waited for.
        self.expected: dict[str, list[float]] = {}
        self._frames = frames
        self._dialogs = dialogs
        self._requests = requests
        self._sockets = sockets
        self._loads = loads
        self._early = early
        self._wakeup = frames.wakeup
        self._on_close: Callable[[TabObservation], None] | None = on_close
        self._dialog_before = dialogs.open
        self._reported = ActivityReport()

    def add(self, leg: Leg) -> None:
        if len(self.legs) < MAX_REQUESTS or (leg.is_write and len(self.legs) < 10 * MAX_REQUESTS):
            self.legs.append(leg)

    def expect(self, kind: str, wait_s: float) -> None:
        self.expected.setdefault(kind, []).append(time.monotonic() + wait_s)

    def fulfil(self, kind: str) -> bool:
        return bool(self.expected.get(kind) and self.expected[kind].pop(0))

    def report(self) -> ActivityReport:
        self._reported = self._report()
        return self._reported

    async def changed(self) -> None:
        while self._report() == self._reported:
            await self._wakeup.wait()

    async def answered(self) -> None:
        with suppress(DialogError):
            is_at_rest = await self._dialogs.unless_open(self._early.shows_rest())
            self._early.is_final = is_at_rest and not self.legs and self._deadline(0) <= time.monotonic()
        if not self._early.is_final:
            await self._wait("finishWork", READ_BEFORE_WRITE_S)

    async def settled(self) -> None:
        await self._wait("settle", READ_S)

    def close(self) -> None:
        self._early.outdate()
        if on_close := self._on_close:
            self._on_close = None
            on_close(self)

    def _report(self) -> ActivityReport:
        for leg in self.legs:
            self._requests.judge(leg)
        return ActivityReport(
            requests=[leg.seen() for leg in self.legs if leg.is_reported],
            errors=list(self.errors.values()),
            navigated_to=self.navigated_to,
            opened=[tab for tab, is_showing in self.tabs.items() if is_showing],
            lost_socket=self._sockets.lost,
            dialog=None if self._dialogs.open is self._dialog_before else self._dialogs.text,
            downloads=[each.download for each in self.transfers if each.download],
        )

    async def _wait(self, method: str, read_s: float) -> None:
        self._early.outdate()
        with suppress(DialogError):
            await self._dialogs.unless_open(self._rounds(method, read_s))

    async def _rounds(self, method: str, read_s: float) -> None:
        for _ in range(MAX_ROUNDS):
            await self._outside(read_s)
            before = self._progress()
            documents = [*filter(self._takes_part, self._frames.documents.values())]
            await asyncio.gather(*(self._inside(document, method) for document in documents))
            if self._progress() == before and self._deadline(read_s) <= time.monotonic():
                return
        await self._outside(0)

    def _takes_part(self, document: Document) -> bool:
        """Another app's frame, such as an advertisement, is busy with things of its own."""
        frames, frame = self._frames, document.frame
        is_own = frames.identity(frame) == frames.identity(frames.top)
        return is_own or frame == self._requests.operated_frame or document.created_at > self.began

    def _progress(self) -> object:
        """Differs once the page has had news that it may act on. A request that it repeats is none."""
        news = {(leg.sighting.method, leg.sighting.url.partition("?")[0]) for leg in self.legs if not leg.is_polling}
        return news, self._frames.documents.get(self._frames.top)

    async def _inside(self, document: Document, method: str) -> None:
        with suppress(*GONE, HelperError, TimeoutError):
            work = document.call(object, method, SHORT_TIMER_S * 1000, PAGE_S * 1000)
            # A frame in another process may hang by itself.
            await (work if document.session is self._frames.session else asyncio.wait_for(work, PAGE_S))

    async def _outside(self, read_s: float) -> None:
        while (left := self._deadline(read_s) - time.monotonic()) > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(None if left == math.inf else left):
                    await self._wakeup.wait()

    def _deadline(self, read_s: float) -> float:
        if self._frames.session.closed is not None:
            return 0
        if not all(each.is_over for each in self.transfers):
            return math.inf
        deadlines = [self._loads.deadline(self.began), *(until for kind in self.expected.values() for until in kind)]
        repeats = Counter[str]()
        for leg in self.legs:
            self._requests.judge(leg)
            # A read that is sent again and again is a poll that the action has started.
            repeats[path := leg.sighting.url.partition("?")[0]] += not leg.is_polling
            if leg.is_write or repeats[path] <= MAX_REPEATS:
                deadlines.append(leg.deadline(read_s))
        return max(deadlines)
