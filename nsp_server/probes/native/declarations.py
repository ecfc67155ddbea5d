"""A signature's `[probe]` table: the build that it is for, and variables and types that it spells out."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from nsp_server.probes.native import containers, scalars
from nsp_server.probes.native.links import Pointer, array_of, pointer_to, with_lengths
from nsp_server.probes.native.shapes import Hidden, Member, Record, Scalar, Shape

_Size = Annotated[int, Meta(ge=0, le=1 << 47)]
_Type = Annotated[str, Meta(max_length=200)]
_MAX_NESTING = 32

_CHARACTER = scalars.integer(1, signed=True, is_character=True)
_BUILT_IN: dict[str, Shape] = {
    **{f"{kind}{8 * size}": scalars.integer(size, signed=kind == "i") for kind in "iu" for size in (1, 2, 4, 8)},
    "f32": scalars.floating(4),
    "f64": scalars.floating(8),
    "bool": scalars.boolean(),
    "char": _CHARACTER,
    "void": Hidden(),
    "std::string": containers.String(_CHARACTER),
}


class DeclarationError(Exception):
    pass


class DeclaredVariable(Struct, forbid_unknown_fields=True):
    type: _Type
    symbol: str | None = None
    # The address that `nm` gives in an unstripped copy.
    offset: _Size | None = None


class DeclaredField(Struct, forbid_unknown_fields=True):
    offset: _Size
    type: _Type


class DeclaredStruct(Struct, forbid_unknown_fields=True):
    size: Annotated[int, Meta(gt=0, le=1 << 47)]
    fields: dict[str, DeclaredField]


class DeclaredEnum(Struct, forbid_unknown_fields=True):
    values: dict[str, int]
    type: _Type = "i32"


class Declarations(Struct, forbid_unknown_fields=True):
    build_id: str | None = None
    debug_file: str | None = None
    libraries: tuple[str, ...] = ()
    lengths: dict[str, str] = field(default_factory=dict)
    write_through_pointers: bool = False
    variables: dict[str, DeclaredVariable] = field(default_factory=dict)
    structs: dict[str, DeclaredStruct] = field(default_factory=dict)
    enums: dict[str, DeclaredEnum] = field(default_factory=dict)


def parse(table: dict[str, Any]) -> Declarations:
    try:
        return msgspec.convert(table, Declarations)
    except msgspec.ValidationError as error:
        raise DeclarationError(str(error)) from None


class DeclaredTypes:
    """Raises `DeclarationError` for any type that cannot be, used or not."""

    def __init__(self, declarations: Declarations) -> None:
        self._declarations = declarations
        self._named = dict(_BUILT_IN)
        self._members: dict[str, list[Member]] = {}
        for name, enum in declarations.enums.items():
            if not re.fullmatch("[iu](8|16|32|64)", enum.type) or not isinstance(base := _BUILT_IN[enum.type], Scalar):
                raise DeclarationError(f"the enum `{name}` needs an integer type, such as i32")
            self._named[name] = scalars.enumeration(base, enum.values)
        for name, struct in declarations.structs.items():
            self._named[name] = Record(name, struct.size, self._members_of(name))
        for name, struct in declarations.structs.items():
            members = [Member(key, part.offset, self.shape(part.type)) for key, part in struct.fields.items()]
            if beyond := next((m.name for m in members if m.offset + m.shape.size > struct.size), None):
                raise DeclarationError(f"`{name}.{beyond}` ends past the struct's size of {struct.size}")
            self._members[name] = with_lengths(name, members, declarations.lengths)
        heights: dict[str, int] = {}
        for name in declarations.structs:
            self._height(name, heights, 0)

    def shape(self, text: str) -> Shape:
        text = text.strip()
        if text.endswith("*"):
            return pointer_to(self.shape(text[:-1]))
        if array := re.fullmatch(r"(.+?)\[(\d{1,12})\]((?:\[\d{1,12}\])*)", text):
            return array_of(self.shape(array[1] + array[3]), int(array[2]))
        if template := re.fullmatch(r"std::(vector|unique_ptr|shared_ptr)<(.+)>", text):
            item = self.shape(template[2])
            if template[1] == "vector":
                return containers.BitVector() if template[2] == "bool" else containers.Vector(item)
            pointer = Pointer(lambda: item)
            return pointer if template[1] == "unique_ptr" else containers.SharedPointer(pointer)
        if text not in self._named:
            raise DeclarationError(f"`{text}` is not a type; use {', '.join(_BUILT_IN)}, or a declared struct or enum")
        return self._named[text]

    def _members_of(self, name: str) -> Callable[[], list[Member]]:
        return lambda: self._members[name]

    def _height(self, name: str, heights: dict[str, int], above: int) -> int:
        if above + heights.get(name, 0) > _MAX_NESTING:
            raise DeclarationError(f"`{name}` contains itself, or structs nest more than {_MAX_NESTING} deep")
        if name not in heights:
            structs = self._declarations.structs
            inner = (part.type.partition("[")[0].strip() for part in structs[name].fields.values())
            heights[name] = 1 + max((self._height(n, heights, above + 1) for n in inner if n in structs), default=0)
        return heights[name]
