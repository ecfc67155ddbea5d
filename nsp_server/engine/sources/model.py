"""The data in an app's memory, and the calls that act on it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from msgspec import structs

from nsp_server import metrics
from nsp_server.access.keys import Key
from nsp_server.engine.confidence import Confidence, ranked
from nsp_server.engine.intake import Intake
from nsp_server.engine.schema import SchemaVersion
from nsp_server.engine.sources.source import Source
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture, Cut
from nsp_server.model.errors import Code, NspError
from nsp_server.model.ledger import Ledger
from nsp_server.model.state import Facets
from nsp_server.model.values import Value
from nsp_server.probes.interface import Call, Pending, Refused, Returned, Stale, Threw
from nsp_server.redaction.neighbours import with_siblings

if TYPE_CHECKING:
    from nsp_server.engine.tracker import Tracker

# For this long after a load, keys that are missing count as renamed by an update of the app.
LOADING_S = 5.0


class ModelSource(Source):
    def __init__(self, tracker: "Tracker", schema: SchemaVersion | None) -> None:
        super().__init__(tracker)
        app = tracker.app
        self.intake = Intake(tracker.redactor)
        self.confidence = Confidence(tracker.redactor.text)
        self.ledger = Ledger(Facets(tracker.app_id, "", app.pid, app.runtime))
        self.unresolved: list[str] = []
        self._schema = schema
        self._loaded_at = float("-inf")
        self._functions: dict[str, ActionSchema] = {}
        self._others: dict[str, ActionSchema] = {}
        tracker.redactor.on_password = self._conceal

    def ledger_for(self, key: Key) -> Ledger:
        return self.ledger

    async def fetch(self, key: str) -> tuple[dict[str, Value], tuple[Cut, ...]]:
        values, cuts, _ = await self.fetch_with_digest(key)
        return values, cuts

    async def fetch_with_digest(self, key: str) -> tuple[dict[str, Value], tuple[Cut, ...], dict[str, str]]:
        """Also what `Guard.fetched` needs to tell that the subtree is as it was."""
        config, wider = self._tracker.config, with_siblings(key)
        limits = config.walk.widened()
        try:
            async with asyncio.timeout((config.capture_timeout_ms + limits.time_ms) / 1000):
                capture = await self._tracker.connection.read(wider, limits)
                if context := self.intake.context_of(key, capture):
                    capture.values = (await self._tracker.connection.read(context, limits)).values | capture.values
        except (NspError, TimeoutError) as error:
            raise self._tracker.explained(error) from None
        values, cuts = self.intake.admit_fetched(capture)
        if context or wider != key:
            values = {found: value for found, value in values.items() if keys.contains(key, found)}
            cuts = tuple(cut for cut in cuts if keys.contains(key, cut.path) or keys.contains(cut.path, key))
        return values, cuts, {wider: capture.digest}

    async def exchange(
        self, call: Call, judged_at: int, on_before: Callable[[], Awaitable[None]]
    ) -> Returned | Threw | Stale | Pending:
        """`judged_at` is the sequence that the guard rests on. `on_before` runs on the state just before the call."""
        async with self._turn:
            if self._needs_full:
                self.acted()
                return Stale()
            # A watcher's capture may have taken in a change, which the agent would then not see again.
            since = self.ledger.changes_since(judged_at)
            if since is None or call.guard.is_broken_by((*since.values, *since.removed)):
                return Stale()
            began, self._needs_full = time.monotonic(), True
            try:
                exchange = await self._tracker.connection.invoke(call)
            except NspError as error:
                raise self._tracker.explained(error) from None
            self._absorb(exchange.before, began)
            answer = exchange.answer
            if not isinstance(answer, Stale | Refused):
                self.acted()
                await on_before()
                if exchange.after:
                    self._absorb(exchange.after, self._pacing.acted_at)
            self._needs_full = False
        if isinstance(answer, Refused):
            raise self._tracker.explained(answer.error)
        return answer

    async def _capture(self, *, full: bool, began: float) -> None:
        self._absorb(await self._tracker.connection.capture(full=full), began)

    def _listen(self) -> None:
        if changes := self._tracker.connection.changes:
            changes.listen()

    def _conceal(self) -> None:
        if values := self.intake.conceal():
            self.ledger.commit(values, (), self.ledger.facets)
            self.ledger.conceal(values)
            self._tracker.nudge()

    def _absorb(self, capture: Capture, began: float) -> None:
        arrived = time.monotonic()
        tracker, ledger, intake = self._tracker, self.ledger, self.intake
        connection, app, walk = tracker.connection, tracker.app, tracker.config.walk
        _check_size(len(capture.values) + len(capture.cuts or ()) > 2 * walk.values)
        admitted = intake.admit(capture, connection.signature, ledger.values)
        old = ledger.facets
        relisted = capture.full or capture.actions is not None
        if relisted:
            self._functions = intake.actions(ranked(capture.actions or []))
        if capture.full:
            self._loaded_at = arrived
        if self._schema and (admitted.new_shapes or relisted):
            just_loaded = arrived - self._loaded_at < LOADING_S and not intake.cuts
            new_actions = self._functions if relisted else {}
            self._schema.learn(admitted.new_shapes, new_actions, intake.labelled, just_loaded=just_loaded)
        others, self._others = self._others, tracker.operations()
        context = intake.context(capture.url, capture.title, app.window_id)
        page_title = app.window_id and context.window_title
        self.confidence.update(capture, admitted, intake, self.ledger.values)
        facets = structs.replace(
            old,
            app_name=intake.signature.name if intake.signature else page_title or tracker.redactor.text(app.name),
            pid=connection.pid,
            schema_version=str(self._schema or old.schema_version),
            confidence=self.confidence.figure,
            unread=self.confidence.unread,
            context=context,
            actions=self._functions | self._others if relisted or others is not self._others else old.actions,
            truncated=intake.cuts,
        )
        changed = ledger.commit(admitted.values, admitted.removed, facets)
        ledger.conceal(admitted.concealed)
        _check_size(len(ledger.values) > 2 * walk.values or ledger.text > 4 * walk.text)
        self.unresolved = capture.unresolved
        self._absorbed(
            began,
            arrived,
            walk_ms=capture.walk_ms,
            visited=capture.visited,
            kept=len(ledger.values),
            tier=connection.tier,
        )
        metrics.CAPTURES[app.runtime].observe(time.monotonic() - began)
        if changed:
            tracker.nudge()


def _check_size(too_large: bool) -> None:
    if too_large:
        raise NspError(Code.PROBE_DETACHED, "The app sent far more than the walk limits allow, so NSP let go of it.")
