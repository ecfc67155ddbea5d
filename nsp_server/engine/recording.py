"""Notes what a person does in an app, and what comes of it, until it is learned or given up."""

import asyncio
import itertools
import secrets
from contextlib import ExitStack, aclosing, suppress

from nsp_server.engine.acting import effects
from nsp_server.engine.subject import Subject
from nsp_server.learning.demonstration import Demonstration
from nsp_server.model.effects import ActivityReport
from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import Gesture
from nsp_server.model.steps import MAX_STEPS, DoneStep
from nsp_server.probes.screen import Observation
from nsp_server.screen import portable
from nsp_server.screen.view import View

LIFETIME_S = 1800
# Each key that is typed may be a gesture.
MAX_GESTURES = 50 * MAX_STEPS
SETTLE_S = 2.0
MAX_LINES = 2000


class Recording:
    def __init__(self, subject: Subject) -> None:
        self.id = secrets.token_hex(8)
        self.subject = subject
        self.steps: list[DoneStep] = []
        self._observation: Observation | None = None
        self._is_listening = asyncio.Event()

    async def begin(self, running: "asyncio.Task[None]") -> None:
        """Returns once nothing that the person does will be missed."""
        listening = asyncio.ensure_future(self._is_listening.wait())
        await asyncio.wait([running, listening], return_when=asyncio.FIRST_COMPLETED)
        listening.cancel()
        if running.done():
            running.result()

    async def run(self) -> None:
        subject, tracker = self.subject, self.subject.tracker
        screen = tracker.screen.probe
        with subject, ExitStack() as stack, suppress(TimeoutError):
            for source in tracker.sources:
                await subject.refresh(source, fresh=True)
                subject.mark(source)
            if activity := tracker.connection.activity:
                self._observation = await activity.observe()
                stack.callback(self._observation.close)
            async with asyncio.timeout(LIFETIME_S), aclosing(screen.record()) as gestures:
                async for gesture in gestures:
                    self._is_listening.set()
                    if gesture and len(self.steps) < MAX_GESTURES:
                        self._note(gesture)

    async def demonstration(self) -> Demonstration:
        subject, tracker = self.subject, self.subject.tracker
        if tracker.ended is not None:
            raise NspError(Code.PROBE_DETACHED, f"The recording is lost. {tracker.ended}")
        gathered, report = effects.Gathered(), ActivityReport()
        if self._observation:
            with suppress(TimeoutError):
                async with asyncio.timeout(SETTLE_S):
                    await self._observation.settled()
            report = effects.visible(self._observation.report(), subject.view.may_see)
        for source in tracker.sources:
            await subject.refresh(source, fresh=True)
        run, before = Demonstration(), subject.before(tracker.model)
        run.add(self.steps, before.changes() if before else [], gathered.effects(subject, report, most=MAX_LINES))
        return run

    def _note(self, gesture: Gesture) -> None:
        tracker, numbers = self.subject.tracker, itertools.count(1)
        view = View(tracker.redactor, self.subject.view.may_see, lambda: f"e{next(numbers)}")
        view.apply(gesture.screen)
        if done := portable.step_of(view, gesture.input):
            self.steps.append(portable.redacted(done, tracker.redactor.value))
