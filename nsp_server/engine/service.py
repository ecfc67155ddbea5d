"""The engine's one way in. Each method takes the caller's key and applies the access rules itself."""

import asyncio
import gc
import itertools
import sqlite3
from collections.abc import AsyncGenerator
from contextlib import aclosing

from nsp_server import metrics
from nsp_server.access.guard import Guard, require
from nsp_server.access.keys import Key, Scope
from nsp_server.config import Config
from nsp_server.engine import reading, verify
from nsp_server.engine.acting.dispatch import Dispatcher
from nsp_server.engine.directory import Directory
from nsp_server.engine.discovery import Discovery
from nsp_server.engine.schema import key_shapes
from nsp_server.engine.search import search
from nsp_server.engine.subject import Subject
from nsp_server.engine.teaching import Teaching
from nsp_server.engine.tracker import Tracker
from nsp_server.engine.trial import try_signature
from nsp_server.expression.pool import Evaluator
from nsp_server.model.requests import (
    AppRequest,
    AttachRequest,
    ExecuteRequest,
    JournalRequest,
    LearnRequest,
    RecordRequest,
    SearchRequest,
    StateRequest,
    VerifyRequest,
    WatchRequest,
)
from nsp_server.model.results import ActionResult, Found, JournalPage, Learned, Recorded, SignatureTrial, Verification
from nsp_server.model.state import AppSummary, Delta, Schema, Snapshot
from nsp_server.signatures.registry import Registry
from nsp_server.store.identities import Identities
from nsp_server.store.journal import Journal
from nsp_server.tasks import Tasks

# How soon an open stream learns that its key was revoked, or that its app's signature changed.
UPKEEP_S = 0.5
PRUNE_EVERY = 7200
# In beats after an app was let go: at once, and again when its connection has surely closed.
COLLECT_AFTER = (1, 20)
DRAIN_S = 5.0


class Engine:
    def __init__(
        self, config: Config, guard: Guard, discovery: Discovery, signatures: Registry, database: sqlite3.Connection
    ) -> None:
        self.guard = guard
        self._config = config
        self._evaluator = Evaluator()
        self._journal = Journal(database, config.journal_days)
        self._directory = Directory(
            discovery,
            signatures,
            Identities(database),
            config,
            self._let_go,
        )
        self._dispatcher = Dispatcher(self._directory, self._journal, self._evaluator, guard.recheck)
        self._teaching = Teaching(self._journal, signatures)
        self._tasks = Tasks()
        self._beats_since_end = max(COLLECT_AFTER)
        metrics.WATCHERS.set_function(lambda: guard.watchers.used)
        metrics.WAITERS.set_function(lambda: guard.waiters.used)

    async def start(self) -> None:
        await self._evaluator.start()
        self._tasks.start(self._upkeep())

    async def drain(self) -> None:
        """Refuses new actions, and gives those under way a moment to end."""
        await self._dispatcher.drain(DRAIN_S)

    async def close(self) -> None:
        self._tasks.cancel()
        self._teaching.close()
        await self._directory.close()
        await self._evaluator.close()

    async def list_apps(self, key: Key) -> list[AppSummary]:
        require(key, Scope.READ)
        return await self._directory.summaries(key)

    async def attach(self, request: AttachRequest, key: Key) -> tuple[AppSummary, SignatureTrial | None]:
        require(key, Scope.READ)
        if request.signal:
            require(key, Scope.WRITE)
        if request.trial_signature:
            require(key, Scope.INVOKE)
        entry = await self._directory.find(request, key, to_act=request.signal)
        trial = None
        if request.trial_signature:
            trial = await try_signature(request.trial_signature, entry, key, self._config, self._evaluator)
        else:
            await (await self._directory.tracker(entry, signal=request.signal)).model.refresh(fresh=False)
        return self._directory.summary(entry), trial

    async def detach(self, request: AppRequest, key: Key) -> AppSummary:
        # It ends other clients' watches, which a key that only reads must not be able to do.
        require(key, Scope.WRITE)
        entry = await self._directory.find(request, key)
        await self._directory.detach(entry)
        return self._directory.summary(entry)

    async def get_state(self, request: StateRequest, key: Key) -> Snapshot | Delta:
        """A delta only if the request has a cursor."""
        return await reading.read(await self._subject(request, key), request)

    async def get_schema(self, request: AppRequest, key: Key) -> Schema:
        model = (await self._subject(request, key)).tracker.model
        await model.refresh(fresh=False)
        shapes = key_shapes(model.intake.labelled, model.ledger.values)
        return Schema(model.ledger.facets, shapes, model.confidence.reasons)

    async def verify(self, request: VerifyRequest, key: Key) -> Verification:
        self.guard.verifies.spend(key)
        with self.guard.waiters.slot():
            condition = verify.Condition(request.expression, await self._subject(request, key), self._evaluator)
            return await verify.wait_for(condition, request.timeout_ms, lambda: self.guard.recheck(key))

    async def execute(self, request: ExecuteRequest, key: Key, cursor: str = "") -> tuple[ActionResult, Delta | None]:
        """With a cursor, also the delta from it, where there is one."""
        require(key, Scope.READ)
        self.guard.actions.spend(key)
        with self.guard.waiters.slot():
            result, tracker = await self._dispatcher.execute(request, key)
        model = tracker.model if tracker else None
        update = reading.since(model, model.ledger, cursor) if cursor and model and model.is_current else None
        return result, update if isinstance(update, Delta) else None

    async def watch(
        self, request: WatchRequest, key: Key, *, with_old_values: bool = False
    ) -> AsyncGenerator[reading.WatchEvent, None]:
        with self.guard.watchers.slot():
            subject = await self._subject(request, key)
            events = reading.watch(subject, request, lambda: self.guard.recheck(key), with_old_values=with_old_values)
            async with aclosing(events):
                async for event in events:
                    yield event

    async def search(self, request: SearchRequest, key: Key) -> Found:
        self.guard.verifies.spend(key)
        return await search(request, await self._subject(request, key))

    async def record(self, request: RecordRequest, key: Key) -> Recorded:
        require(key, Scope.IRREVERSIBLE)
        return await self._teaching.record(request, await self._subject(request, key))

    async def learn(self, request: LearnRequest, key: Key) -> Learned:
        require(key, Scope.IRREVERSIBLE)
        self.guard.actions.spend(key)
        return await self._teaching.learn(request, await self._subject(request, key))

    def list_journal(self, request: JournalRequest, key: Key) -> JournalPage:
        require(key, Scope.READ)
        return self._journal.page(self._directory.with_stable_id(request), key.apps)

    async def _subject(self, request: AppRequest, key: Key) -> Subject:
        require(key, Scope.READ)
        return Subject(await self._directory.tracker(await self._directory.find(request, key)), key)

    def _let_go(self, tracker: Tracker) -> None:
        for source in tracker.sources:
            for ledger in source.ledgers:
                self._evaluator.forget(ledger)
        self._beats_since_end = 0

    async def _upkeep(self) -> None:
        for beat in itertools.count():
            await asyncio.sleep(UPKEEP_S)
            if beat % PRUNE_EVERY == 0:
                self._tasks.start(self._journal.prune())
            await self._evaluator.retire_spares()
            self._directory.tend()
            self._beats_since_end += 1
            # A tracker is a cycle of few objects around megabytes of text, which never moves the collector to run.
            if self._beats_since_end in COLLECT_AFTER:
                gc.collect()
