"""Compares the rows on an app's screen with its state, to tell which of them the model holds."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from string import punctuation
from typing import TypeAlias

from nsp_server.model.capture import Shown
from nsp_server.model.values import Value

# A cell is held when this share of its words is in the state. The rest may be units, dates or other formatting.
HELD_SHARE = 0.6
MAX_RECENT = 5000

Row: TypeAlias = tuple[str, ...]
Entries: TypeAlias = Iterable[tuple[str, Value]]

_WORD = re.compile(r"[^\W\d_]+|\d+")
_SIGNS_TO_SPACES = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))


@dataclass
class Group:
    """One table or list on the screen."""

    shown: Shown
    rows: list[Row]
    held: set[Row] = field(default_factory=set)
    # Rows that joined it while NSP watched. Labels do not do that, so they are data.
    added: set[Row] = field(default_factory=set)

    # The words of its held rows that the state was seen to have, which hold a row that has changed in another cell.
    known: set[str] = field(default_factory=set)
    # Rows that have been looked for in the whole state.
    sought: set[Row] = field(default_factory=set)

    @cached_property
    def words(self) -> set[str]:
        return set(_words(" ".join(cell for row in self.rows for cell in row)))

    @property
    def missing(self) -> list[Row]:
        return [row for row in self.rows if row not in self.held]


class Witness:
    def __init__(self) -> None:
        self.groups: list[Group] = []
        # Rises whenever the groups change.
        self.version = 0
        # The screen lags behind the model, so a row is also held by a value that has just been overwritten.
        self._recent: list[tuple[str, Value]] = []

    def forget(self) -> None:
        """The state now comes from other places, so every row is judged again."""
        self.groups = [Group(group.shown, group.rows, added=group.added) for group in self.groups]

    def update(self, shown: list[Shown] | None, changed: dict[str, Value], state: Callable[[], Entries]) -> None:
        """A row that was held stays so, which leaves a read with nothing to do while the screen stands still."""
        if self.groups and len(self._recent) < MAX_RECENT and len(changed) < MAX_RECENT:
            self._recent.extend(changed.items())
        if shown is None:
            self._judge(self._wanting() if changed else [], changed.items)
            return
        former = {group.shown.id: group for group in self.groups}
        self.groups = [_successor(each, former.get(each.id)) for each in shown]
        self.version += 1
        recent, self._recent = self._recent, []
        self._judge(self._wanting(), lambda: recent)
        unsought = [group for group in self._wanting() if not group.sought.issuperset(group.missing)]
        self._judge(unsought, state)
        for group in unsought:
            group.sought = set(group.rows)

    def _wanting(self) -> list[Group]:
        """Labels and loose text matter only while no row of data is held."""
        is_idle = [group.shown.is_loose or group.shown.is_labels for group in self.groups]
        has_data = any(group.held for group, idle in zip(self.groups, is_idle, strict=True) if not idle)
        open_ = (group for group, idle in zip(self.groups, is_idle, strict=True) if not (idle and has_data))
        return [group for group in open_ if len(group.held) < len(group.rows)]

    def _judge(self, groups: list[Group], entries: Callable[[], Entries]) -> None:
        if groups and (known := _words_of(entries())):
            self.version += sum(_hold(group, known) for group in groups)


def _hold(group: Group, known: set[str]) -> bool:
    """Marks the rows that these words hold, and says whether there were any."""
    # This runs at every change while a row is missing, and most changes have nothing to do with it.
    if known.isdisjoint(group.words):
        return False
    common = _common_words(group)
    held = [row for row in group.missing if _is_held(row, common, known)]
    group.held.update(held)
    group.known.update(word for row in held for word in _words(" ".join(row)) if word in known)
    return bool(held)


def _successor(shown: Shown, former: Group | None) -> Group:
    rows = list(dict.fromkeys(tuple(row) for row in shown.rows if any(map(_WORD.search, row))))
    group = Group(shown, rows)
    if former:
        now, before = set(rows), set(former.rows)
        group.held = former.held & now
        group.added = (former.added & now) | (now - before if before <= now else set())
        group.sought, group.known = former.sought & now, former.known & group.words
        _hold(group, set(group.known))
    return group


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _words_of(entries: Entries) -> set[str]:
    """A map's keys can be data too, so the names count with the values."""
    texts: set[str] = set()
    for key, value in entries:
        texts.add(value if type(value) is str else str(value))
        texts.add(key if '["' in key else key.rpartition("]")[2])
    # Splitting is far quicker than the pattern, which then sees each piece once.
    pieces = set(" ".join(texts).encode(errors="replace").translate(_SIGNS_TO_SPACES).split())
    return set(_words(b" ".join(pieces).decode()))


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
