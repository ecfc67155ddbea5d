"""Go's and Rust's strings, lists and enums. Where each word lies comes from the debug information."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from nsp_server.probes.native import scalars
from nsp_server.probes.native.links import sized_text
from nsp_server.probes.native.shapes import (
    MAX_LENGTH,
    Items,
    Leaf,
    Link,
    Reader,
    Shape,
    Target,
    require,
    run_of,
    word,
)

_BYTE = scalars.integer(1, signed=False, is_character=True)


@dataclass(eq=False)
class _Stretch(Link):
    size: int
    start_at: int
    length_at: int
    capacity_at: int | None = None
    # How far past the pointer the contents begin.
    skip: int = 0

    def __post_init__(self) -> None:
        self.header_size = self.size
        # Only what has a capacity grows in place. Otherwise a new length may belong to a pointer not yet stored.
        self.anchor = slice(0, self.size) if self.capacity_at is None else slice(self.start_at, self.start_at + 8)

    def _extent(self, header: bytes) -> tuple[int, int]:
        length = word(header, self.length_at)
        require(length < MAX_LENGTH and (self.capacity_at is None or length <= word(header, self.capacity_at)))
        return word(header, self.start_at) + self.skip, length


class Text(_Stretch):
    is_text = True

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf:
        start, length = self._extent(header)
        return sized_text(reader, _BYTE, start, length) if length else Leaf("")


@dataclass(eq=False, kw_only=True)
class Run(_Stretch):
    # Called late, because a type may hold a list of itself.
    load: Callable[[], Shape]
    # For a ring: where the index of the first item is.
    head_at: int | None = None

    @cached_property
    def item(self) -> Shape:
        return self.load()

    def open(self, header: bytes, address: int, reader: Reader) -> Items:
        (start, length), stride = self._extent(header), self.item.size
        if not (length and stride):
            return Items("list", length, self.item, (start for _ in range(length)))
        if self.head_at is None or self.capacity_at is None:
            reader.read(start + length * stride - 1, 1)
            return run_of(self.item, start, length)
        head, capacity = word(header, self.head_at), word(header, self.capacity_at)
        require(head < capacity)
        return Items("list", length, self.item, (start + (head + index) % capacity * stride for index in range(length)))


@dataclass(eq=False)
class Variants(Link):
    """A number inside the value says what it holds. The entry None stands for every number that is not listed."""

    size: int
    tag_at: int
    tag_size: int
    cases: Mapping[int | None, Shape | Leaf]
    # No word of it is a pointer to confirm, yet what it holds may go at any moment.
    anchor = slice(1, 1)

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Target:
        tag = int.from_bytes(reader.read(address + self.tag_at, self.tag_size), "little")
        require(tag in self.cases or None in self.cases)
        held = self.cases[tag if tag in self.cases else None]
        return held if isinstance(held, Leaf) else Target(held, address)
