"""C's strings, pointers and arrays."""

import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from nsp_server.model.values import Value
from nsp_server.probes.native.extent import may_be_array, suggests_many
from nsp_server.probes.native.scalars import ADDRESS
from nsp_server.probes.native.shapes import (
    Array,
    Hidden,
    Items,
    Leaf,
    Link,
    Member,
    Reader,
    Scalar,
    Shape,
    Target,
    UnreadableError,
    Unsupported,
    UnsupportedError,
    run_of,
    word,
)
from nsp_server.system import PAGE

NULL = Leaf(None)
# A longer run with no terminator is not a string.
MAX_C_STRING_BYTES = 32 << 20

_SMALL_BUFFER_BYTES = 256
# How much of a cut string is compared at each capture.
_WATCHED_BYTES = 8 << 20
# Not `head`, `buckets` or `entries`: linked lists and hash tables have a count and a capacity too.
_ITEMS = re.compile(r"(m?_)?(items|data|arr|array|elems|elements|values|buf|buffer)_?", re.IGNORECASE)
_LENGTH = re.compile(r"(m?_)?(len|length|count|size|used|n|num)_?", re.IGNORECASE)
_CAPACITY = re.compile(r"(m?_)?(cap|capacity|alloc|allocated)_?", re.IGNORECASE)


def _decode(data: bytes, character: Scalar) -> str:
    return data.decode(character.encoding or "utf-8", "replace")


def _terminator(data: bytes, width: int) -> int:
    end = data.find(bytes(width))
    while end > 0 and end % width:
        end = data.find(bytes(width), end + 1)
    return end


def sized_text(reader: Reader, character: Scalar, address: int, length: int) -> Leaf:
    """`length` is in code units, of which a character takes at most four bytes' worth."""
    limit = reader.string_length
    taken = min(length, 4 * limit // character.size)
    text = _decode(reader.read(address, taken * character.size), character)
    size = len(text) + length - taken
    if size <= limit:
        return Leaf(text)
    return Leaf(text[:limit], size, zlib.crc32(reader.read(address, min(length * character.size, _WATCHED_BYTES))))


def terminated_text(reader: Reader, character: Scalar, address: int, capacity: int | None = None) -> Leaf:
    """Reads in small steps, since what follows the string may be unmapped, or may change all the time."""
    width, seen = character.size, 0
    most = MAX_C_STRING_BYTES if capacity is None else min(capacity * width, MAX_C_STRING_BYTES)
    while seen < most:
        step = min(max(seen, 32), PAGE - (address + seen) % PAGE, most - seen)
        step += -step % width
        if (end := _terminator(reader.read(address + seen, step), width)) >= 0:
            return sized_text(reader, character, address, (seen + end) // width)
        seen += step
    if capacity is None:
        raise UnreadableError
    return sized_text(reader, character, address, seen // width)


class _Buffer(Link):
    is_text = True

    def __init__(self, character: Scalar, capacity: int | None) -> None:
        self._character, self._capacity = character, capacity
        self.size = character.size * (capacity or 0)

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf:
        return terminated_text(reader, self._character, address, self._capacity)


def _small_buffer(character: Scalar, size: int) -> Scalar:
    def decode(data: bytes) -> str:
        end = _terminator(data, character.size)
        return _decode(data if end < 0 else data[:end], character)

    def encode(value: Value) -> bytes:
        is_text = type(value) is str and "\0" not in value
        data = str(value).encode(character.encoding or "utf-8", "replace") if is_text else None
        if data is None or len(data) > size - character.size:
            raise ValueError(f"text of at most {size - character.size} bytes, with no NUL")
        return data.ljust(size, b"\0")

    return Scalar(size, decode, encode)


def array_of(item: Shape, count: int | None) -> Shape:
    """With no count, this is the open end of a struct."""
    if isinstance(item, Scalar) and item.encoding:
        is_small = count and count * item.size <= _SMALL_BUFFER_BYTES
        return _small_buffer(item, item.size * (count or 0)) if is_small else _Buffer(item, count or None)
    if isinstance(item, Hidden):
        return Hidden(item.size * (count or 0))
    return Array(item, count) if count else Unsupported()


class Pointer(Link):
    size = header_size = 8
    anchor = slice(0, 8)

    def __init__(
        self,
        target: Callable[[], Shape],
        refine: Callable[[Target, Reader], Target] | None = None,
        *,
        is_opaque: bool = False,
    ) -> None:
        """`refine` finds the whole object behind a pointer to its base class. An opaque one leads to a buffer."""
        self._target, self._refine, self._is_opaque = target, refine, is_opaque

    @cached_property
    def target(self) -> Shape:
        return self._target()

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Target:
        if word(header) and self._is_opaque:
            raise UnsupportedError
        if not word(header) or isinstance(self.target, Hidden):
            return Leaf(ADDRESS.decode(header))
        target = Target(self.target, word(header), may_be_shared=True)
        return self._refine(target, reader) if self._refine else target


class BarePointer(Pointer):
    """C's own, which may lead to an array. Its first item is read, and is listed as cut where more may follow."""

    def __init__(self, pointer: Pointer, size_at: Callable[[int], int | None], *, is_suggested: bool = False) -> None:
        super().__init__(lambda: pointer.target)
        self.single, self._size_at, self._is_suggested = pointer, size_at, is_suggested

    def suggested(self) -> "BarePointer":
        return BarePointer(self.single, self._size_at, is_suggested=True)

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Target:
        opened = self.single.open(header, address, reader)
        if isinstance(opened, Leaf):
            return opened
        return opened._replace(
            may_be_array=may_be_array(opened, reader, self._size_at, is_suggested=self._is_suggested)
        )


class CString(Pointer):
    is_text = True

    def __init__(self, character: Scalar) -> None:
        super().__init__(lambda: character)
        self._character = character

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf:
        return terminated_text(reader, self._character, word(header)) if word(header) else NULL


def pointer_to(target: Shape) -> Pointer:
    return CString(target) if isinstance(target, Scalar) and target.encoding else Pointer(lambda: target)


class Counted(Link):
    """A pointer to as many items as another member of the same struct says."""

    size = header_size = 8
    anchor = slice(0, 8)

    def __init__(self, pointer: Pointer, count: Scalar, distance: int) -> None:
        self._pointer, self._count, self._distance = pointer, count, distance
        self.is_text = pointer.is_text

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Items:
        count, item = self._count.decode(reader.read(address + self._distance, self._count.size)), self._pointer.target
        if type(count) is not int or count < 0 or (count and not word(header)):
            raise UnreadableError
        if isinstance(item, Scalar) and item.encoding:
            return sized_text(reader, item, word(header), count)
        return Leaf(ADDRESS.decode(header)) if isinstance(item, Hidden) else run_of(item, word(header), count)


def _growable(record: str, members: Sequence[Member]) -> dict[str, str]:
    """A struct of just a pointer, a length and a capacity is an array that grows, and needs no declaration."""
    pointers = [m.name for m in members if isinstance(m.shape, Pointer) and _ITEMS.fullmatch(m.name)]
    lengths = [m.name for m in members if _LENGTH.fullmatch(m.name)]
    has_capacity = any(_CAPACITY.fullmatch(m.name) for m in members)
    is_growable = len(members) == 3 and len(pointers) == len(lengths) == 1 and has_capacity
    return {f"{record}.{pointers[0]}": lengths[0]} if is_growable else {}


def with_lengths(record: str, members: Sequence[Member], lengths: Mapping[str, str]) -> list[Member]:
    """`lengths` maps `record.pointer` to the member that counts its items, or to `1`."""
    named = {member.name: member for member in members}
    numbers = [member.name for member in members if isinstance(member.shape, Scalar)]
    lengths = {**_growable(record, members), **lengths}

    def counted(member: Member) -> Member:
        count = named.get(lengths.get(f"{record}.{member.name}", "."))
        if count and isinstance(count.shape, Scalar) and isinstance(member.shape, Pointer):
            return member._replace(shape=Counted(member.shape, count.shape, count.offset - member.offset))
        if isinstance(member.shape, BarePointer) and lengths.get(f"{record}.{member.name}") == "1":
            return member._replace(shape=member.shape.single)
        if isinstance(member.shape, BarePointer) and suggests_many(member.name, numbers):
            return member._replace(shape=member.shape.suggested())
        return member

    return list(map(counted, members))
