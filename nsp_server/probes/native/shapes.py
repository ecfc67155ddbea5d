"""What a type means for reading: the same whether it came from debug information or from a signature."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from nsp_server.model.capture import Typed
from nsp_server.model.values import Value

MAX_LENGTH = 1 << 47


class UnreadableError(Exception):
    """The memory is not mapped, or what it holds contradicts itself."""


class UnsupportedError(UnreadableError):
    """It is the app's data, in a form that NSP does not read."""


class MissingError(Exception):
    """A path leads nowhere at present."""


class Reader(Protocol):
    @property
    def string_length(self) -> int:
        """How many characters of a string are wanted."""

    def read(self, address: int, size: int) -> bytes:
        """Raises `UnreadableError`."""


def require(condition: object) -> None:
    """A container that breaks its own rules is being changed, or was never built."""
    if not condition:
        raise UnreadableError


def word(data: bytes, offset: int = 0) -> int:
    return int.from_bytes(data[offset : offset + 8], "little")


def word_at(reader: Reader, address: int) -> int:
    return word(reader.read(address, 8))


class Shape:
    size: int


@dataclass(eq=False)
class Hidden(Shape):
    """Left out of the state: a lock, a stream, a type with no definition."""

    size: int = 0


@dataclass(eq=False)
class Scalar(Shape):
    size: int
    decode: Callable[[bytes], Value]
    # Raises `ValueError`, whose text says what the value must be. None if it cannot be written.
    encode: Callable[[Value], bytes] | None = None
    # Set for a character type, whose arrays and pointers are text.
    encoding: str | None = None
    # Given text that it reads as, what that is to the app: the kind of mark, and for an enum its number.
    typed: Callable[[str], tuple[Typed, int | None]] | None = None

    def tagged(self, data: bytes) -> Value:
        """As an agent would send it."""
        value = self.decode(data)
        if self.typed is None or type(value) is not str:
            return value
        kind, equals = self.typed(value)
        return {"$typed": [kind, value, equals]}


class Member(NamedTuple):
    # Empty for a base class or an anonymous struct or union, whose members count as the record's own.
    name: str
    offset: int
    shape: Shape


@dataclass(eq=False)
class Record(Shape):
    name: str
    size: int
    # Called late, because types refer to themselves and most are never reached.
    load: Callable[[], Sequence[Member]]
    is_union: bool = False

    @cached_property
    def members(self) -> Sequence[Member]:
        return self.load()


class Leaf(NamedTuple):
    value: Value
    # The true length of a string that was cut.
    cut_size: int = 0
    # Of a cut string: it changes with what lies past the cut.
    revision: int = 0
    # The value only stands in for one that the app has not computed yet.
    is_unread: bool = False


class Target(NamedTuple):
    shape: Shape
    address: int
    # Other keys may lead to the same object.
    may_be_shared: bool = False
    # More items may follow it, and nothing says how many.
    may_be_array: bool = False
    is_machinery: bool = False


class Items(NamedTuple):
    kind: Literal["list", "map"]
    size: int
    shape: Shape
    # Lazy, so that a huge container costs only what is taken from it.
    addresses: Iterable[int]
    # A map's name for the value at an address.
    name_at: Callable[[int], str] | None = None
    mark: Literal["set", "map", "number_map"] | None = None
    lookup: Literal["own"] | None = None


class Link(Shape, ABC):
    """A value whose contents lie elsewhere, or whose extent only the running program knows."""

    # How many of its first bytes `open` needs.
    header_size = 0
    # The part of those that says where the contents are. If it changes during a read, they may have been freed.
    anchor = slice(0, 0)
    is_text = False

    @abstractmethod
    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Target | Items:
        """Raises `UnreadableError`."""

    def open_at(self, address: int, reader: Reader) -> Leaf | Target | Items:
        return self.open(reader.read(address, self.header_size), address, reader)


@dataclass(eq=False)
class Unsupported(Link):
    """Data that would read wrongly, and so is listed as cut."""

    size: int = 0

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf:
        raise UnsupportedError


@dataclass(eq=False)
class Unknown(Link):
    """A library type in a layout that is not known, as another compiler version may have."""

    size: int

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf:
        raise UnreadableError


class Machinery(Link):
    """Not the app's data, and so read only when it is asked for."""

    def __init__(self, held: Shape) -> None:
        self._held, self.size = held, held.size

    def open(self, header: bytes, address: int, reader: Reader) -> Target:
        return Target(self._held, address, is_machinery=True)


@dataclass(eq=False)
class Wrapper(Link):
    """A type that stands for one of its members, and is larger than it."""

    size: int
    offset: int
    held: Shape

    def open(self, header: bytes, address: int, reader: Reader) -> Target:
        return Target(self.held, address + self.offset)


def inside(size: int, offset: int, held: Shape) -> Shape:
    """A type of this size that stands for something inside it."""
    if isinstance(held, Hidden):
        return Hidden(size)
    return held if (offset, held.size) == (0, size) else Wrapper(size, offset, held)


def unwrapped(shape: Shape, address: int) -> tuple[Shape, int]:
    while isinstance(shape, Wrapper):
        address += shape.offset
        shape = shape.held
    return shape, address


def run_of(item: Shape, start: int, count: int) -> Items:
    """Items that lie side by side."""
    if count < 0 or not item.size or start + count * item.size > 1 << 57:
        raise UnreadableError
    return Items("list", count, item, range(start, start + count * item.size, item.size))


class Array(Link):
    def __init__(self, item: Shape, count: int) -> None:
        self.item, self.count, self.size = item, count, item.size * count

    def open(self, header: bytes, address: int, reader: Reader) -> Items:
        return run_of(self.item, address, self.count)
