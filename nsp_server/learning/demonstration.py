"""One run of a task: what was done, and what came of it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from nsp_server.model.effects import Effects, Request
from nsp_server.model.state import FieldChange
from nsp_server.model.steps import DoneStep
from nsp_server.model.values import Value, same
from nsp_server.screen.differences import is_text_line


@dataclass
class Demonstration:
    steps: list[DoneStep] = field(default_factory=list)
    # Each of these is the net change over all the steps.
    changes: dict[str, FieldChange] = field(default_factory=dict)
    appeared: Counter[str] = field(default_factory=Counter)
    disappeared: Counter[str] = field(default_factory=Counter)
    requests: list[Request] = field(default_factory=list)
    navigated_to: str | None = None
    has_download: bool = False
    # The app at the time of learning.
    model: Mapping[str, Value] = field(default_factory=dict)
    text: str = ""

    def add(self, steps: Iterable[DoneStep], changes: Iterable[FieldChange], effects: Effects) -> None:
        self.steps += steps
        for change in changes:
            if first := self.changes.pop(change.path, None):
                change = FieldChange(change.path, first.before, change.after, first.added, change.removed)
            if change.added != change.removed or not (change.added or same(change.before, change.after)):
                self.changes[change.path] = change
        came, went = (Counter(filter(is_text_line, lines)) for lines in (effects.appeared, effects.disappeared))
        self.appeared, self.disappeared = (
            self.appeared + came - self.disappeared - went,
            self.disappeared + went - self.appeared - came,
        )
        self.requests += effects.requests
        self.navigated_to = effects.navigated_to or self.navigated_to
        self.has_download |= bool(effects.downloads)
