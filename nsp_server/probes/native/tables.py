"""A map or set of Go or Rust, given a way to find where its keys and values are."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal, TypeAlias

from nsp_server.probes.native import scalars
from nsp_server.probes.native.containers import name_of
from nsp_server.probes.native.shapes import (
    MAX_LENGTH,
    Items,
    Link,
    Member,
    Reader,
    Record,
    Shape,
    Target,
    require,
    unwrapped,
)

# The address of each key, and of its value.
Entries: TypeAlias = Iterator[tuple[int, int]]
# From the map's bytes and its address: how many entries it says it has, and those.
Walk: TypeAlias = Callable[[bytes, int, Reader], tuple[int, Entries]]

# No table that can be read has more slots, so a torn header costs a bounded search.
MAX_SLOTS = 1 << 24


@dataclass(eq=False)
class _Half(Link):
    """A key and its value may lie apart, so an entry's address holds both of theirs, 64 bits each."""

    held: Shape
    shift: int
    size = 0

    def open(self, header: bytes, address: int, reader: Reader) -> Target:
        return Target(self.held, address >> self.shift & (1 << 64) - 1)


@dataclass(eq=False)
class Table(Link):
    size: int
    walk: Walk
    # The key and the value, which a set lacks. Called late, because a type may hold a map of itself.
    load: Callable[[], tuple[Shape, Shape | None]]
    # Where the pointer to its slots is, if it has just one.
    pointer_at: int | None = None

    def __post_init__(self) -> None:
        self.header_size = self.size
        self.anchor = slice(1, 1) if self.pointer_at is None else slice(self.pointer_at, self.pointer_at + 8)

    @cached_property
    def _parts(self) -> tuple[Shape, Shape | None]:
        return self.load()

    @cached_property
    def _entry(self) -> Record:
        key, value = self._parts
        members = [Member("key", 0, _Half(key, 0)), Member("value", 0, _Half(value or key, 64))]
        return Record("entry", 0, lambda: members)

    def open(self, header: bytes, address: int, reader: Reader) -> Items:
        count, found = self.walk(header, address, reader)
        require(count < MAX_LENGTH)
        (key, value), entries = self._parts, _counted(found, count)
        if value is None:
            return Items("list", count, key, (key_at for key_at, _ in entries), mark="set")
        name, inset = unwrapped(key, 0)
        if (mark := _mark(name)) is None:
            both = (key_at | value_at << 64 for key_at, value_at in entries)
            return Items("list", count, self._entry, both, mark="map")
        keys: dict[int, int] = {}

        def values() -> Iterator[int]:
            for key_at, value_at in entries:
                keys[value_at] = key_at + inset
                yield value_at

        return Items("map", count, value, values(), lambda at: name_of(name, keys[at], reader), mark)


def _mark(key: Shape) -> Literal["map", "number_map"] | None:
    if isinstance(key, scalars.Integer):
        return "number_map"
    return "map" if isinstance(key, scalars.Label) or (isinstance(key, Link) and key.is_text) else None


def _counted(entries: Entries, count: int) -> Entries:
    """A table that disagrees with its own count is being changed."""
    seen = 0
    for entry in islice(entries, count):
        seen += 1
        yield entry
    require(seen == count and next(entries, None) is None)
