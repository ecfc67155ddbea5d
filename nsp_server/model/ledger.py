"""One app's current state, and what changed since any earlier sequence number.

History is one number per key: when it last changed. So the delta from any point costs only its own size, comes
out merged, and takes no more memory however far behind a reader is.
"""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from nsp_server.model.capture import Mark
from nsp_server.model.marks import Marks
from nsp_server.model.secrets import REDACTED
from nsp_server.model.state import Contents, Facets, FieldChange
from nsp_server.model.values import ABSENT, Value, same

# Removed keys are remembered until there are this many more of them than live ones.
MAX_TOMBSTONES = 50_000
MAX_FIELD_CHANGES = 1000
MAX_FIELD_CHANGE_TEXT = 500_000
_MAX_SHARED = 32


def edited_past_cuts(old: Facets, new: Facets) -> list[str]:
    """The keys of the cut strings that have changed, even if what is shown of them has not."""
    if old.truncated is new.truncated:
        return []
    was = {cut.path: cut for cut in old.truncated if cut.kind == "string"}
    return [cut.path for cut in new.truncated if was.get(cut.path, cut) != cut] if was else []


class Baseline:
    """The state at one moment, kept as the old values of what has changed since."""

    def __init__(self, ledger: "Ledger") -> None:
        self._ledger = ledger
        self.facets = ledger.facets
        self.old: dict[str, Value] = {}
        self.old_marks: dict[str, Mark] = {}
        # What is new under these need not be new to the app.
        self.late_roots: list[str] = []

    def note(self, key: str, old: Value, new: Value) -> None:
        if same(self.old.setdefault(key, old), new):
            del self.old[key]

    def changes(self, prefix: str = "") -> list[FieldChange]:
        """The first of the changes, as many as a reply has room for."""
        changes, room = [], MAX_FIELD_CHANGE_TEXT
        for key in islice((key for key in self.old if key.startswith(prefix)), MAX_FIELD_CHANGES):
            old, new = self.old[key], self._ledger.values.get(key, ABSENT)
            room -= sum(len(text.encode()) for text in (key, old, new) if type(text) is str)
            if room < 0:
                break
            added, removed = old is ABSENT, new is ABSENT
            changes.append(FieldChange(key, None if added else old, None if removed else new, added, removed))
        return changes

    def restart(self) -> None:
        self.facets, self.old, self.old_marks, self.late_roots = self._ledger.facets, {}, {}, []


class Ledger:
    def __init__(self, facets: Facets) -> None:
        self.epoch = secrets.token_hex(6)
        self.sequence = 0
        self.facets = facets
        self.values: dict[str, Value] = {}
        self.marks = Marks()
        # Characters held in keys and strings.
        self.text = 0
        # In order of last change. Deltas reach back to the horizon, and no further.
        self._changed_at: dict[str, int] = {}
        self._horizon = 1
        self._facet_changed_at: dict[str, int] = {}
        self._baselines: set[Baseline] = set()
        self._shared: dict[tuple[int | None, str], Contents] = {}

    @property
    def cursor(self) -> str:
        return f"{self.epoch}.{self.sequence}"

    def sequence_of(self, cursor: str) -> int | None:
        """None for a cursor that this ledger did not give out."""
        epoch, _, number = cursor.partition(".")
        known = epoch == self.epoch and number.isascii() and number.isdigit() and int(number) <= self.sequence
        return int(number) if known else None

    def commit(
        self, values: dict[str, Value], removed: Iterable[str], facets: Facets, marks: dict[str, Mark] | None = None
    ) -> bool:
        """Takes one capture in, and says whether it changed anything."""
        sequence = self.sequence + 1
        changed = not self.sequence
        for key in removed:
            changed |= self._put(key, ABSENT, sequence)
        if self.sequence or self._baselines:
            for key, value in values.items():
                changed |= self._put(key, value, sequence)
        else:
            # The first capture has no history to note.
            self.values.update(values)
            self.text = sum(map(len, values)) + sum([len(value) for value in values.values() if type(value) is str])
        for key, old in self.marks.update(marks, sequence) if marks else ():
            changed = True
            for baseline in self._baselines:
                baseline.old_marks.setdefault(key, old)
        if facets != self.facets:
            changed = True
            self._note_edits_past_cuts(facets, sequence)
            for name in facets.__struct_fields__:
                if getattr(facets, name) != getattr(self.facets, name):
                    self._facet_changed_at[name] = sequence
            self.facets = facets
        if changed:
            self.sequence = sequence
            self._shared.clear()
            self._forget_oldest()
        return changed

    def note_late_roots(self, roots: list[str]) -> None:
        for baseline in self._baselines:
            baseline.late_roots += roots

    def conceal(self, keys: Iterable[str]) -> None:
        """These keys have turned out to hold a secret, so their old values are not to be shown either."""
        for key in keys:
            for baseline in self._baselines:
                if type(baseline.old.get(key)) in (str, int, float):
                    baseline.old[key] = REDACTED

    def contents(self, prefix: str = "") -> Contents:
        if (shared := self._shared.get((None, prefix))) is not None:
            return shared
        values = {k: v for k, v in self.values.items() if k.startswith(prefix)} if prefix else self.values.copy()
        return self._share(None, prefix, Contents(values))

    def changes_since(self, sequence: int, prefix: str = "") -> Contents | None:
        """None if the history no longer reaches that far back."""
        if sequence < self._horizon:
            return None
        if (shared := self._shared.get((sequence, prefix))) is not None:
            return shared
        keys = []
        for key, changed_at in reversed(self._changed_at.items()):
            if changed_at <= sequence:
                break
            if key.startswith(prefix):
                keys.append(key)
        keys.reverse()
        live = self.values
        contents = Contents({key: live[key] for key in keys if key in live}, [key for key in keys if key not in live])
        return self._share(sequence, prefix, contents)

    def keys_changed_since(self, sequence: int) -> list[str] | None:
        """Each key whose value, mark or cut may differ. None if the history no longer reaches that far back."""
        if sequence == self.sequence:
            return []
        contents, marks = self.changes_since(sequence), self.marks.since(sequence)
        if contents is None or marks is None:
            return None
        facets = self.facets_changed_since(sequence)
        cuts = [cut.path for cut in self.facets.truncated] if "truncated" in facets else []
        return [*contents.values, *contents.removed, *marks, *cuts, *(["context"] if "context" in facets else [])]

    def facets_changed_since(self, sequence: int) -> list[str]:
        return [name for name, changed_at in self._facet_changed_at.items() if changed_at > sequence]

    @contextmanager
    def baseline(self) -> Iterator[Baseline]:
        baseline = Baseline(self)
        self._baselines.add(baseline)
        try:
            yield baseline
        finally:
            self._baselines.remove(baseline)

    def _put(self, key: str, new: Value, sequence: int) -> bool:
        old = self.values.get(key, ABSENT)
        if same(old, new):
            return False
        if new is ABSENT:
            del self.values[key]
            self.text -= len(key)
        else:
            self.values[key] = new
            self.text += (len(new) if type(new) is str else 0) + (len(key) if old is ABSENT else 0)
        if type(old) is str:
            self.text -= len(old)
        if sequence > 1:
            self._changed_at.pop(key, None)
            self._changed_at[key] = sequence
        for baseline in self._baselines:
            baseline.note(key, old, new)
        return True

    def _note_edits_past_cuts(self, facets: Facets, sequence: int) -> None:
        for key in edited_past_cuts(self.facets, facets):
            if key in self.values:
                self._changed_at.pop(key, None)
                self._changed_at[key] = sequence
                for baseline in self._baselines:
                    baseline.old.setdefault(key, self.values[key])

    def _share(self, sequence: int | None, prefix: str, contents: Contents) -> Contents:
        if len(self._shared) >= _MAX_SHARED:
            del self._shared[next(iter(self._shared))]
        self._shared[sequence, prefix] = contents
        return contents

    def _forget_oldest(self) -> None:
        if len(self._changed_at) > 2 * len(self.values) + MAX_TOMBSTONES:
            for key in list(islice(self._changed_at, len(self._changed_at) // 2)):
                self._horizon = self._changed_at.pop(key)
