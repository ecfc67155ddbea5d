"""Waits for what an action has set off: its writes, its page loads, and its condition."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from nsp_server.engine import verify
from nsp_server.engine.acting import effects
from nsp_server.engine.acting.tabs import Tabs
from nsp_server.engine.sources.source import Source
from nsp_server.engine.subject import Subject
from nsp_server.model.effects import ActivityReport
from nsp_server.model.errors import Code, NspError
from nsp_server.model.results import Verification
from nsp_server.probes.screen import Observation

# How long the captures that follow an action may take, where no condition needs them.
CAPTURE_S = 3.0
# How long the app gets to take in the answers to its writes, before a condition is believed.
DIGEST_S = 1.0
# For a condition that is given one last look.
LAST_LOOK_MS = 100

_T = TypeVar("_T")


async def _unless(work: Coroutine[Any, Any, _T], interruption: Coroutine[Any, Any, None]) -> _T | None:
    """The work's result, or None if the interruption came first."""
    working, waiting = asyncio.ensure_future(work), asyncio.ensure_future(interruption)
    try:
        await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        working.cancel()
        waiting.cancel()


class Aftermath:
    def __init__(self, subject: Subject, tabs: Tabs, gathered: effects.Gathered, timeout_ms: int) -> None:
        self._subject = subject
        self._tabs = tabs
        self._gathered = gathered
        self._timeout_s = timeout_ms / 1000
        self._observation: Observation | None = None
        self._may_see = subject.tracker.screen.may_see(subject.key)

    @property
    def has_died(self) -> bool:
        return self._subject.tracker.ended is not None and not self._gathered.has_left

    async def observe(self, *, is_brief: bool = False) -> None:
        """Begins, or begins again, to note what the app does."""
        self.close()
        tracker = self._subject.tracker
        if activity := tracker.connection.activity:
            try:
                self._observation = await activity.observe(is_brief=is_brief)
            except NspError as error:
                raise tracker.explained(error) from None

    def close(self) -> None:
        if self._observation:
            self._observation.close()
        self._observation = None

    def report(self) -> ActivityReport:
        if self._observation is None:
            return ActivityReport()
        report = self._observation.report()
        return effects.visible(report, self._may_see) if self._subject.key.apps else report

    def has_activity(self) -> bool:
        return effects.is_active(self.report())

    async def dialog_opens(self) -> None:
        await self._until(lambda report: report.dialog is not None)

    async def settle(self, timeout_ms: int) -> None:
        if observation := self._observation:
            if not await _within(timeout_ms / 1000, observation.settled()):
                await _within(self._timeout_s, observation.answered())
            self._outdate()
        await self._follow()

    async def prove(self, condition: verify.Condition, timeout_ms: int) -> Verification:
        """The condition is believed only once the writes that the action has sent so far are answered."""
        await self._await_answers()
        deadline = time.monotonic() + timeout_ms / 1000
        left_ms = timeout_ms
        while True:
            writes = len(effects.own_writes(self.report()))
            try:
                verification = await self._wait_for(condition, left_ms)
            except NspError as error:
                verification = verify.interrupted(condition, error)
                if error.code != Code.PROBE_DETACHED or self._gathered.has_left or not self._observation:
                    return verification
            if verification.poll_cycles == 1 or not self._observation:
                return verification
            tracker = self._subject.tracker
            if verification.passed or tracker.ended is not None:
                await self._await_answers()
            has_written = verification.passed and len(effects.own_writes(self.report())) > writes
            if not (has_written or self._subject.tracker is not tracker) or time.monotonic() > deadline + DIGEST_S:
                return verification
            left_ms = max(LAST_LOOK_MS, round((deadline - time.monotonic()) * 1000))

    async def capture(self, kinds: Iterable[type[Source]]) -> None:
        """Brings these sources up to date, as far as the app lets it."""
        subject = self._subject
        for _ in range(2):
            tracker = subject.tracker
            sources = [source for source in tracker.sources if type(source) in kinds and source.exists]
            if stale := [source for source in sources if not (source.is_current and subject.ledger(source).sequence)]:
                refreshes = (subject.refresh(source, fresh=False) for source in stale)
                await _within(CAPTURE_S, asyncio.gather(*refreshes, return_exceptions=True))
            if tracker.ended is None:
                return
            await self._await_answers()

    async def await_late_writes(self) -> None:
        """One that went out during the last captures is not yet one that got no answer."""
        if self._observation and any(each.request.status is None for each in effects.own_writes(self.report())):
            await _within(DIGEST_S, self._observation.answered())

    async def name_new_tabs(self) -> None:
        for window_id in self.report().opened[:10]:
            if app_id := await self._tabs.app_in(window_id, self._subject.key):
                self._gathered.opened.append(app_id)

    async def _wait_for(self, condition: verify.Condition, timeout_ms: int) -> Verification:
        def is_hopeless(report: ActivityReport) -> bool:
            if condition.names_effects:
                self._subject.tracker.nudge()
            has_failed = any(effects.has_failed(write.request) for write in effects.own_writes(report))
            return (
                report.dialog is not None
                or any(error.is_from_handler for error in report.errors)
                or (has_failed and not condition.names_effects)
            )

        if self._observation is None:
            return await verify.wait_for(condition, timeout_ms, fresh=False)
        if not is_hopeless(self.report()):
            waiting = verify.wait_for(condition, timeout_ms, fresh=False)
            if verification := await _unless(waiting, self._until(is_hopeless)):
                return verification
            await self._await_answers()
        return await verify.wait_for(condition, LAST_LOOK_MS, fresh=False)

    async def _until(self, is_met: Callable[[ActivityReport], bool]) -> None:
        while self._observation and not is_met(self.report()):
            await self._observation.changed()
        if self._observation is None:
            await asyncio.Event().wait()

    async def _await_answers(self) -> None:
        if observation := self._observation:
            await _within(self._timeout_s, observation.answered())
            if self.has_activity():
                if effects.own_writes(self.report()):
                    await _within(DIGEST_S, observation.settled())
                self._outdate()
        await self._follow()

    async def _follow(self) -> None:
        subject = self._subject
        if subject.tracker.ended is not None and self.report().navigated_to and not self._gathered.has_left:
            was = subject.tracker.app_id
            self._gathered.has_left = not await self._tabs.follow(subject)
            if subject.tracker.app_id != was:
                self._gathered.opened.append(subject.tracker.app_id)

    def _outdate(self) -> None:
        for source in self._subject.tracker.sources:
            source.acted()


async def _within(seconds: float, work: Awaitable[object]) -> bool:
    with suppress(TimeoutError, NspError):
        async with asyncio.timeout(seconds):
            await work
            return True
    return False
