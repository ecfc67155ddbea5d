"""One attached app: its connection, its sources, and those who wait for them to change."""

import asyncio
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, contextmanager

from msgspec import structs

from nsp_server.config import Config
from nsp_server.engine.action_lock import ActionLock
from nsp_server.engine.held_call import HeldCall
from nsp_server.engine.schema import SchemaVersion
from nsp_server.engine.sources.model import ModelSource
from nsp_server.engine.sources.screen import ScreenSource
from nsp_server.engine.sources.source import SLOW_WORK_TIMEOUT_S, Source
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.apps import Candidate
from nsp_server.model.errors import Code, NspError
from nsp_server.model.ledger import Ledger
from nsp_server.probes.interface import AttachOptions, Connection, Probe
from nsp_server.redaction.redactor import Redactor
from nsp_server.screen import actions as screen_actions
from nsp_server.signatures.model import LearnedAction, Signature
from nsp_server.wakeup import Wakeup


class Tracker:
    connection: Connection

    def __init__(
        self,
        app: Candidate,
        app_id: str,
        config: Config,
        schema: SchemaVersion | None,
        on_end: Callable[["Tracker"], None] = lambda _: None,
        ref_numbers: Iterator[int] | None = None,
    ) -> None:
        self.app = app
        self.app_id = app_id
        self.config = config
        self.redactor = Redactor()
        self.action_lock = ActionLock(app)
        # The signatures that match from outside, and what the probe is given of them.
        self.matching: Sequence[Signature] = ()
        self.offered: Sequence[Signature] = ()
        self.progress_text = ""
        self.held_call = HeldCall()
        self.ended: str | None = None
        self.model = ModelSource(self, schema)
        self.screen = ScreenSource(self, ref_numbers or itertools.count(1))
        self.sources: tuple[Source, ...] = (self.model, self.screen)
        self.learned: dict[str, LearnedAction] = {}
        self._on_end = on_end
        self._changed = Wakeup()
        self._operations: dict[str, ActionSchema] = {}
        self._operations_rest_on: object = None
        self._unobserved = asyncio.Event()
        self._unobserved.set()

    async def connect(self, probe: Probe, signatures: Sequence[Signature], *, signal: bool = False) -> None:
        self.take_up(signatures)
        try:
            async with asyncio.timeout(SLOW_WORK_TIMEOUT_S):
                self.connection = await probe.attach(
                    self.app, AttachOptions(self, self.config.walk, self.offered, signal)
                )
        except TimeoutError:
            raise NspError(
                Code.EXECUTION_TIMEOUT, "The app did not answer the attach. Try again once it responds."
            ) from None
        for source in self.sources:
            source.start_over()

    async def reconnect(self, probe: Probe, signatures: Sequence[Signature]) -> None:
        """Takes up changed signatures, between actions and between captures. Watches carry on."""
        async with self.action_lock, AsyncExitStack() as pauses:
            for source in self.sources:
                await pauses.enter_async_context(source.paused())
            try:
                await self.connection.close()
                await self.connect(probe, signatures)
            except NspError as error:
                self.lost(f"A signature changed, and attaching again failed: {error.message}")
        await self.model.refresh(fresh=True)

    def source_of(self, prefix: str) -> Source:
        return self.screen if keys.contains(keys.SCREEN, prefix) else self.model

    def operations(self) -> dict[str, ActionSchema]:
        """The actions that are no functions of the app's. It stays the same dict until they change."""
        inputs = screen.inputs if (screen := self.connection.screen) else frozenset()
        in_force = self.model.intake.signature
        tools = self.connection.tools if in_force is None or in_force.discover else None
        declared = tools.schemas if tools else {}
        if (facts := (inputs, in_force and in_force.path, declared)) != self._operations_rest_on:
            self._operations_rest_on = facts
            # Only the probe can tell whether a file that matches by `has` is this app's.
            teachers = (s for s in reversed(self.matching) if not s.match.has or s.path == facts[1])
            self.learned = {name: action for signature in teachers for name, action in signature.learned.items()}
            learned = {name: action.schema for name, action in self.learned.items()}
            offered = {name: self.model.intake.without_secrets(schema) for name, schema in declared.items()}
            self._operations = offered | learned | (screen_actions.schemas(inputs) if inputs else {})
        return self._operations

    def take_up(self, matching: Sequence[Signature]) -> bool:
        """Whether the probe must attach again. Learned actions are no concern of its."""
        self.matching, self._operations_rest_on = matching, None
        self.model.acted()
        offered = [structs.replace(signature, learned={}) for signature in matching if not signature.only_teaches]
        was, self.offered = self.offered, offered
        return offered != was

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """A tab that an action takes to another site must go on reporting that action's effects."""
        if self.app.window_id:
            self._unobserved.clear()
        try:
            yield
        finally:
            self._unobserved.set()

    async def close(self) -> None:
        await self._unobserved.wait()
        await self.connection.close()

    async def change_after(self, sequences: Mapping[Ledger, int]) -> None:
        """Returns once one of these ledgers has moved on, or sooner if nudged."""
        if self.ended is None and all(ledger.sequence == sequence for ledger, sequence in sequences.items()):
            await self._changed.wait()
        self.check_alive()

    def nudge(self) -> None:
        self._changed.wake_all()

    def check_alive(self) -> None:
        if self.ended is not None:
            raise NspError(Code.PROBE_DETACHED, self.ended)

    def explained(self, error: NspError | TimeoutError) -> NspError:
        """A probe's error, fit for a client. One that says the app is gone ends the tracker."""
        if isinstance(error, TimeoutError):
            return NspError(
                Code.EXECUTION_TIMEOUT, "The app is not answering: it is busy, paused or hung. Try again later."
            )
        if error.code == Code.PROBE_DETACHED:
            self.lost(error.message)
        return NspError(error.code, self.redactor.message(error.message))

    # The probe's listener.

    def changed(self) -> None:
        self.model.poller.push()

    def progress(self, text: str) -> None:
        if text and not self.progress_text:
            self.model.allow_slow_work()
        self.progress_text = text

    def lost(self, reason: str) -> None:
        if self.ended is None:
            self.ended = self.redactor.message(reason)
            self.nudge()
            self._on_end(self)
