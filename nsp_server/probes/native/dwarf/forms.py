"""How DWARF encodes entries: abbreviations, and the forms of attribute values."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from elftools.dwarf import enums


class DwarfError(Exception):
    """The debug information is damaged, or uses something that is not understood."""


DAMAGE = (DwarfError, LookupError, ValueError, TypeError, RecursionError)
"""What decoding raises on entries that make no sense. One such type costs only the values that have it."""


def _names(codes: Mapping[str, Any], prefix: str) -> dict[int, str]:
    return {code: name.removeprefix(prefix) for name, code in codes.items() if name.startswith(prefix)}


_TAGS = _names(enums.ENUM_DW_TAG, "DW_TAG_")
_ATTRIBUTES = _names(enums.ENUM_DW_AT, "DW_AT_")
_FORMS = _names(enums.ENUM_DW_FORM, "DW_FORM_")

_FIXED = {
    form: size
    for size, forms in {
        0: "flag_present implicit_const",
        1: "data1 ref1 flag strx1 addrx1",
        2: "data2 ref2 strx2 addrx2",
        3: "strx3 addrx3",
        4: "data4 ref4 strx4 addrx4 ref_sup4",
        8: "data8 ref8 addr ref_sig8 ref_sup8",
        16: "data16",
    }.items()
    for form in forms.split()
}
_OFFSETS = frozenset({"strp", "line_strp", "sec_offset", "ref_addr", "strp_sup", "GNU_ref_alt", "GNU_strp_alt"})
_NUMBERS = frozenset({"udata", "ref_udata", "strx", "addrx", "loclistx", "rnglistx", "GNU_addr_index", "GNU_str_index"})
_BLOCK_LENGTHS = {"block1": 1, "block2": 2, "block4": 4}

_LEB = rb"[\x80-\xff]*+[\x00-\x7f]"
# The form 0x21, an implicit constant, has its value in the table.
_DECLARATION = re.compile(rb"(?!\0)(%b)(%b.(?>(?:(?!\0\0)%b(?:\x21%b|%b))*))\0\0" % ((_LEB,) * 5), re.DOTALL)


class Attribute(NamedTuple):
    name: str
    form: str
    # None when each value has its own length.
    size: int | None
    constant: int | None


class Abbreviation(NamedTuple):
    tag: str
    has_children: bool
    attributes: tuple[Attribute, ...]
    forms: dict[str, str]
    # To pass over an entry: for each value of varying length, the fixed bytes before it and its form; then the rest.
    varying: tuple[tuple[int, str], ...]
    tail: int


def unsigned(data: bytes, position: int) -> tuple[int, int]:
    """A LEB128 number, and the position after it."""
    number = shift = 0
    while (byte := data[position]) & 0x80:
        number |= (byte & 0x7F) << shift
        position, shift = position + 1, shift + 7
        if shift > 128:
            raise DwarfError("a number never ends")
    return number | byte << shift, position + 1


def signed(data: bytes, position: int) -> tuple[int, int]:
    number, end = unsigned(data, position)
    return (number - (1 << 7 * (end - position)) if data[end - 1] & 0x40 else number), end


def varying_value(data: bytes, position: int, form: str) -> tuple[int | bytes, int]:
    if form in ("exprloc", "block"):
        length, position = unsigned(data, position)
    elif form == "string":
        end = data.index(0, position)
        return data[position:end], end + 1
    elif form == "sdata":
        return signed(data, position)
    elif form in _NUMBERS:
        return unsigned(data, position)
    elif width := _BLOCK_LENGTHS.get(form):
        length, position = int.from_bytes(data[position : position + width], "little"), position + width
    else:
        raise DwarfError(f"the form {form} is not supported")
    return data[position : position + length], position + length


def abbreviations(data: bytes, position: int, offset_size: int, version: int) -> dict[int, Abbreviation]:
    table = {}
    while found := _DECLARATION.match(data, position):
        table[unsigned(found[1], 0)[0]] = _abbreviation(found[2], offset_size, version)
        position = found.end()
    return table


@lru_cache(maxsize=8192)
def _abbreviation(declaration: bytes, offset_size: int, version: int) -> Abbreviation:
    """Cached, because a program's units mostly repeat each other's."""
    tag, position = unsigned(declaration, 0)
    has_children, position = bool(declaration[position]), position + 1
    attributes, varying, fixed = [], [], 0
    while position < len(declaration):
        name, position = unsigned(declaration, position)
        code, position = unsigned(declaration, position)
        form = _FORMS.get(code, hex(code))
        constant = 1 if form == "flag_present" else None
        if form == "implicit_const":
            constant, position = signed(declaration, position)
        size = 8 if form == "ref_addr" and version == 2 else offset_size if form in _OFFSETS else _FIXED.get(form)
        attributes.append(Attribute(_ATTRIBUTES.get(name, hex(name)), form, size, constant))
        if size is None:
            varying.append((fixed, form))
        fixed = 0 if size is None else fixed + size
    forms = {attribute.name: attribute.form for attribute in attributes}
    return Abbreviation(_TAGS.get(tag, hex(tag)), has_children, tuple(attributes), forms, tuple(varying), fixed)
