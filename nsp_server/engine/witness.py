"""Compares the rows on an app's screen with its state, to tell which of them the model holds."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from nsp_server.model.capture import Shown
from nsp_server.model.values import Value

# A cell is held when this share of its words is in the state. The rest may be units, dates or other formatting.
HELD_SHARE = 0.6
MAX_RECENT = 5000

Row: TypeAlias = tuple[str, ...]
Entries: TypeAlias = Iterable[tuple[str, Value]]

_WORD = re.compile(r"[^\W\d_]+|\d+")


@dataclass
class Group:
    """One table or list on the screen."""

    shown: Shown
    rows: list[Row]
    held: set[Row] = field(default_factory=set)
    # Rows that joined it while NSP watched. Labels do not do that, so they are data.
    added: set[Row] = field(default_factory=set)

    @property
    def missing(self) -> list[Row]:
        return [row for row in self.rows if row not in self.held]


class Witness:
    def __init__(self) -> None:
        self.groups: list[Group] = []
        # The screen lags behind the model, so a row is also held by a value that has just been overwritten.
        self._recent: list[tuple[str, Value]] = []

    def forget(self) -> None:
        """The state now comes from other places, so every row is judged again."""
        for group in self.groups:
            group.held.clear()

    def update(self, shown: list[Shown] | None, changed: dict[str, Value], state: Callable[[], Entries]) -> None:
        """A row that was held stays so, which leaves a read with nothing to do while the screen stands still."""
        if self.groups and len(self._recent) < MAX_RECENT and len(changed) < MAX_RECENT:
            self._recent.extend(changed.items())
        if shown is None:
            self._judge(changed.items)
            return
        former = {group.shown.id: group for group in self.groups}
        self.groups = [_successor(each, former.get(each.id)) for each in shown]
        recent, self._recent = self._recent, []
        self._judge(lambda: recent)
        self._judge(state)

    def _judge(self, entries: Callable[[], Entries]) -> None:
        # Loose text is mostly labels, and one piece of it that is held tells all that it can.
        wanting = [g for g in self.groups if len(g.held) < (1 if g.shown.is_loose else len(g.rows))]
        if wanting and (known := _words_of(entries())):
            for group in wanting:
                common = _common_words(group)
                group.held.update(row for row in group.missing if _is_held(row, common, known))


def _successor(shown: Shown, former: Group | None) -> Group:
    rows = list(dict.fromkeys(tuple(row) for row in shown.rows if any(map(_WORD.search, row))))
    group = Group(shown, rows)
    if former:
        now, before = set(rows), set(former.rows)
        group.held = former.held & now
        group.added = (former.added & now) | (now - before if before <= now else set())
    return group


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _words_of(entries: Entries) -> set[str]:
    """A map's keys can be data too, so the names count with the values."""
    texts: set[str] = set()
    for key, value in entries:
        texts.add(value if type(value) is str else str(value))
        texts.add(key if '["' in key else key.rpartition("]")[2])
    return set(_words(" ".join(texts)))


def _common_words(group: Group) -> set[str]:
    """The words that every row has, which belong to the rows' template."""
    if len(group.rows) < 2 or group.shown.is_loose:
        return set()
    counts = Counter(word for row in group.rows for word in set(_words(" ".join(row))))
    return {word for word, count in counts.items() if count == len(group.rows)}


def _is_held(row: Row, common: set[str], known: set[str]) -> bool:
    cells = [words for cell in row if (words := [word for word in _words(cell) if word not in common])]
    # A small number is in most states by chance, so it counts only in a row that has nothing better.
    telling = [words for words in cells if not all(word.isdigit() and len(word) < 3 for word in words)] or cells
    # In a lone row the template cannot be told from the data.
    share = HELD_SHARE if common or len(cells) > 1 else 0.5
    return any(sum(word in known for word in words) >= share * len(words) for words in telling)
