"""One walk over the app's objects. It notes what it looked at, so that the next capture need only compare."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any, TypedDict

from ..find import modules
from ..find.model import ABSENT, Model, Namespace
from . import arrays, keys, scalars
from .types import HAS_MEMBERS, Kind, Mark
from .watchlist import Watchlist

MAX_COPIED = 256
MAX_SHOWN_BYTES = 64
MAX_OWNER_DEPTH = 8
MAX_OWNERS_ALIKE = 8

Json = dict[str, Any]
_NUMBERED = re.compile(r'\["?[0-9]')
_SHAPES = {"list": "list", "set": "list", "bytes": "list", "array": "unknown"}


class Limits(TypedDict):
    values: int
    depth: int
    string_length: int
    text: int
    time_ms: int


def widened(limits: Limits) -> Limits:
    return {
        **limits,
        "values": limits["values"] * 10,
        "string_length": limits["text"],
        "time_ms": limits["time_ms"] * 5,
    }


class _TooLargeToCopyError(Exception):
    pass


class Walk:
    def __init__(
        self,
        model: Model,
        limits: Limits,
        *,
        old_homes: dict[int, tuple[object, str]] | None = None,
        outer_homes: dict[int, tuple[object, str]] | None = None,
    ) -> None:
        """`old_homes` are kept where they still hold. `outer_homes` make it a read beside the last walk."""
        self.values: dict[str, Any] = {}
        self.cuts: dict[str, Json] = {}
        self.marks: dict[str, Mark] = {}
        self.long_texts: dict[str, str] = {}
        self.homes: dict[int, tuple[object, str]] = {}
        # Where functions can be offered: modules, and the app's own objects outside any list.
        self.owners: list[tuple[str, object]] = []
        self.watchlist = Watchlist()
        self.has_shared = False
        self._model, self._kinds, self._limits = model, model.kinds, limits
        self._old_homes, self._outer_homes = old_homes or {}, outer_homes
        self._roots: dict[str, Any] = {}
        self._ancestors: dict[int, str] = {}
        self._steps: dict[str, str] = {}
        self._owners_of = Counter[Kind]()
        self._text = 0
        self._deadline = time.perf_counter() + limits["time_ms"] / 1000
        self._copying: tuple[str, int] | None = None
        self._top = ""
        self._repeats = False

    def everything(self) -> None:
        self._roots = self._model.roots()
        for key, value in self._roots.items():
            self._visit(value, key, len(keys.split(key)))
        self._roots, self._old_homes = {}, {}

    def let_go(self) -> None:
        """Of the app's objects. Their homes are kept by id, and checked before they are used."""
        self.homes = {number: (None, key) for number, (_, key) in self.homes.items()}
        self.owners, self.watchlist = [], Watchlist()

    def read(self, key: str) -> None:
        self._top = key
        if (value := self._model.resolve(key)) is not ABSENT:
            self._visit(value, key, 0)
            return
        for root, bound in self._model.roots().items():
            if keys.contains(key, root):
                self._visit(bound, root, 0)

    def result(self, value: object) -> None:
        """A shared object is written out at each use."""
        self._top, self._repeats = "$result", True
        self._visit(value, "$result", 0)

    def as_capture(self) -> Json:
        return {
            "values": self.values,
            "cuts": [*self.cuts.values()],
            "marks": grouped(self.marks),
            "fixed_fields": True,
        }

    def _visit(self, value: Any, key: str, depth: int) -> bool:
        """Whether it is a plain value, so that another in its place changes just this key."""
        cls = type(value)
        if not (cls is str or value is None or cls is bool or (cls is int and -(2**63) < value < 2**63)):
            kind = self._kinds.of(value)
            if kind.to_scalar is None:
                self._container(value, kind, key, depth)
                return False
            try:
                value = kind.to_scalar(value)
            except Exception:
                self._cut(key, "unreadable")
                return False
        self._text += len(key)
        if type(value) is str:
            if len(value) > (most := self._limits["string_length"]):
                self._cut(key, "string_length", "string", len(value))
                self.long_texts[key], self.values[key] = value, value[:most]
                self._text += most
                return False
            self._text += len(value)
        self.values[key] = value
        return True

    def _container(self, value: Any, kind: Kind, key: str, depth: int) -> None:
        shape = _SHAPES.get(kind.name, "map")
        if type(value) is Namespace:
            self._namespace(value, key, depth)
        elif kind.name in ("code", "module") or (kind.name == "class" and not modules.class_data(value, self._kinds)):
            self.values[key], self.marks[key] = None, (("kind", "unread"),)
        elif not kind.is_data and not (self._top and (key == self._top or depth < 3)):
            self._cut(key, "machinery")
        elif (home := self._ancestors.get(id(value))) is not None:
            self.values[key], self.marks[key] = "[circular]", (("same", home),)
        elif depth >= self._limits["depth"]:
            self._cut(key, "depth", shape, self._size(value, kind))
        elif (home := self._home_of(value, kind, key)) in (key, None):
            self._inside(value, kind, key, depth)
        else:
            self._copy(value, kind, key, depth, str(home))

    def _home_of(self, value: object, kind: Kind, key: str) -> str | None:
        if self._repeats or kind.name == "bytes" or (kind.base in (tuple, frozenset) and self._size(value, kind) < 16):
            return None
        _, home = self.homes.get(id(value), (None, None))
        if home is None:
            _, old = self._old_homes.get(id(value), (None, key))
            home = old if old != key and self._reaches(old, value) else None if self._copying else key
            if home == key:
                self.homes[id(value)] = value, key
                held, outer = (self._outer_homes or {}).get(id(value), (None, key))
                is_outside = outer != key and not keys.contains(self._top, outer)
                if is_outside and (held is value or self._model.resolve(outer) is value):
                    self.marks[key] = (("same", outer),)
        if self._copying and home and keys.contains(self._copying[0], home):
            return None
        return home

    def _reaches(self, key: str, value: object) -> bool:
        root = next((root for root in self._roots if keys.contains(root, key)), None)
        return (
            root is not None and self._model.descend(self._roots[root], keys.split(f"_{key[len(root) :]}")[1:]) is value
        )

    def _copy(self, value: Any, kind: Kind, key: str, depth: int, home: str) -> None:
        self.has_shared = True
        if not self._copying:
            tables: tuple[dict[str, Any], ...] = (self.values, self.cuts, self.marks, self.long_texts)
            sizes, watched = [*map(len, tables)], self.watchlist.size()
            self._copying = home, len(self.values) + len(self.cuts) + MAX_COPIED
            try:
                self._inside(value, kind, key, depth)
            except _TooLargeToCopyError:
                for table, size in zip(tables, sizes, strict=True):
                    while len(table) > size:
                        table.popitem()
                self.watchlist.shrink(watched)
            else:
                self._mark(key, ("same", home))
                return
            finally:
                self._copying = None
        self._cut(key, "shared", _SHAPES.get(kind.name, "map"), self._size(value, kind))
        self.marks[key] = (("same", home),)

    def _inside(self, value: Any, kind: Kind, key: str, depth: int) -> None:
        self._ancestors[id(value)] = key
        try:
            match kind.name:
                case "object":
                    self._object(value, kind, key, depth)
                case "map":
                    self._map(value, kind, key, depth)
                case "list" if type(value) is arrays.Labelled:
                    labels, held = [label for label, _ in value], [item for _, item in value]
                    self._entries(key, depth, labels, held, value.size, HAS_MEMBERS, is_text=False)
                case "list" | "set":
                    self._list(value, kind, key, depth)
                case "record":
                    self._children(key, depth, map(self._step, kind.fields), [*tuple.__iter__(value)], {})
                case "class":
                    # A cycle through `self` would keep the app's objects until the next collection.
                    found = self._poll(partial(modules.class_data, value, self._kinds))
                    self._children(key, depth, map(self._step, found), [*found.values()], {})
                case "array":
                    most = self._limits["values"] if self._top else arrays.HEAD_VALUES
                    view = arrays.head(value, most)
                    self.watchlist.poll(lambda: repr(arrays.head(value, most)), repr(view))
                    self._inside(view, self._kinds.of([]), key, depth)
                case "bytes":
                    self._bytes(value, kind, key, depth)
        except _TooLargeToCopyError:
            raise
        except Exception:
            self._cut(key, "unreadable")
        finally:
            del self._ancestors[id(value)]

    def _namespace(self, namespace: Namespace, key: str, depth: int) -> None:
        found = modules.globals_of(namespace.module)
        seen, entries = found.copy(), self._model.entries(namespace)
        if namespace.module:
            self.owners.append((key, namespace.module))
        plain = self._children(key, depth, map(self._step, entries), [*entries.values()], None)
        slots = dict(zip(entries, plain, strict=False))
        self.watchlist.fields(found, seen, [slots.get(name) for name in seen])

    def _object(self, value: Any, kind: Kind, key: str, depth: int) -> None:
        own = kind.dict_of(value) if kind.dict_of else {}
        self.watchlist.instance(value, kind.dict_of, has_slots=bool(kind.slots))
        seen, fields = own.copy(), self._model.fields(value, kind) if kind.slots else None
        if kind.is_own and depth <= MAX_OWNER_DEPTH and not self._copying and self._owners_of[kind] < MAX_OWNERS_ALIKE:
            self._owners_of[kind] += 1
            self.owners += [] if _NUMBERED.search(key) else [(key, value)]
        shown = {
            name: item
            for name, item in (fields or seen).items()
            if type(item) is str or type(item) is int or self._is_shown(name, item)
        }
        plain = self._children(key, depth, map(self._step, shown), [*shown.values()], {})
        if kind.computed and (computed := tuple(shown if "*" in kind.computed else kind.computed.intersection(shown))):
            self._mark(key, ("unread", computed))
        if len(plain) != len(seen) or fields:
            slots = dict(zip(shown, plain, strict=False))
            plain = [slots.get(name) for name in seen]
        self.watchlist.fields(own, seen, plain)

    def _is_shown(self, name: str, item: object) -> bool:
        return not name.startswith("__") and self._kinds.of(item).name not in ("code", "module", "class")

    def _map(self, value: Any, kind: Kind, key: str, depth: int) -> None:
        items = [*islice(kind.base.items(value), self._room() + 1)]
        size = max(len(items), dict.__len__(value))
        names, held = [name for name, _ in items], [item for _, item in items]
        is_text = all(type(name) is str and name.isascii() for name in names)
        plain = self._entries(key, depth, names, held, size, kind.mark, is_text=is_text)
        self.watchlist.items(kind.base.keys(value), names, [], size)
        self.watchlist.items(kind.base.values(value), held, plain, size)

    def _entries(
        self, key: str, depth: int, names: list[Any], held: list[Any], size: int, mark: Mark, *, is_text: bool
    ) -> list[str | None]:
        """With `is_text`, the names are distinct and need no spelling."""
        spelt = names if is_text else self._model.map_names(names)
        if spelt is None:
            entries = [SimpleNamespace(key=name, value=item) for name, item in zip(names, held, strict=True)]
            self._items(key, depth, entries, size)
            self._mark(key, ("kind", "map"), *mark)
            return []
        plain = self._children(key, depth, map(self._step, spelt), held, {}, size)
        if 1 < size == len(plain):
            mark += (("names", tuple(spelt)),)
        self._mark(key, *((("kind", "map"),) if is_text else _keyed_by(names, spelt)), *mark)
        return plain

    def _list(self, value: Any, kind: Kind, key: str, depth: int) -> None:
        items = [*islice(kind.base.__iter__(value), self._room() + 1)]
        size = value.size if type(value) is arrays.Head else max(len(items), kind.base.__len__(value))
        plain = self._items(key, depth, items, size)
        if kind.name == "set":
            self._mark(key, ("kind", "set"), *kind.mark)
        if type(value) is kind.base:
            self.watchlist.items(value, items, plain, size)
        elif type(value) is not arrays.Head:
            self._poll(lambda: dict(enumerate(kind.base.__iter__(value))))

    def _bytes(self, value: Any, kind: Kind, key: str, depth: int) -> None:
        asked = self._limits["values"] if self._top else 0

        def read() -> tuple[list[int], int]:
            size = kind.base.__len__(value)
            most = asked or (size if size <= MAX_SHOWN_BYTES else 0)
            return [*islice(kind.base.__iter__(value), most)], size

        self._items(key, depth, *(found := read()))
        if kind.base is bytearray:
            self.watchlist.poll(read, found)

    def _items(self, key: str, depth: int, items: list[Any], size: int) -> list[str | None]:
        return self._children(key, depth, map("[{}]".format, range(len(items))), items, [], size)

    def _children(
        self, key: str, depth: int, steps: Iterable[str], items: list[Any], empty: object, size: int | None = None
    ) -> list[str | None]:
        """The key of each child that is a plain value. A long list leaves some room for what comes after it."""
        room, plain, values, cuts = self._room(), [], self.values, self.cuts
        most = len(values) + len(cuts) + (room if size is None or self._top else room - room // 10)
        reason = "time" if time.perf_counter() > self._deadline else "values"
        for step, item in zip(steps, items, strict=False) if reason == "values" else ():
            count = len(values) + len(cuts)
            if self._copying and count >= self._copying[1]:
                raise _TooLargeToCopyError
            if count >= most or self._text > self._limits["text"]:
                break
            plain.append(child if self._visit(item, child := key + step, depth + 1) else None)
        size = len(items) if size is None else size
        if len(plain) < size:
            self._cut(key, reason, "list" if empty == [] else "map", size)
        elif not size and empty is not None:
            values[key] = empty
        return plain

    def _poll(self, read: Callable[[], dict[Any, Any]]) -> dict[Any, Any]:
        found = read()
        self.watchlist.poll(lambda: [*map(id, read().values())], [*map(id, found.values())], keeping=found)
        return found

    def _room(self) -> int:
        """Each container that is open may yet need a cut."""
        return max(0, self._limits["values"] - len(self.values) - len(self.cuts) - self._limits["depth"])

    def _size(self, value: Any, kind: Kind) -> int:
        return int(kind.base.__len__(value)) if kind.name in ("list", "set", "map", "bytes", "record") else 0

    def _step(self, name: str) -> str:
        return self._steps.get(name) or self._steps.setdefault(name, keys.step(name))

    def _mark(self, key: str, *fields: tuple[str, object]) -> None:
        self.marks[key] = (*self.marks.get(key, ()), *fields)

    def _cut(self, key: str, reason: str, shape: str = "unknown", size: int = 0) -> None:
        self.cuts[key] = {"path": key, "reason": reason, "kind": shape, "size": size}


def _keyed_by(names: list[Any], spelt: list[str]) -> Mark:
    numbers = sum(type(name) is int or type(name) is float for name in names)
    kind = "map" if not numbers else "number_map" if numbers == len(names) else "mixed_map"
    # A member of an `IntEnum` or a `StrEnum` is found by its value too.
    has_aliases = any(
        str(value) != text
        for name, text in zip(names, spelt, strict=True)
        if type(name) is not int and type(name) is not str
        for value in scalars.member_value(name)
    )
    return (("kind", kind), ("lookup", "own")) if has_aliases else (("kind", kind),)


def grouped(marks: dict[str, Mark]) -> list[Json]:
    groups: dict[Mark, list[str]] = {}
    for key, mark in marks.items():
        groups.setdefault(mark, []).append(key)
    return [{"keys": found, "mark": dict(mark)} for mark, found in groups.items()]
