"""The data in an app's memory, and the calls that act on it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, structs
from uuid6 import uuid7

from nsp_server import metrics
from nsp_server.access.keys import Key
from nsp_server.engine.confidence import Confidence, ranked
from nsp_server.engine.intake import Intake
from nsp_server.engine.marking import Marking
from nsp_server.engine.schema import SchemaVersion
from nsp_server.engine.sources.source import Source
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture, Cut, Mark, Unread
from nsp_server.model.errors import Code, NspError
from nsp_server.model.ledger import Ledger
from nsp_server.model.state import Facets
from nsp_server.model.values import Value
from nsp_server.probes.interface import Call, Guard, Pending, Refused, Returned, Stale, Threw
from nsp_server.redaction.neighbours import with_siblings

if TYPE_CHECKING:
    from nsp_server.engine.tracker import Tracker

# For this long after a load, keys that are missing count as renamed by an update of the app.
LOADING_S = 5.0


class Fetched(Struct):
    values: dict[str, Value]
    cuts: tuple[Cut, ...]
    marks: dict[str, Mark]
    # What `Guard.fetched` needs to tell that the subtree is as it was.
    digests: dict[str, str]


class ModelSource(Source):
    def __init__(self, tracker: "Tracker", schema: SchemaVersion | None) -> None:
        super().__init__(tracker)
        app = tracker.app
        self.intake = Intake(tracker.redactor)
        self.confidence = Confidence(tracker.redactor.text)
        self.ledger = Ledger(Facets(tracker.app_id, "", app.pid, app.runtime))
        self.marking = Marking(self.intake.labels)
        self.unresolved: list[str] = []
        self._schema = schema
        self._loaded_at = float("-inf")
        self._functions: dict[str, ActionSchema] = {}
        # Those that the list of actions had no room for, and the note that says so.
        self._unlisted: dict[str, ActionSchema] = {}
        self._unlisted_note: tuple[Unread, ...] = ()
        self._others: dict[str, ActionSchema] = {}
        tracker.redactor.on_password = self._conceal

    def ledger_for(self, key: Key) -> Ledger:
        return self.ledger

    async def fetch(self, key: str) -> tuple[dict[str, Value], tuple[Cut, ...]]:
        found = await self.fetch_for_condition(key)
        return found.values, found.cuts

    async def fetch_for_condition(self, key: str) -> Fetched:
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
        marks = self.marking.admit_fetched(capture, values)
        if context or wider != key:
            marks = {found: mark for found, mark in marks.items() if keys.contains(key, found)}
            values = {found: value for found, value in values.items() if keys.contains(key, found)}
            cuts = tuple(cut for cut in cuts if keys.contains(key, cut.path) or keys.contains(cut.path, key))
        return Fetched(values, cuts, marks, {wider: capture.digest})

    def unlisted(self, name: str) -> ActionSchema | None:
        return self.intake.actions([self._unlisted[name]]).get(name) if name in self._unlisted else None

    async def methods_at(self, key: str) -> dict[str, ActionSchema]:
        """The public methods of the object at any key. A secret has none, and a signature may allow only its own."""
        tracker, signature = self._tracker, self.intake.signature
        if not keys.is_valid(key) or (signature and not signature.discover):
            return {}
        try:
            tracker.redactor.check_instance(key, self.ledger.values)
        except NspError:
            return {}
        try:
            async with asyncio.timeout(tracker.config.capture_timeout_ms / 1000):
                methods = await tracker.connection.methods(key)
        except (NspError, TimeoutError) as error:
            raise tracker.explained(error) from None
        return {name: method for name, method in self.intake.actions(methods).items() if keys.contains(key, name)}

    async def refresh_prefix(self, prefix: str, *, fresh: bool) -> bool:
        if not keys.is_valid(prefix.rstrip(".[")) or self._began_at >= self._oldest_allowed(fresh):
            return await self.refresh(fresh=fresh)
        if await self.recheck([prefix], are_prefixes=True) is not None:
            self.stamp = structs.replace(self.stamp, capture_id=str(uuid7()), captured_at=time.time())
        return False

    def has_changed(self, guard: Guard, since: int) -> bool:
        changed = self.ledger.keys_changed_since(since)
        return changed is None or guard.is_broken_by(changed)

    async def recheck(self, wanted: Sequence[str], *, are_prefixes: bool = False) -> dict[str, Value] | None:
        """Makes sure that a few keys are up to date, at their cost alone if the probe can.

        It gives the numbers, booleans and nulls among them that are newer than the ledger, or None if it captured.
        """
        self._tracker.check_alive()
        # Like a capture, it must not be cancelled.
        newer = await asyncio.shield(self._tasks.start(self._recheck(wanted, are_prefixes)))
        if newer and not self._are_plain(newer):
            await self.refresh(fresh=True)
            return None
        if newer:
            self.acted()
        return newer

    async def _recheck(self, wanted: Sequence[str], are_prefixes: bool) -> dict[str, Value] | None:
        if self._needs_full or (changes := self._tracker.connection.changes) is None:
            await self.refresh(fresh=True)
            return None
        async with self._in_turn() as (began, full):
            if full:
                await self._capture(full=True, began=began)
            elif isinstance(found := await changes.recheck(wanted, are_prefixes=are_prefixes), Capture):
                self._absorb(found, began)
            else:
                return found
        return None

    def _are_plain(self, values: dict[str, Value]) -> bool:
        """Whether they are sure to need no redaction, which may rest on any other key."""
        shown, _ = self.intake.admit_fetched(Capture(values=dict(values)))
        return shown.keys() == values.keys() and all(
            not (
                key.endswith("]")
                or with_siblings(key) != key
                or str in map(type, (value, self.ledger.values.get(key, "")))
            )
            for key, value in shown.items()
        )

    async def exchange(
        self, call: Call, judged_at: int, on_before: Callable[[], Awaitable[None]]
    ) -> Returned | Threw | Stale | Pending:
        """`judged_at` is the sequence that the guard rests on. `on_before` runs on the state just before the call."""
        async with self._turn:
            if self._needs_full:
                self.acted()
                return Stale()
            # A watcher's capture may have taken in a change, which the agent would then not see again.
            if self.has_changed(call.guard, judged_at):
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

    def _relist(self, capture: Capture) -> None:
        found = ranked(capture.actions or [])
        self._functions = self.intake.actions(found)
        listed = max((i + 1 for i, action in enumerate(found) if action.name in self._functions), default=len(found))
        self._unlisted = {action.name: action for action in found[listed:]}
        count = len(self._unlisted) + capture.unlisted_actions
        why = "The list of actions has no room for them. Each still runs by its name."
        self._unlisted_note = (Unread(f"{count:,} more functions", why),) if count else ()

    def _absorb(self, capture: Capture, began: float) -> None:
        arrived = time.monotonic()
        tracker, ledger, intake = self._tracker, self.ledger, self.intake
        connection, app, walk = tracker.connection, tracker.app, tracker.config.walk
        _check_size(len(capture.values) + len(capture.cuts or ()) > 2 * walk.values)
        admitted = intake.admit(capture, connection.signature, ledger.values)
        old = ledger.facets
        relisted = capture.full or capture.actions is not None
        if relisted:
            self._relist(capture)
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
            unread=self.confidence.unread + self._unlisted_note,
            context=context,
            actions=self._functions | self._others if relisted or others is not self._others else old.actions,
            truncated=intake.cuts,
        )
        ledger.marks.fixed_fields = capture.fixed_fields
        marks = self.marking.admit(capture, admitted.values, ledger.marks.by_key, intake.signature)
        changed = ledger.commit(admitted.values, admitted.removed, facets, marks)
        ledger.conceal(admitted.concealed)
        ledger.note_late_roots(capture.late_roots)
        _check_size(
            max(len(ledger.values), len(ledger.marks.by_key) / 4) > 2 * walk.values or ledger.text > 4 * walk.text
        )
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
