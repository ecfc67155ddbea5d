"""The marks of one app's state, with enough history to bring a mirror up to date."""

from collections.abc import Iterator, Mapping
from itertools import islice, takewhile

from nsp_server.model.capture import Mark, Marked

NO_MARK = Mark()
MAX_TOMBSTONES = 50_000


class Marks:
    def __init__(self) -> None:
        self.by_key: dict[str, Mark] = {}
        # As `Capture.fixed_fields`.
        self.fixed_fields = False
        # In order of last change.
        self._changed_at: dict[str, int] = {}
        self._horizon = 1

    def update(self, marks: Mapping[str, Mark], sequence: int) -> Iterator[tuple[str, Mark]]:
        """Yields each key that changes, with its old mark."""
        for key, mark in marks.items():
            if (old := self.by_key.get(key, NO_MARK)) == mark:
                continue
            if mark == NO_MARK:
                del self.by_key[key]
            else:
                self.by_key[key] = mark
            if sequence > 1:
                self._changed_at.pop(key, None)
                self._changed_at[key] = sequence
            yield key, old
        if len(self._changed_at) > 2 * len(self.by_key) + MAX_TOMBSTONES:
            for key in list(islice(self._changed_at, len(self._changed_at) // 2)):
                self._horizon = self._changed_at.pop(key)

    def since(self, sequence: int) -> dict[str, Mark] | None:
        """None if the history no longer reaches that far back."""
        if sequence < self._horizon:
            return None
        changed = takewhile(lambda entry: entry[1] > sequence, reversed(self._changed_at.items()))
        return {key: self.by_key.get(key, NO_MARK) for key, _ in changed}


def grouped(marks: Mapping[str, Mark]) -> list[Marked]:
    groups: dict[int, Marked] = {}
    for key, mark in marks.items():
        if (group := groups.get(id(mark))) is None:
            group = groups[id(mark)] = Marked([], mark)
        group.keys.append(key)
    return list(groups.values())
