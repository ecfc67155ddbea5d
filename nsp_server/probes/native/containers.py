"""How the C++ standard library's types keep their contents. `dwarf/library.py` tells which type is which."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from nsp_server.model.keys import MAX_KEY_LENGTH
from nsp_server.probes.native.links import NULL, Pointer, sized_text
from nsp_server.probes.native.shapes import (
    MAX_LENGTH,
    Items,
    Leaf,
    Link,
    Reader,
    Scalar,
    Shape,
    Target,
    UnsupportedError,
    require,
    run_of,
    word,
    word_at,
)

_MAX_TREE_HEIGHT = 128
# A list that keeps no size has to be walked to its end.
_MAX_UNSIZED = 20_000


@dataclass(eq=False)
class String(Link):
    """libstdc++'s: the data's address, its length, then a short string itself or a long one's capacity."""

    character: Scalar
    size = header_size = 32
    anchor = slice(0, 16)
    is_text = True

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf:
        start, length = word(header), word(header, 8)
        capacity = 15 // self.character.size if start == address + 16 else word(header, 16)
        require(start and length <= capacity < MAX_LENGTH)
        return sized_text(reader, self.character, start, length)


@dataclass(eq=False)
class LlvmString(Link):
    """libc++'s: the lowest bit tells capacity, length and address from a length byte and the string itself."""

    character: Scalar
    size = header_size = 24
    anchor = slice(0, 24)
    is_text = True

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf:
        if header[0] & 1:
            require(word(header, 8) <= word(header) < MAX_LENGTH)
            return sized_text(reader, self.character, word(header, 16), word(header, 8))
        require((header[0] >> 1) * self.character.size < 24)
        return sized_text(reader, self.character, address + self.character.size, header[0] >> 1)


@dataclass(eq=False)
class View(Link):
    """A `string_view` or a `span`."""

    item: Shape
    start_at: int
    length_at: int
    size = header_size = 16
    anchor = slice(0, 16)

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Items:
        start, length = word(header, self.start_at), word(header, self.length_at)
        require(length < MAX_LENGTH)
        if isinstance(self.item, Scalar) and self.item.encoding:
            return sized_text(reader, self.item, start, length)
        return run_of(self.item, start, length)


@dataclass(eq=False)
class Vector(Link):
    item: Shape
    size = header_size = 24
    anchor = slice(0, 8)

    def open(self, header: bytes, address: int, reader: Reader) -> Items:
        start, end, limit = word(header), word(header, 8), word(header, 16)
        require(start <= end <= limit and self.item.size and not (end - start) % self.item.size)
        if end > start:
            reader.read(end - 1, 1)
        return run_of(self.item, start, (end - start) // self.item.size)


# A bit has no address, so it is given eight times its byte's, plus its number.
class _Bit(Link):
    size = 1
    is_text = True

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf:
        return Leaf(bool(reader.read(address >> 3, 1)[0] >> (address & 7) & 1))


BIT = _Bit()


class BitVector(Link):
    size = header_size = 40
    anchor = slice(0, 8)

    def open(self, header: bytes, address: int, reader: Reader) -> Items:
        start, end, spare_bits = word(header), word(header, 16), word(header, 24) & 0xFFFFFFFF
        require(start <= end <= word(header, 32) and spare_bits < 64 and end - start < MAX_LENGTH)
        bits = range(8 * start, 8 * end + spare_bits)
        return Items("list", len(bits), BIT, bits)


@dataclass(eq=False)
class Deque(Link):
    """A table of 512-byte chunks, and two iterators of four words: the item, its chunk's bounds and its table row."""

    item: Shape
    size = header_size = 80
    anchor = slice(0, 24)

    def open(self, header: bytes, address: int, reader: Reader) -> Items:
        stride = self.item.size or 1
        per_chunk = max(512 // stride, 1)
        skipped, first_row = (word(header, 16) - word(header, 24)) // stride, word(header, 40)
        end = (word(header, 72) - first_row) // 8 * per_chunk + (word(header, 48) - word(header, 56)) // stride
        require(0 <= skipped < per_chunk and skipped <= end < MAX_LENGTH)
        places = (divmod(index, per_chunk) for index in range(skipped, end))
        addresses = (word_at(reader, first_row + 8 * row) + column * stride for row, column in places)
        return Items("list", end - skipped, self.item, addresses)


def chain(reader: Reader, first: int, end: int) -> Iterator[int]:
    """Nodes whose first word is the next one's address."""
    while first != end:
        yield first
        first = word_at(reader, first)


@dataclass(eq=False)
class ForwardList(Link):
    item: Shape
    item_at: int
    size = header_size = 8
    anchor = slice(0, 8)

    def open(self, header: bytes, address: int, reader: Reader) -> Items:
        nodes = list(islice(chain(reader, word(header), 0), _MAX_UNSIZED + 1))
        require(len(nodes) <= _MAX_UNSIZED)
        return Items("list", len(nodes), self.item, [node + self.item_at for node in nodes])


def tree(reader: Reader, node: int, left_at: int, right_at: int) -> Iterator[int]:
    above: list[int] = []
    while node or above:
        while node:
            require(len(above) < _MAX_TREE_HEIGHT)
            above.append(node)
            node = word_at(reader, node + left_at)
        yield above[-1]
        node = word_at(reader, above.pop() + right_at)


@dataclass(eq=False)
class Nodes(Link):
    """A list, a tree or a hash table, with one allocation for each item."""

    size: int
    count_at: int
    # The nodes in order, from the container's bytes and its address.
    walk: Callable[[Reader, bytes, int], Iterator[int]]
    item: Shape
    item_at: int
    # For a map with text or number keys: the key, and where it is in a node.
    key: tuple[Shape, int] | None = None
    mark: Literal["set", "map", "number_map"] | None = None
    lookup: Literal["own"] | None = None

    def __post_init__(self) -> None:
        self.header_size = self.size
        # No word of it covers all the nodes. That they agree with the count has to do.
        self.anchor = slice(1, 1)

    def open(self, header: bytes, address: int, reader: Reader) -> Items:
        count = word(header, self.count_at)
        require(count < MAX_LENGTH)
        addresses = self._addresses(self.walk(reader, header, address), count)
        if self.key is None:
            return Items("list", count, self.item, addresses, mark=self.mark, lookup=self.lookup)
        shape, distance = self.key[0], self.key[1] - self.item_at
        return Items(
            "map", count, self.item, addresses, lambda at: name_of(shape, at + distance, reader), self.mark, self.lookup
        )

    def _addresses(self, nodes: Iterator[int], count: int) -> Iterator[int]:
        seen = set()
        for node in islice(nodes, count):
            require(node not in seen)
            seen.add(node)
            yield node + self.item_at
        require(len(seen) == count and next(nodes, None) is None)


class _ForName:
    """A key is read whole, whatever the limit on strings."""

    string_length = MAX_KEY_LENGTH

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def read(self, address: int, size: int) -> bytes:
        return self._reader.read(address, size)


def name_of(shape: Shape, address: int, reader: Reader) -> str:
    if isinstance(shape, Scalar):
        value = shape.decode(reader.read(address, shape.size))
    else:
        assert isinstance(shape, Link)
        opened = shape.open_at(address, _ForName(reader))
        assert isinstance(opened, Leaf)
        # The start of a name would be another entry's key.
        if opened.cut_size:
            raise UnsupportedError
        value = opened.value
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(eq=False)
class Choice(Link):
    """An `optional` or a `variant`: a number says which alternative it holds, if any."""

    size: int
    selector: Scalar
    selector_at: int
    alternatives: Sequence[Shape | None]

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Target:
        index = self.selector.decode(reader.read(address + self.selector_at, self.selector.size))
        held = self.alternatives[index] if 0 <= index < len(self.alternatives) else None
        return NULL if held is None else Target(held, address)


@dataclass(eq=False)
class SharedPointer(Link):
    """The object's address, then that of its counts. A `weak_ptr` is null once the object has no owner."""

    pointer: Pointer
    # What the count of owners holds when there is none, if this is a `weak_ptr`.
    expired: bytes = b""
    size = header_size = 16
    anchor = slice(0, 8)

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Target:
        if self.expired and (
            not word(header, 8) or reader.read(word(header, 8) + 8, len(self.expired)) == self.expired
        ):
            return NULL
        return self.pointer.open(header[:8], address, reader)


@dataclass(eq=False)
class VirtualBase(Link):
    """Its distance from the derived part is in the virtual table, `back` bytes before the functions."""

    base: Shape
    back: int
    size = header_size = 8

    def open(self, header: bytes, address: int, reader: Reader) -> Target:
        distance = int.from_bytes(reader.read(word(header) - self.back, 8), "little", signed=True)
        return Target(self.base, address + distance)
