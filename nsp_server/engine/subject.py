"""One app as one caller sees it, and its state at an earlier moment."""

from contextlib import ExitStack

from nsp_server.access.keys import Key
from nsp_server.engine.sources.source import Source
from nsp_server.engine.tracker import Tracker
from nsp_server.model.ledger import Baseline, Ledger


class Subject(ExitStack):
    def __init__(self, tracker: Tracker, key: Key) -> None:
        super().__init__()
        self.tracker = tracker
        self.key = key
        self._baselines: dict[Source, Baseline] = {}

    def ledger(self, source: Source) -> Ledger:
        return source.ledger_for(self.key)

    def mark(self, source: Source) -> None:
        """Takes what the source holds now as `before`."""
        if source in self._baselines:
            self._baselines[source].restart()
        else:
            self._baselines[source] = self.enter_context(self.ledger(source).baseline())

    def before(self, source: Source) -> Baseline | None:
        return self._baselines.get(source)
