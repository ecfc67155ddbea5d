"""Turns Go's types into shapes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from nsp_server.probes.native import scalars
from nsp_server.probes.native.binary import Binary
from nsp_server.probes.native.containers import Nodes
from nsp_server.probes.native.dwarf import inspect
from nsp_server.probes.native.dwarf.entries import GO_RUNTIME_TYPE, Dwarf, Entry
from nsp_server.probes.native.dwarf.forms import DAMAGE
from nsp_server.probes.native.go import maps
from nsp_server.probes.native.go.packages import Packages, package_of
from nsp_server.probes.native.links import NULL, Pointer
from nsp_server.probes.native.sequences import Run, Text
from nsp_server.probes.native.shapes import (
    Array,
    Hidden,
    Leaf,
    Link,
    Machinery,
    Member,
    Reader,
    Record,
    Scalar,
    Shape,
    Target,
    Unknown,
    Unsupported,
    UnsupportedError,
    inside,
    require,
    word,
    word_at,
)
from nsp_server.probes.native.tables import Table

RELEASES = range(19, 27)
"""The N of each Go 1.N whose maps, interfaces and times were checked. DWARF does not say how those are encoded."""

# DW_AT_go_kind, and two of its values, which are those of `reflect.Kind`.
_KIND, _SLICE, _STRING = "0x2900", 23, 24
# In a runtime type: the flags and the kind. One of them, by release, has a bit for a value that is its own pointer.
_FLAGS_AT, _KIND_AT, _IS_DIRECT = 20, 23, 32
# `time.Time` counts seconds from the year 1, or from 1885 if it has a monotonic reading.
_YEAR_1, _YEAR_1885 = -62_135_596_800, -2_682_288_000
_LOCKS = re.compile(r"sync\.(Mutex|RWMutex|Once|WaitGroup|Cond|noCopy)|sync/atomic\.(noCopy|align64)")
# The standard library's structs whose fields are their meaning.
_PLAIN = re.compile(
    r"errors\.\w+|fmt\.wrapErrors?|io/fs\.PathError|database/sql\.Null.*|image(/color)?\.\w+|encoding/xml\.(Name|Attr)"
    r"|net\.(IPNet|\w+Addr)|net/url\.(URL|Userinfo)|net/mail\.Address|net/http\.Cookie|container/list\.Element"
)
# Keys are kept in these as plain numbers, under names that no redaction would know.
_CRYPTOGRAPHY = re.compile(r"(golang\.org/x/)?crypto/.*")
# Those that hold the app's data in a form that is not read.
_UNREAD = re.compile(r"(math/big|net/netip|container/ring|unique|weak|expvar)\..*|bytes\.Buffer|reflect\.Value")


@dataclass(eq=False)
class _Interface(Link):
    """A runtime type, or a table that names one, and then the value or its address."""

    find: Callable[[int], Shape | None]
    type_in_table_at: int | None
    size = header_size = 16
    anchor = slice(0, 16)

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Target:
        if not (type_ := word(header)):
            return NULL
        if self.type_in_table_at is not None:
            type_ = word_at(reader, type_ + self.type_in_table_at)
        described = reader.read(type_, _KIND_AT + 1)
        if (shape := self.find(type_)) is None:
            raise UnsupportedError
        require(word(described) == shape.size)
        is_direct = (described[_FLAGS_AT] | described[_KIND_AT]) & _IS_DIRECT
        # To Go, an interface that holds a nil pointer is not nil.
        if is_direct and isinstance(shape, Link) and not word(header, 8):
            return Leaf(None, is_unread=True)
        return Target(shape, address + 8 if is_direct else word(header, 8))


class GoTypes:
    def __init__(
        self,
        of: Callable[[Entry | None], Shape],
        exactly: Callable[[Entry], Shape],
        dwarf: Dwarf,
        binary: Binary,
        bias: int,
    ) -> None:
        self._of, self._exactly, self._dwarf, self._packages = of, exactly, dwarf, Packages(binary)
        self._bias, self._types_start = bias, min(binary.symbols.objects.get("runtime.types", {(0, 0)}))[0]

    def shape_of(self, type_: Entry) -> Shape | None:
        """None for a number or a boolean."""
        if type_.tag == "subroutine_type":
            return scalars.ADDRESS
        if type_.tag != "base_type" and _CRYPTOGRAPHY.fullmatch(package_of(type_.name)):
            return Unsupported(inspect.size(type_) or 8 * (type_.tag == "pointer_type"))
        if type_.tag == "array_type":
            return Array(self._of(type_), type_.children("subrange_type")[0].number("count") or 0)
        if type_.tag == "pointer_type":
            return self._pointer(type_)
        return self._struct(type_) if type_.tag == "structure_type" else None

    def _pointer(self, type_: Entry) -> Shape:
        """Maps and channels are pointers too."""
        target = inspect.type_of(type_)
        kind = target.name.partition("<")[0] if target and target.tag == "structure_type" else ""
        if target and kind in ("map", "hash"):
            return self._table(maps.Swiss if kind == "map" else maps.Buckets, target, 8)
        return Unsupported(8) if kind == "hchan" else Pointer(partial(self._of, type_))

    def _table(self, kind: type[maps.Swiss | maps.Buckets | maps.Trie], type_: Entry, size: int) -> Shape:
        if self._packages.release not in RELEASES:
            return Unknown(size)
        walk = kind(type_)

        def load() -> tuple[Shape, Shape | None]:
            value = self._of(walk.value)
            # `map[K]struct{}` is how Go writes a set.
            return self._of(walk.key), None if isinstance(value, Record) and not value.size else value

        return Table(size, walk, load, None if kind is maps.Trie else 0)

    def _struct(self, type_: Entry) -> Shape:
        name, size, at = type_.name, inspect.size(type_), partial(inspect.offset, type_)
        if type_.number(_KIND) == _STRING:
            return Text(size, at("str"), at("len"))
        if type_.number(_KIND) == _SLICE:
            start_at, start = inspect.field(type_, "array")
            return Run(size, start_at, at("len"), at("cap"), load=partial(self._of, start))
        parts = [part for part in inspect.parts(type_) if part.name != "_"]
        record = Record(name, size, lambda: [Member(p.name, inspect.offset_of(p), self._of(p)) for p in parts])
        if not self._packages.is_standard(package_of(name)) or _PLAIN.fullmatch(name):
            return record
        if _LOCKS.fullmatch(name):
            return Hidden(size)
        return self._library(type_, size) or (Unsupported(size) if _UNREAD.fullmatch(name) else Machinery(record))

    def _library(self, type_: Entry, size: int) -> Shape | None:
        name, at = type_.name, partial(inspect.offset, type_)
        if name.startswith("sync/atomic.Pointer["):
            return inside(size, at("v"), self._of(inspect.field(type_, "_")[1]))
        if name.startswith("sync/atomic."):
            held = scalars.boolean(size) if name.endswith(".Bool") else self._of(inspect.member(type_, "v"))
            return inside(size, at("v"), held)
        if name == "strings.Builder":
            return Text(size, at("buf", "array"), at("buf", "len"), at("buf", "cap"))
        if name == "container/list.List":
            return self._list(type_, size)
        if name == "sync.Map":
            is_trie = any(part.name == "m" for part in inspect.parts(type_))
            return self._table(maps.Trie, type_, size) if is_trie else Unsupported(size)
        if name not in ("runtime.eface", "runtime.iface", "time.Time"):
            return None
        if self._packages.release not in RELEASES:
            return Unknown(size)
        if name == "time.Time":
            return Scalar(size, partial(_date, at("wall"), at("ext")))
        if name == "runtime.eface":
            return _Interface(self._runtime_type, None)
        table = inspect.target(inspect.field(type_, "tab")[1])
        return _Interface(self._runtime_type, inspect.search(table, ("Type", "_type"))[0][0])

    def _list(self, type_: Entry, size: int) -> Shape:
        root_at, element = inspect.field(type_, "root")
        next_at, count_at, value = (
            inspect.offset(element, "next"),
            inspect.offset(type_, "len"),
            inspect.member(element, "Value"),
        )

        def walk(reader: Reader, header: bytes, address: int) -> Iterator[int]:
            node = word(header, root_at + next_at)
            while node not in (0, address + root_at):
                yield node
                node = word_at(reader, node + next_at)

        return Nodes(size, count_at, walk, self._of(value), inspect.offset_of(value))

    def _runtime_type(self, address: int) -> Shape | None:
        """None for one that `reflect` made, or that the linker did not describe."""
        entry = self._runtime_types.get(address - self._bias)
        return self._exactly(entry) if entry else None

    @cached_property
    def _runtime_types(self) -> dict[int, Entry]:
        try:
            found = {at: entry for entry in self._dwarf.go_types() if (at := entry.number(GO_RUNTIME_TYPE))}
        except DAMAGE:
            return {}
        # Some linkers write addresses, and others distances from the first type.
        start = self._types_start if min(found, default=0) < self._types_start else 0
        return {start + at: entry for at, entry in found.items()} if self._types_start else {}


def _date(wall_at: int, rest_at: int, data: bytes) -> str | int:
    wall = word(data, wall_at)
    rest = int.from_bytes(data[rest_at : rest_at + 8], "little", signed=True)
    seconds = _YEAR_1885 + (wall >> 30 & (1 << 33) - 1) if wall >> 63 else _YEAR_1 + rest
    return scalars.date(seconds * 1_000_000 + (wall & (1 << 30) - 1) // 1000) or seconds
