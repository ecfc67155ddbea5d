"""What an action changed in the model, as a person would tell it: its own doing first, and a new row as one row."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from nsp_client import tree
from nsp_client.agents.sketch import clip, sketch
from nsp_client.results import FieldChange

VALUE_BYTES = 120
ROW_BYTES = 300
# With fewer changes than this and no key added or removed, a list's rows have not shifted.
LEAST_SHIFTED = 3
# Matching rows takes quadratic time at worst. What the two ends have in common does not count.
MAX_ROWS_MATCHED = 3000
ID_FIELDS = ("id", "_id", "uuid", "key", "Id", "ID")

_FIRST_INDEX = re.compile(r'(?:[^\["]|\["(?:[^"\\]|\\.)*"\])*(?=\[[0-9])')
_CLOCK_NAME = re.compile(r"(?i:time|tick|elapsed|clock|heartbeat|frame)|[a-z](At|_at)$")
_ABSENT: Any = object()


class Change(NamedTuple):
    key: str
    text: str
    is_row: bool = False

    def __str__(self) -> str:
        return f"{clip(self.key, 300)}: {self.text}"


def told(
    fields: Sequence[FieldChange],
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
    clues: Any = None,
) -> list[Change]:
    """Rows are matched only given the whole states. What shows one of `clues`, the action's arguments, is first."""
    lists: dict[str, list[FieldChange]] = {}
    for field in fields:
        lists.setdefault(found[0] if (found := _FIRST_INDEX.match(field.path)) else "", []).append(field)
    changes: list[Change] = []
    for key, group in lists.items():
        may_have_shifted = len(group) >= LEAST_SHIFTED or any(field.added or field.removed for field in group)
        if key and may_have_shifted and before is not None and after is not None:
            # `before` may be older than the action, and `after` newer. The daemon's own report is exact.
            old = _list_at(key, before, {f.path: _ABSENT if f.added else f.before for f in group})
            new = _list_at(key, after, {f.path: _ABSENT if f.removed else f.after for f in group})
            changes += _differences(key, old, new)
        else:
            changes += (
                _replaced(f.path, _ABSENT if f.added else f.before, _ABSENT if f.removed else f.after) for f in group
            )
    # A list that was or became empty has a key of its own, which its rows make needless.
    changes = [change for change in changes if not (change.key in lists and "[]" in change.text.split(" → "))]
    words = {word for word in _texts(clues) if len(word) > 1}
    return sorted(changes, key=lambda change: _rank(change, words))


def _rank(change: Change, words: set[str]) -> tuple[bool, bool, bool, int]:
    is_named = any(word[:40] in change.text or change.key in word for word in words)
    is_clock = not change.is_row and bool(_CLOCK_NAME.search(change.key.rpartition(".")[2]))
    return not is_named, is_clock, not change.is_row, change.key.count("[")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _list_at(key: str, objects: Mapping[str, Any], known: dict[str, Any]) -> Any:
    under = {name: value for name, value in objects.items() if name.startswith(f"{key}[")} | known
    root = tree.grow({name: value for name, value in under.items() if value is not _ABSENT})
    return tree.plain(tree.find(root, tree.split(key))) if root else []


def _replaced(key: str, old: Any, new: Any) -> Change:
    before = "(new)" if old is _ABSENT else sketch(old, VALUE_BYTES)
    return Change(key, f"{before} → {'(removed)' if new is _ABSENT else sketch(new, VALUE_BYTES)}")


def _differences(key: str, old: Any, new: Any) -> Iterator[Change]:
    if isinstance(old, list) and isinstance(new, list):
        yield from _row_differences(key, old, new)
    elif isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(tree.child(key, name), old.get(name, _ABSENT), new.get(name, _ABSENT))
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield _replaced(key, old, new)


def _row_differences(key: str, old: list[Any], new: list[Any]) -> Iterator[Change]:
    """A row that is gone has its old index, and any other its new one."""
    old_ids, new_ids = _identities(old, new)
    present = set(new_ids)
    removed: dict[int, str] = {}
    inserted: list[int] = []
    for kind, start, end, new_start, new_end in _alignment(old_ids, new_ids):
        olds, news = range(start, end), range(new_start, new_end)
        # A row with no id that differs may have been edited.
        is_edit = len(olds) == len(news) and old_ids[start][0] == "=" and present.isdisjoint(old_ids[start:end])
        if kind == "equal" or is_edit:
            for i, j in zip(olds, news, strict=True):
                if old_ids[i] != new_ids[j] or (old_ids[i][0] == "#" and old[i] != new[j]):
                    yield from _differences(tree.child(key, j), old[i], new[j])
        else:
            removed |= {i: old_ids[i] for i in olds}
            inserted += news
    places = {identity: i for i, identity in removed.items()}
    for j in inserted:
        if (origin := places.pop(new_ids[j], None)) is None:
            yield Change(tree.child(key, j), f"inserted {sketch(new[j], ROW_BYTES)}", is_row=True)
        else:
            del removed[origin]
            yield Change(tree.child(key, j), f"moved from [{origin}]", is_row=True)
            yield from _differences(tree.child(key, j), old[origin], new[j])
    for i in removed:
        yield Change(tree.child(key, i), f"removed {sketch(old[i], VALUE_BYTES)}", is_row=True)


def _identities(old: list[Any], new: list[Any]) -> tuple[list[str], list[str]]:
    """Each row's id, as `#…`, if all have one of their own; else its content, as `=…`."""
    for name in ID_FIELDS:
        if all(isinstance(row, dict) and name in row for row in (*old, *new)):
            old_ids, new_ids = ([f"#{row[name]}" for row in rows] for rows in (old, new))
            if len(set(old_ids)) == len(old) and len(set(new_ids)) == len(new):
                return old_ids, new_ids
    return [_content(row) for row in old], [_content(row) for row in new]


def _content(row: Any) -> str:
    return f"={sorted(row.items(), key=lambda item: item[0]) if isinstance(row, dict) else row!r}"


def _alignment(old: list[str], new: list[str]) -> Iterator[tuple[str, int, int, int, int]]:
    most = min(len(old), len(new))
    start = next((i for i in range(most) if old[i] != new[i]), most)
    same_end = next((i for i in range(most - start) if old[-1 - i] != new[-1 - i]), most - start)
    old_end, new_end = len(old) - same_end, len(new) - same_end
    if start:
        yield "equal", 0, start, 0, start
    if max(old_end, new_end) - start > MAX_ROWS_MATCHED:
        yield "replace", start, old_end, start, new_end
    else:
        for kind, i, i_end, j, j_end in SequenceMatcher(None, old[start:old_end], new[start:new_end]).get_opcodes():
            yield kind, start + i, start + i_end, start + j, start + j_end
    if same_end:
        yield "equal", old_end, len(old), new_end, len(new)
