"""What a person sees of an app. Keys that may see different frames get a view and a ledger each."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from msgspec import structs

from nsp_server.access.keys import Key
from nsp_server.engine import naming
from nsp_server.engine.sources.source import Source
from nsp_server.model.capture import Cut, Mark
from nsp_server.model.errors import Code, NspError
from nsp_server.model.ledger import Ledger
from nsp_server.model.marks import NO_MARK
from nsp_server.model.screen import MAX_NODES, ScreenCapture
from nsp_server.probes.screen import Screen
from nsp_server.screen.view import View

if TYPE_CHECKING:
    from nsp_server.engine.tracker import Tracker

_CUT = tuple(Cut(f"screen.{name}", "values") for name in ("text", "order"))
_MAY_HAVE_MORE_ROWS = Mark(unread=("length", "*"))


class ScreenSource(Source):
    def __init__(self, tracker: "Tracker", ref_numbers: Iterator[int]) -> None:
        super().__init__(tracker)
        self._ref_numbers = ref_numbers
        self._views: dict[tuple[str, ...], tuple[View, Ledger]] = {}
        self._listening: asyncio.Task[None] | None = None

    @property
    def exists(self) -> bool:
        return self._tracker.connection.screen is not None

    @property
    def probe(self) -> Screen:
        if (screen := self._tracker.connection.screen) is None:
            raise NspError(Code.ACTION_NOT_AVAILABLE, "This app has no screen that NSP can read. Read its model.")
        return screen

    @property
    def ledgers(self) -> list[Ledger]:
        return [ledger for _, ledger in self._views.values()]

    def ledger_for(self, key: Key) -> Ledger:
        return self._seen_by(key)[1]

    def view_for(self, key: Key) -> View:
        return self._seen_by(key)[0]

    def may_see(self, key: Key) -> Callable[[str], bool]:
        """Tells it by an app's identity."""
        app = self._tracker.app
        return lambda identity: (
            identity == app.identity
            or key.may_see(naming.identity_id(structs.replace(app, identity=identity)), identity)
        )

    def start_over(self) -> None:
        super().start_over()
        # Another connection numbers its nodes afresh.
        for view, _ in self._views.values():
            view.forget_nodes()

    @asynccontextmanager
    async def in_turn(self) -> AsyncIterator[Screen]:
        """The probe's screen, while the views hold exactly what it last reported."""
        async with self._turn:
            yield self.probe

    def _seen_by(self, key: Key) -> tuple[View, Ledger]:
        if (found := self._views.get(key.apps)) is None:
            tracker = self._tracker
            view = View(tracker.redactor, self.may_see(key), lambda: f"e{next(self._ref_numbers)}")
            facets = structs.replace(tracker.model.ledger.facets, actions={}, truncated=())
            found = self._views[key.apps] = view, Ledger(facets)
            super().start_over()
        return found

    async def _capture(self, *, full: bool, began: float) -> None:
        tracker, screen = self._tracker, self._tracker.connection.screen
        views = [*self._views.values()]
        # Which signature is in force, and so which values its rules hide, is learned from the model.
        if not tracker.model.capture_count and any(signature.redact.add for signature in tracker.offered):
            await tracker.model.refresh(fresh=False)
        capture = await screen.capture(full=full) if screen else ScreenCapture()
        # A tab that has gone to another site is another app, whose screen this must not show.
        tracker.check_alive()
        arrived = time.monotonic()
        if len(capture.nodes) > 2 * MAX_NODES:
            raise NspError(Code.PROBE_DETACHED, "The app sent far too large a screen, so NSP let go of it.")
        changed = [self._absorb(capture, view, ledger) for view, ledger in views]
        kept = max((len(ledger.values) for _, ledger in views), default=0)
        began = min(began, self._pacing.acted_at) if capture.is_early else began
        self._absorbed(began, arrived, walk_ms=capture.walk_ms, visited=len(capture.nodes), kept=kept, tier="screen")
        if any(changed):
            tracker.nudge()

    def _absorb(self, capture: ScreenCapture, view: View, ledger: Ledger) -> bool:
        tracker = self._tracker
        values, removed = view.apply(capture) if self.exists else ({}, set())
        model, old = tracker.model.ledger.facets, ledger.facets
        context = old.context
        if capture.url or capture.title or not ledger.sequence:
            context = tracker.model.intake.context(view.url, capture.title, tracker.app.window_id)
        signature = tracker.model.intake.signature
        name = signature.name if signature else tracker.app.window_id and context.window_title
        facets = structs.replace(
            model,
            app_name=name or tracker.redactor.text(tracker.app.name),
            context=context,
            actions=tracker.operations(),
            truncated=_CUT if capture.is_cut else (),
        )
        marks = dict.fromkeys(ledger.marks.by_key, NO_MARK)
        if capture.is_cut:
            marks |= {f"screen.tables[{index}].rows": _MAY_HAVE_MORE_ROWS for index in range(view.table_count)}
        return ledger.commit(values, removed, facets, marks)

    def _listen(self) -> None:
        if self.exists and (self._listening is None or self._listening.done()):
            self._listening = self._tasks.start(self._push_next_change(self.probe))

    async def _push_next_change(self, screen: Screen) -> None:
        with suppress(NspError):
            await screen.changed()
            self.poller.push()
