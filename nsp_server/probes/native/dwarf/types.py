"""Turns type entries into shapes."""

import re
from collections.abc import Mapping
from functools import partial

from nsp_server.probes.native import scalars
from nsp_server.probes.native.binary import Binary
from nsp_server.probes.native.containers import VirtualBase
from nsp_server.probes.native.dwarf import inspect, languages, library
from nsp_server.probes.native.dwarf.entries import RECORDS, Dwarf, Entry
from nsp_server.probes.native.dwarf.forms import DAMAGE, unsigned
from nsp_server.probes.native.extent import suggests_many
from nsp_server.probes.native.go.types import GoTypes
from nsp_server.probes.native.links import BarePointer, Pointer, array_of, pointer_to, terminated_text, with_lengths
from nsp_server.probes.native.rust.types import RustTypes
from nsp_server.probes.native.shapes import (
    Array,
    Hidden,
    Member,
    Reader,
    Record,
    Scalar,
    Shape,
    Target,
    Unknown,
    Unsupported,
    word,
    word_at,
)

_POINTERS = frozenset({"pointer_type", "reference_type", "rvalue_reference_type"})
_CHARACTERS = frozenset({"char", "wchar_t", "char8_t", "char16_t", "char32_t"})
# The C library's own business.
_PRIVATE = re.compile(r"_*pthread_\w+|sem_t|mtx_t|cnd_t|_IO_FILE|_*(sig)?jmp_buf(_tag)?|__sigset_t|ucontext_t")
# dup, deref, a constant, minus, deref, plus.
_VIRTUAL_BASE = re.compile(rb"\x12\x06(?:([\x30-\x4f])|[\x08\x0a](..?)|\x10(.+))\x1c\x06\x22", re.DOTALL)
_BOOLEAN, _COMPLEX, _FLOAT = 2, 3, 4
_INTEGERS = (5, 6, 7, 8, 16)


class Types:
    def __init__(self, dwarf: Dwarf, binary: Binary, bias: int, lengths: Mapping[str, str]) -> None:
        """`bias` is what loading added to the binary's addresses."""
        functions, objects = binary.symbols.functions, binary.symbols.objects
        self._size_at = {at + bias: size for places in objects.values() for at, size in places}.get
        self._dwarf, self._lengths, self._is_x86 = dwarf, lengths, binary.is_x86
        self._function = Scalar(8, lambda data: functions.get(word(data) - bias) or scalars.ADDRESS.decode(data))
        self._languages: dict[int | None, GoTypes | RustTypes] = {
            languages.GO: GoTypes(self.of, self.exactly, dwarf, binary, bias),
            languages.RUST: RustTypes(self.of, self.exactly, dwarf, bias),
        }
        self._shapes: dict[Entry, Shape] = {}
        self._virtual_bases: dict[tuple[str, int], VirtualBase] = {}
        self._polymorphic: dict[Shape, bool] = {}
        self._classes: dict[str, Shape | None] = {}

    def of(self, entry: Entry | None) -> Shape:
        """The shape of a variable, a member, or what a pointer points at."""
        try:
            if entry is None or (type_ := inspect.type_of(entry)) is None:
                return Hidden()
            aliases = inspect.alias_names(entry)
            # In C the wide characters are typedefs, and most structs have no other name.
            if type_.tag == "base_type" and _CHARACTERS.intersection(aliases):
                return scalars.integer(type_.number("byte_size") or 4, signed=False, is_character=True)
            shape = self._shape(type_, next(filter(None, reversed(aliases)), ""))
            if isinstance(shape, BarePointer) and entry.tag == "variable" and suggests_many(entry.name):
                return shape.suggested()
            return Hidden(shape.size) if any(map(_PRIVATE.fullmatch, [*aliases, type_.name])) else shape
        except DAMAGE:
            return Unsupported()

    def exactly(self, type_: Entry) -> Shape:
        """The shape of a type itself."""
        try:
            return self.of(type_) if type_.tag == "typedef" else self._shape(type_)
        except DAMAGE:
            return Unsupported()

    def pointer(self, entry: Entry) -> Pointer:
        """A pointer to the entry's type."""
        target = inspect.type_of(entry)
        if target and target.tag == "base_type":
            # `unsigned char *` mostly means a buffer, whose length nothing gives.
            is_bytes = target.name == "unsigned char"
            return Pointer(lambda: self.of(entry), is_opaque=True) if is_bytes else pointer_to(self.of(entry))
        return Pointer(partial(self.of, entry), self._whole_object)

    def _shape(self, type_: Entry, alias: str = "") -> Shape:
        if (shape := self._shapes.get(type_)) is None:
            shape = self._shapes[type_] = self._build(type_, alias)
        return shape

    def _build(self, type_: Entry, alias: str) -> Shape:
        size = type_.number("byte_size") or 0
        if language := self._languages.get(languages.of(type_)):
            try:
                if shape := language.shape_of(type_):
                    return shape
            except (LookupError, ValueError):
                return Unknown(size or 8 * (type_.tag in _POINTERS))
        elif languages.is_unsupported(type_):
            return Unsupported(size)
        if type_.tag == "base_type":
            return self._base(type_, size)
        if type_.tag in _POINTERS:
            target = inspect.type_of(type_)
            if target and target.tag == "subroutine_type":
                return self._function
            pointer = self.pointer(type_)
            is_bare = not pointer.is_text and type_.tag == "pointer_type"
            return BarePointer(pointer, self._size_at) if is_bare else pointer
        if type_.tag == "enumeration_type" and size:
            numbers = {e.name: e.number("const_value") or 0 for e in type_.children("enumerator")}
            base = scalars.integer(size, signed=inspect.is_signed(type_))
            return scalars.enumeration(base, numbers) if numbers else base
        if type_.tag == "array_type":
            shape = self.of(type_)
            for bounds in reversed(type_.children("subrange_type")):
                last = bounds.number("upper_bound")
                shape = array_of(shape, bounds.number("count") if last is None or last >= 1 << 62 else last + 1)
            return shape
        return self._record(type_, alias) if type_.tag in RECORDS else Unsupported(size)

    def _base(self, type_: Entry, size: int) -> Shape:
        encoding = type_.number("encoding")
        if encoding == _BOOLEAN:
            return scalars.boolean(size)
        if encoding in _INTEGERS and 0 < size <= 16:
            return scalars.integer(size, signed=inspect.is_signed(type_), is_character=type_.name in _CHARACTERS)
        if encoding == _FLOAT and size == 16:
            return scalars.extended(is_x87=self._is_x86 and "128" not in type_.name)
        if encoding == _FLOAT and size in (4, 8):
            return scalars.floating(size)
        return Array(scalars.floating(size // 2), 2) if encoding == _COMPLEX and size in (8, 16) else Unsupported(size)

    def _record(self, type_: Entry, alias: str) -> Shape:
        defined = inspect.definition(type_)
        path = (defined or type_).path()
        if library.owns(path) and (shape := library.shape_of(self, defined or type_, path)):
            return shape
        if defined is None:
            return Hidden()
        if defined is not type_:
            return self._shape(defined, alias)
        name = path[-1] or alias
        record = Record(name, type_.number("byte_size") or 0, partial(self._members, type_, name))
        record.is_union = type_.tag == "union_type"
        self._polymorphic[record] = "containing_type" in type_
        return record

    def _members(self, type_: Entry, name: str) -> list[Member]:
        try:
            members = [self._member(part) for part in inspect.parts(type_) if not part.name.startswith("_vptr")]
        except DAMAGE:
            return [Member("", 0, Unsupported())]
        return with_lengths(name, members, self._lengths)

    def _member(self, part: Entry) -> Member:
        shape, offset = self.of(part), inspect.offset_of(part)
        if virtual := _VIRTUAL_BASE.fullmatch(part.expression("data_member_location")):
            literal, fixed, varying = virtual.groups()
            back = literal[0] - 0x30 if literal else word(fixed) if fixed else unsigned(varying, 0)[0]
            if not isinstance(shape, Record) or not shape.members:
                return Member("", 0, Hidden())
            return Member("", 0, self._virtual_bases.setdefault((shape.name, back), VirtualBase(shape, back)))
        if part.tag == "inheritance" and not isinstance(shape, Record):
            # A class that derives from a container has its contents beside its own members.
            return Member("base", offset, shape)
        if (width := part.number("bit_size")) and isinstance(shape, Scalar):
            bit = part.number("data_bit_offset")
            if bit is None:
                # Before DWARF 4, bits are counted from the top of the storage unit, and may start above it.
                from_top = ((part.number("bit_offset") or 0) + (1 << 63)) % (1 << 64) - (1 << 63)
                bit = 8 * (offset + (part.number("byte_size") or shape.size)) - from_top - width
            field = scalars.bit_field(shape, bit % 8, width, signed=inspect.is_signed(inspect.type_of(part)))
            return Member(part.name, bit // 8, field if part.name else Hidden())
        return Member(part.name, offset, shape)

    def _whole_object(self, target: Target, reader: Reader) -> Target:
        """Before its functions, a virtual table has the distance to the whole object and that object's `type_info`."""
        if not self._polymorphic.get(target.shape):
            return target
        table = reader.read(word_at(reader, target.address) - 16, 16)
        if not word(table, 8):
            return target
        character = scalars.integer(1, signed=False)
        mangled = terminated_text(reader, character, word_at(reader, word(table, 8) + 8), 1024).value
        if mangled not in self._classes and len(self._classes) < 10_000:
            self._classes[mangled] = self._class_named(mangled)
        if (whole := self._classes.get(mangled)) is None:
            return target
        return Target(whole, target.address + int.from_bytes(table[:8], "little", signed=True), may_be_shared=True)

    def _class_named(self, mangled: str) -> Shape | None:
        """Templates and local classes are not recognised, and so read as the pointer's own type."""
        rest, names = mangled.lstrip("*").removeprefix("N"), []
        while length := re.match(r"\d{1,4}", rest):
            end = length.end() + int(length[0])
            names.append(rest[length.end() : end])
            rest = rest[end:]
        path = tuple(name for name in names if not name.startswith("_GLOBAL__N"))
        try:
            found = inspect.sole(self._dwarf.definitions(path)) if path and rest in ("", "E") else None
            return self._shape(found) if found else None
        except DAMAGE:
            return None
