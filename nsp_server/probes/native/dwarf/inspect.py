"""Questions about a type's entry."""

from nsp_server.probes.native.dwarf.entries import RECORDS, Entry
from nsp_server.probes.native.dwarf.forms import DwarfError, unsigned

_ALIASES = frozenset({"typedef", "const_type", "volatile_type", "restrict_type", "atomic_type"})
_MAX_ALIASES = 64
_PLUS_CONSTANT = b"\x23"


def type_of(entry: Entry | None) -> Entry | None:
    """The type of a variable, member or pointer, without its typedefs and qualifiers. None for `void`."""
    for _ in range(_MAX_ALIASES):
        entry = entry and entry.follow("type")
        if entry is None or entry.tag not in _ALIASES:
            return entry and (entry.follow("signature") or entry)
    raise DwarfError("a typedef names itself")


def alias_names(entry: Entry) -> list[str]:
    """The typedefs between an entry and its type."""
    names: list[str] = []
    alias = entry.follow("type")
    while alias and alias.tag in _ALIASES and len(names) < _MAX_ALIASES:
        names.append(alias.name)
        alias = alias.follow("type")
    return names


def is_constant(entry: Entry) -> bool:
    part = entry.follow("type")
    for _ in range(_MAX_ALIASES):
        if part is None or part.tag == "const_type" or part.tag not in (*_ALIASES, "array_type"):
            break
        part = part.follow("type")
    return part is not None and part.tag == "const_type"


def is_signed(entry: Entry | None) -> bool:
    if entry and entry.tag == "enumeration_type" and "type" in entry:
        entry = type_of(entry)
    # DW_ATE_signed and DW_ATE_signed_char.
    return entry is not None and entry.number("encoding") in (5, 6)


def parts(record: Entry) -> list[Entry]:
    """Its bases and data members."""
    return [part for part in record.children("inheritance", "member") if "declaration" not in part]


def offset_of(part: Entry) -> int:
    expression = part.expression("data_member_location")
    if expression.startswith(_PLUS_CONSTANT):
        return unsigned(expression, 1)[0]
    return part.number("data_member_location") or 0


def definition(record: Entry) -> Entry | None:
    """A unit may only declare a type that another defines."""
    return sole(record.unit.dwarf.definitions(record.path())) if "declaration" in record else record


def sole(found: list[Entry]) -> Entry | None:
    """Two units may define the same name differently, and then there is no telling which is meant."""
    return found[0] if len({(entry.number("byte_size"), entry.number("decl_line")) for entry in found}) == 1 else None


def search(record: Entry | None, names: tuple[str, ...]) -> list[tuple[int, Entry]]:
    """The members with one of these names, each with its offset, in a record and the records inside it."""
    found: list[tuple[int, Entry]] = []
    if record and record.tag in RECORDS and (record := definition(record)):
        for part in parts(record):
            inner = [(0, part)] if part.name in names else search(type_of(part), names)
            found += [(offset_of(part) + at, each) for at, each in inner]
    return found


def target(entry: Entry) -> Entry:
    """As `type_of`, where there must be one. This and those below raise `LookupError` on another layout."""
    if (found := type_of(entry)) is None:
        raise LookupError(entry.name)
    return found


def size(type_: Entry) -> int:
    return type_.number("byte_size") or 0


def member(record: Entry, name: str) -> Entry:
    return [part for part in parts(record) if part.name == name][0]  # noqa: RUF015


def field(record: Entry, *path: str) -> tuple[int, Entry]:
    """The offset and the type of a member, or of a member of that, and so on."""
    at = 0
    for name in path:
        part = member(record, name)
        at, record = at + offset_of(part), target(part)
    return at, record


def offset(record: Entry, *path: str) -> int:
    return field(record, *path)[0]


def first(record: Entry, *names: str) -> tuple[int, Entry]:
    """As `field`, for the first member with one of these names at any depth."""
    at, part = search(record, names)[0]
    return at, target(part)


def variant(enum: Entry, name: str) -> Entry:
    """The record that has the fields of one variant of a Rust enum."""
    variants = enum.children("variant_part")[0].children("variant")
    return {part.name: target(part) for each in variants for part in each.children("member")}[name]


def arguments(record: Entry) -> list[Entry]:
    """A template's type parameters."""
    listed = record.children("template_type_param", "GNU_template_parameter_pack")
    return [
        p for entry in listed for p in ([entry] if "pack" not in entry.tag else entry.children("template_type_param"))
    ]


def alignment(entry: Entry | None) -> int:
    if entry is None:
        return 1
    if stated := entry.number("alignment"):
        return stated
    if entry.tag == "array_type":
        return alignment(type_of(entry))
    if entry.tag not in RECORDS:
        return entry.number("byte_size") or 8
    if (defined := definition(entry)) is None:
        return 8
    return max((part.number("alignment") or alignment(type_of(part)) for part in parts(defined)), default=1)
