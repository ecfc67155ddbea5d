"""Turns the types of the Rust language into shapes. Enums read as serde writes them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from nsp_server.probes.native import scalars
from nsp_server.probes.native.dwarf import inspect
from nsp_server.probes.native.dwarf.entries import RECORDS, Dwarf, Entry
from nsp_server.probes.native.dwarf.forms import DAMAGE
from nsp_server.probes.native.links import NULL, Pointer
from nsp_server.probes.native.rust import library
from nsp_server.probes.native.sequences import Run, Text, Variants
from nsp_server.probes.native.shapes import (
    Array,
    Hidden,
    Leaf,
    Link,
    Member,
    Reader,
    Record,
    Shape,
    Target,
    Unsupported,
    UnsupportedError,
    inside,
    word,
)

# What a pointer of two words leads to follows this in its name.
_WIDE_POINTER = re.compile(r"&(?:mut )?|\*(?:const|mut) |alloc::boxed::Box<")
_TEXT = re.compile(r"(str|std::path::Path|std::ffi::os_str::OsStr)([,>]|$)")
_CHARACTER = scalars.Label(4, lambda data: data.decode("utf-32-le", "replace"))


@dataclass(eq=False)
class _TraitObject(Link):
    find: Callable[[int], Entry | None]
    shape_of: Callable[[Entry], Shape]
    pointer_at: int
    table_at: int
    # The size of the counts that come before the value in an `Rc` or an `Arc`.
    skip: int
    size = header_size = 16
    anchor = slice(0, 16)

    def open(self, header: bytes, address: int, reader: Reader) -> Target:
        if (type_ := self.find(word(header, self.table_at))) is None:
            raise UnsupportedError
        padding = -self.skip % (type_.number("alignment") or 1)
        return Target(self.shape_of(type_), word(header, self.pointer_at) + self.skip + padding, may_be_shared=True)


class RustTypes:
    def __init__(
        self, of: Callable[[Entry | None], Shape], exactly: Callable[[Entry], Shape], dwarf: Dwarf, bias: int
    ) -> None:
        self.of, self._exactly, self._dwarf, self._bias = of, exactly, dwarf, bias

    def shape_of(self, type_: Entry) -> Shape | None:
        """None for what reads as in C: numbers, unions, raw pointers and functions."""
        if type_.tag == "base_type":
            return Hidden() if not inspect.size(type_) else _CHARACTER if type_.name == "char" else None
        if type_.tag == "array_type":
            return Array(self.of(type_), type_.children("subrange_type")[0].number("count") or 0)
        if type_.tag == "pointer_type":
            return Pointer(partial(self.of, type_)) if type_.name.startswith(("&", "alloc::boxed::Box<")) else None
        if type_.tag not in RECORDS:
            return None
        if wide := _WIDE_POINTER.match(type_.name):
            return Unsupported(16) if wide[0][0] == "*" else self.wide(type_, type_.name[wide.end() :])
        if library.may_hold_keys(type_):
            return Unsupported(inspect.size(type_))
        if type_.children("variant_part"):
            return self._enum(type_)
        return library.shape_of(self, type_) or (None if type_.tag == "union_type" else self.struct(type_))

    def wide(self, pointer: Entry, target: str, skip: int = 0, item: Entry | None = None) -> Shape:
        """A pointer with a length or a table of methods. `target` starts with the name of what it leads to."""
        at = partial(inspect.offset, pointer)
        if _TEXT.match(target):
            return Text(16, at("data_ptr"), at("length"), skip=skip)
        if target.startswith("["):
            load = partial(self.of, item or inspect.field(pointer, "data_ptr")[1])
            return Run(16, at("data_ptr"), at("length"), skip=skip, load=load)
        if target.startswith(("dyn ", "(dyn ")):
            return _TraitObject(self._implementer, self._exactly, at("pointer"), at("vtable"), skip)
        return Unsupported(16)

    def struct(self, type_: Entry) -> Shape:
        """One with a single unnamed field reads as that field."""
        parts, size = inspect.parts(type_), inspect.size(type_)
        if [part.name for part in parts] == ["__0"] and not type_.name.startswith("("):
            return inside(size, inspect.offset_of(parts[0]), self.of(parts[0]))
        fields = [(re.sub(r"^__(?=\d+$)", "item", part.name), inspect.offset_of(part), part) for part in parts]
        return Record("::".join(type_.path()), size, lambda: [Member(n, at, self.of(part)) for n, at, part in fields])

    def _enum(self, type_: Entry) -> Shape:
        (choice,), size = type_.children("variant_part"), inspect.size(type_)
        # The number of an impossible variant may be one that another's fields use.
        variants = [each for each in choice.children("variant") if not _is_impossible(each)]
        if (tag := choice.follow("discr")) is None:
            is_sure = len(variants) == 1
            return Variants(size, 0, 0, {0: self._case(type_, variants[0])}) if is_sure else Unsupported(size)
        tag_type = inspect.target(tag)
        width, is_signed = inspect.size(tag_type), inspect.is_signed(tag_type)
        cases: dict[int | None, Shape | Leaf] = {}
        for variant in variants:
            number = variant.constant("discr_value", signed=is_signed)
            cases[number and number % (1 << 8 * width)] = self._case(type_, variant)
        return Variants(size, inspect.offset_of(tag), width, cases)

    def _case(self, enum: Entry, variant: Entry) -> Shape | Leaf:
        (member,), path = variant.children("member"), enum.path()
        fields, name = inspect.target(member), path[-1].partition("<")[0]
        is_bare = (*path[:-1], name) in (("core", "option", "Option"), ("alloc", "borrow", "Cow"))
        if not inspect.parts(fields):
            return NULL if is_bare else Leaf(member.name)
        held = self.struct(fields)
        if isinstance(held, Hidden):
            held = Record("()", 0, list)
        # `Some(None)` must differ from `None`.
        if is_bare and not path[-1].startswith("Option<core::option::Option<"):
            return held
        return Record("::".join(path), inspect.size(enum), lambda: [Member(member.name, 0, held)])

    def _implementer(self, table: int) -> Entry | None:
        """The optimiser merges tables that are alike, and then one does not tell its type."""
        found = self._tables.get(table - self._bias, {})
        return next(iter(found.values())) if len(found) == 1 else None

    @cached_property
    def _tables(self) -> dict[int, dict[str, Entry]]:
        tables: dict[int, dict[str, Entry]] = {}
        for variable in self._dwarf.variables():
            try:
                if (at := variable.address) and variable.name.endswith("::{vtable}"):
                    type_ = inspect.target(variable).follow("containing_type")
                    if type_:
                        tables.setdefault(at, {})[f"{type_.path()}"] = type_
            except DAMAGE:
                continue
        return tables


def _is_impossible(record: Entry) -> bool:
    """Whether a variant or a struct can have no value, as when it holds `!` or `Infallible`."""
    if choices := record.children("variant_part"):
        return all(map(_is_impossible, choices[0].children("variant")))
    fields = map(inspect.target, inspect.parts(record))
    empty = (each for each in fields if record.tag == "variant" or each.number("byte_size") == 0)
    return record.name == "!" or any(map(_is_impossible, empty))
