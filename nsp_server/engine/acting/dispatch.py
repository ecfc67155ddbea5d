"""Runs actions: one at a time in each app, on record, and at most once for each idempotency key."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Callable
from contextlib import ExitStack

from msgspec import msgpack, structs

from nsp_server import metrics
from nsp_server.access.keys import Key
from nsp_server.engine.acting import gates
from nsp_server.engine.acting.action import Action
from nsp_server.engine.acting.step import Shared
from nsp_server.engine.acting.tabs import Tabs
from nsp_server.engine.directory import Directory
from nsp_server.engine.subject import Subject
from nsp_server.engine.tracker import Tracker
from nsp_server.expression.pool import Evaluator
from nsp_server.model.actions import Reversibility
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import ExecuteRequest
from nsp_server.model.results import ActionResult
from nsp_server.store.journal import Idempotency, Journal
from nsp_server.tasks import Tasks

_log = logging.getLogger(__name__)


def _idempotency(request: ExecuteRequest, key: Key) -> Idempotency:
    """Each API key has its own idempotency keys. A retry may wait longer than the first try did."""
    asked = structs.replace(request, timeout_ms=100, verify_timeout_ms=100, fresh_state=False)
    parts = ([key.id, request.idempotency_key], asked)
    return Idempotency(*(hashlib.sha256(msgpack.encode(part, order="sorted")).digest() for part in parts))


class Dispatcher:
    def __init__(
        self, directory: Directory, journal: Journal, evaluator: Evaluator, check_key: Callable[[Key], None]
    ) -> None:
        self._directory = directory
        self._journal = journal
        self._evaluator = evaluator
        self._check_key = check_key
        self._running = Tasks()
        self._claimed: dict[bytes, asyncio.Event] = {}
        self._is_closing = False

    async def execute(self, request: ExecuteRequest, key: Key) -> tuple[ActionResult, Tracker | None]:
        """A repeat is answered from the journal, without the app and so without a tracker."""
        started = time.monotonic()
        idempotency = _idempotency(request, key) if request.idempotency_key and not request.dry_run else None
        # What is entered here is released when the action ends, even if its caller has left by then.
        with ExitStack() as held:
            if idempotency:
                while first_try := self._claimed.get(idempotency.key):
                    await first_try.wait()
                if (result := self._journal.recall(idempotency)) is not None:
                    return result, None
                self._claimed[idempotency.key] = asyncio.Event()
                held.callback(lambda: self._claimed.pop(idempotency.key).set())
            tracker = await self._directory.tracker(await self._directory.find(request, key, to_act=True))
            action = await self._prepare(request, key, tracker, held, started)
            if request.dry_run:
                return await action.run(lambda: self._check_key(key)), tracker
            row = self._record_intent(action, tracker, idempotency)
            running = self._running.start(self._run(action, key, row, held.pop_all(), is_durable=bool(idempotency)))
        return await asyncio.shield(running), tracker

    async def drain(self, timeout: float) -> None:
        self._is_closing = True
        await self._running.wait(timeout)
        self._running.cancel()

    async def _prepare(
        self, request: ExecuteRequest, key: Key, tracker: Tracker, held: ExitStack, started: float
    ) -> Action:
        is_queued = True
        try:
            async with asyncio.timeout(request.timeout_ms / 1000):
                await tracker.action_lock.acquire()
                held.callback(tracker.action_lock.release)
                is_queued = False
                subject = held.enter_context(Subject(tracker, key))
                schema = await gates.admit_fresh(request, subject)
                held.enter_context(tracker.redactor.calling())
                # A stack of its own, since `held` is emptied into another before the action runs.
                tabs = Tabs(self._directory, held.enter_context(ExitStack()))
                action = Action(request, schema, subject, Shared(self._evaluator, tabs), started)
        except TimeoutError:
            cause = "an earlier action is still running" if is_queued else "the app is not answering"
            raise NspError(Code.EXECUTION_TIMEOUT, f"Nothing was run, because {cause}. Try again.") from None
        self._check_key(key)
        tracker.check_alive()
        if self._is_closing:
            raise NspError(Code.EXECUTION_TIMEOUT, "Nothing was run, because the daemon is shutting down. Try again.")
        return action

    def _record_intent(self, action: Action, tracker: Tracker, idempotency: Idempotency | None) -> int | None:
        try:
            return self._journal.begin(action.entry, tracker.app.identity, idempotency)
        except NspError:
            if action.schema.reversibility == Reversibility.READ:
                return None
            raise

    async def _run(
        self, action: Action, key: Key, row: int | None, held: ExitStack, *, is_durable: bool
    ) -> ActionResult:
        with held:
            try:
                # The promise to run at most once must outlast a power cut too.
                if is_durable and row is not None:
                    await self._journal.sync()
                result = await action.run(lambda: self._check_key(key))
            except NspError:
                if row is not None:
                    self._journal.withdraw(row)
                raise
            except Exception:
                # The action may have run, so the caller gets an outcome, not an error that invites a retry.
                _log.exception("action failed inside the daemon", extra={"app_id": action.entry.app_id})
                result = action.entry.result
            if row is not None:
                self._journal.finish(row, action.record_of(result))
        metrics.ACTIONS.labels(result.outcome).inc()
        _log.debug("action", extra={"action_id": result.action_id, "outcome": result.outcome})
        return result
