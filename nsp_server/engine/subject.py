"""One app as one caller sees it, and its state at an earlier moment."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

from nsp_server.access.keys import Key
from nsp_server.engine.sources.source import Source
from nsp_server.engine.tracker import Tracker
from nsp_server.model.ledger import Baseline, Ledger
from nsp_server.model.values import ABSENT
from nsp_server.screen.view import View


@dataclass
class _Place:
    tracker: Tracker


class Subject(ExitStack):
    """When an action takes a tab to another site, its subject becomes the app that is there."""

    def __init__(self, tracker: Tracker, key: Key) -> None:
        super().__init__()
        self.key = key
        self._place = _Place(tracker)
        self._baselines: dict[type[Source], tuple[Ledger, Baseline]] = {}

    @property
    def tracker(self) -> Tracker:
        return self._place.tracker

    @property
    def view(self) -> View:
        return self.tracker.screen.view_for(self.key)

    def ledger(self, source: Source) -> Ledger:
        return source.ledger_for(self.key)

    async def refresh(self, source: Source, *, fresh: bool) -> bool:
        # A screen makes a key's ledger when it is first asked for, and fills it at the next capture.
        self.ledger(source)
        return await source.refresh(fresh=fresh)

    def fork(self) -> Self:
        """The same app, wherever it goes, with a `before` of its own."""
        other = type(self)(self.tracker, self.key)
        other._place = self._place
        return other

    def move_to(self, tracker: Tracker) -> None:
        self._place.tracker = tracker

    def mark(self, source: Source) -> None:
        """Takes what the source holds now as `before`."""
        ledger = self.ledger(source)
        marked, baseline = self._baselines.get(type(source), (None, None))
        if baseline and marked is ledger:
            baseline.restart()
        elif ledger.sequence:
            self._baselines[type(source)] = ledger, self.enter_context(ledger.baseline())

    def before(self, source: Source) -> Baseline | None:
        if (found := self._baselines.get(type(source))) is None:
            return None
        (marked, baseline), ledger = found, self.ledger(source)
        if marked is not ledger:
            was = marked.values | baseline.old
            facets, baseline = baseline.facets, self.enter_context(ledger.baseline())
            baseline.facets = facets
            for key in was | ledger.values:
                baseline.note(key, was.get(key, ABSENT), ledger.values.get(key, ABSENT))
            self._baselines[type(source)] = ledger, baseline
        return baseline
