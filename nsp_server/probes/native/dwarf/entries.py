"""The tree of debugging entries, decoded on demand.

pyelftools decodes every attribute of every entry that it passes, and a server has most of a million entries. Here one
quick pass notes where the variables and type definitions are, and only what they lead to is ever decoded.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from nsp_server.probes.native.dwarf.forms import Abbreviation, DwarfError, abbreviations, unsigned, varying_value

RECORDS = frozenset({"structure_type", "class_type", "union_type"})
# Where Go's own description of a type is.
GO_RUNTIME_TYPE = "0x2904"

_SCOPES = RECORDS | {"namespace", "subprogram"}
_NOTED = _SCOPES | {"variable", "member"}
_LOCAL_REFERENCES = frozenset({"ref1", "ref2", "ref4", "ref8", "ref_udata"})
_EXPRESSIONS = ("exprloc", "block1")
# A location that is one address: DW_OP_addr, or DW_OP_addrx with an index into a table.
_STATIC_LOCATION = re.compile(rb"\x03(.{8})|\xa1([\x80-\xff]*[\x00-\x7f])", re.DOTALL)
_MAX_LINKS = 64


class Unit(NamedTuple):
    dwarf: "Dwarf"
    start: int
    first_entry: int
    end: int
    offset_size: int
    table: dict[int, Abbreviation]


class Entry:
    __slots__ = ("_abbreviation", "_end", "_raw", "offset", "tag", "unit")

    def __init__(self, unit: Unit, offset: int) -> None:
        data = unit.dwarf.info
        code, position = unsigned(data, offset)
        self.unit, self.offset = unit, offset
        self._abbreviation = unit.table[code]
        self.tag = self._abbreviation.tag
        self._raw: dict[str, Any] = {}
        for name, form, size, constant in self._abbreviation.attributes:
            if size is None:
                self._raw[name], position = varying_value(data, position, form)
            else:
                self._raw[name] = int.from_bytes(data[position : position + size], "little") if size else constant
                position += size
        self._end = position

    def __contains__(self, attribute: str) -> bool:
        return attribute in self._raw

    def number(self, attribute: str) -> int | None:
        value = self._raw.get(attribute)
        return value if isinstance(value, int) and "ref" not in self._abbreviation.forms[attribute] else None

    def constant(self, attribute: str, *, signed: bool) -> int | None:
        """Most forms leave it to the type whether the top bit is a sign."""
        value = self._raw.get(attribute)
        size = next((each.size for each in self._abbreviation.attributes if each.name == attribute), None)
        if isinstance(value, int) and size:
            value = value.to_bytes(size, "little")
        return int.from_bytes(value, "little", signed=signed) if isinstance(value, bytes) else value

    def expression(self, attribute: str) -> bytes:
        value = self._raw.get(attribute)
        return value if isinstance(value, bytes) else b""

    def text(self, attribute: str) -> str:
        if attribute not in self._raw:
            return ""
        value, form, dwarf = self._raw[attribute], self._abbreviation.forms[attribute], self.unit.dwarf
        if form.startswith("strx"):
            value = self._indexed(".debug_str_offsets", "str_offsets_base", value, self.unit.offset_size)
        if form != "string":
            owner = dwarf.supplement if form in ("GNU_strp_alt", "strp_sup") else dwarf
            strings = owner.section(".debug_line_str" if form == "line_strp" else ".debug_str")
            value = strings[value : strings.index(0, value)]
        return str(value, "utf-8", "replace")

    def follow(self, attribute: str) -> "Entry | None":
        if (value := self._raw.get(attribute)) is None:
            return None
        form, dwarf = self._abbreviation.forms[attribute], self.unit.dwarf
        if form in _LOCAL_REFERENCES:
            return dwarf.entry(self.unit.start + value)
        if form == "ref_sig8":
            return dwarf.entry(dwarf.type_units[value])
        return (dwarf if form == "ref_addr" else dwarf.supplement).entry(value)

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def root(self) -> "Entry":
        return self.unit.dwarf.entry(self.unit.first_entry)

    @property
    def address(self) -> int | None:
        """Where a variable with static storage is, before the program is loaded."""
        if (found := _STATIC_LOCATION.fullmatch(self.expression("location"))) is None:
            return None
        if found[1]:
            return int.from_bytes(found[1], "little")
        return self._indexed(".debug_addr", "addr_base", unsigned(found[2], 0)[0], 8)

    def origins(self) -> Iterator["Entry"]:
        """This entry, then the declarations that it completes, which have its name, type and scope."""
        entry: Entry | None = self
        for _ in range(_MAX_LINKS):
            if entry is None:
                return
            yield entry
            entry = entry.follow("specification") or entry.follow("abstract_origin")

    def having(self, attribute: str) -> "Entry":
        return next((entry for entry in self.origins() if attribute in entry), self)

    def path(self) -> tuple[str, ...]:
        """The names of the enclosing namespaces, classes and function, then its own. Unnamed scopes are left out."""
        names: list[str] = []
        entry: Entry | None = self
        while entry is not None and len(names) < _MAX_LINKS:
            names.append((entry.follow("signature") or entry).having("name").name)
            outer = [(o.unit.dwarf, at) for o in entry.origins() if (at := o.unit.dwarf.parents.get(o.offset))]
            entry = outer[-1][0].entry(outer[-1][1]) if outer else None
        return (*filter(None, reversed(names[1:])), names[0])

    def children(self, *tags: str) -> list["Entry"]:
        found: list[Entry] = []
        data, table, position = self.unit.dwarf.info, self.unit.table, self._end
        depth = int(self._abbreviation.has_children)
        while depth:
            code, after = unsigned(data, position)
            if code and depth == 1 and table[code].tag in tags:
                found.append(self.unit.dwarf.entry(position))
            depth += table[code].has_children if code else -1
            position = _skip(data, after, table[code]) if code else after
        return found

    def _indexed(self, section: str, base: str, index: int, size: int) -> int:
        position = (self.root.number(base) or 0) + index * size
        return int.from_bytes(self.unit.dwarf.section(section)[position : position + size], "little")


def _skip(data: bytes, position: int, abbreviation: Abbreviation) -> int:
    for fixed, form in abbreviation.varying:
        position += fixed
        if form == "exprloc" and data[position] < 0x80:
            position += data[position] + 1
        else:
            position = varying_value(data, position, form)[1]
    return position + abbreviation.tail


class Dwarf:
    """One file's entries. `supplement` is the file that `dwz` has moved shared ones to."""

    def __init__(self, section: Callable[[str], bytes], supplement: "Dwarf | None" = None) -> None:
        self.section = section
        self._supplement = supplement
        self.info = section(".debug_info")
        self._types_start = len(self.info)
        self.info += section(".debug_types")
        self.type_units: dict[int, int] = {}
        # The offset of the scope around each variable and scope, if it is not the unit.
        self.parents: dict[int, int] = {}
        self._variables: list[int] = []
        self._records: list[int] = []
        self._go_types: list[int] = []
        self._main = 0
        self._entries: dict[int, Entry] = {}
        self._units = list(self._read_units())
        self._starts = [unit.start for unit in self._units]
        for unit in self._units:
            self._survey(unit)

    @property
    def supplement(self) -> "Dwarf":
        if self._supplement is None:
            raise DwarfError("its supplementary file, made by dwz, was not found")
        return self._supplement

    def entry(self, offset: int) -> Entry:
        if (entry := self._entries.get(offset)) is None:
            entry = self._entries[offset] = self._decode(offset)
        return entry

    def variables(self) -> Iterator[Entry]:
        """Those that may have static storage."""
        return map(self._decode, self._variables)

    def go_types(self) -> Iterator[Entry]:
        return map(self.entry, self._go_types)

    @property
    def main(self) -> Entry | None:
        """The function that the program starts in, where the compiler says so."""
        return self.entry(self._main) if self._main else None

    def definitions(self, path: tuple[str, ...]) -> list[Entry]:
        """The records with this qualified name."""
        named = map(self.entry, self._records_by_name.get(path[-1], ()))
        found = [entry for entry in named if entry.path() == path]
        return found + (self._supplement.definitions(path) if self._supplement else [])

    @cached_property
    def _records_by_name(self) -> dict[str, list[int]]:
        named: dict[str, list[int]] = {}
        for offset in self._records:
            named.setdefault(self._decode(offset).having("name").name, []).append(offset)
        return named

    def _decode(self, offset: int) -> Entry:
        return Entry(self._units[bisect_right(self._starts, offset) - 1], offset)

    def _read_units(self) -> Iterator[Unit]:
        tables: dict[tuple[int, int, int], dict[int, Abbreviation]] = {}
        position = 0

        def take(size: int) -> int:
            nonlocal position
            position += size
            return int.from_bytes(self.info[position - size : position], "little")

        while (start := position) < len(self.info):
            length, width = take(4), 4
            if length == 0xFFFFFFFF:
                length, width = take(8), 8
            end, version = position + length, take(2)
            if not 2 <= version <= 5 or end > len(self.info):
                raise DwarfError(f"the unit at {start:#x} is damaged or of an unknown version")
            if version == 5:
                kind, _, table_at = take(1), take(1), take(width)
            else:
                kind, table_at, _ = 2 if start >= self._types_start else 1, take(width), take(1)
            # Type units and the stubs of split units have an id, and the former the place of their type.
            identifier = take(8) if kind in (2, 4, 5, 6) else 0
            if kind in (2, 6):
                self.type_units[identifier] = start + take(width)
            if (key := (table_at, width, version)) not in tables:
                tables[key] = abbreviations(self.section(".debug_abbrev"), *key)
            yield Unit(self, start, position, end, width, tables[key])
            position = end

    def _survey(self, unit: Unit) -> None:
        data, position, end = self.info, unit.first_entry, unit.end
        # Most entries are only passed over, so what that takes is looked up at once.
        steps = {
            code: (a, None if a.varying else a.tail, a.has_children, _is_noted(a)) for code, a in unit.table.items()
        }
        scope, outer = 0, [0]
        functions: set[int] = set()
        while position < end:
            start, code = position, data[position]
            position += 1
            if not code:
                scope = outer.pop() if outer else 0
                continue
            if code > 0x7F:
                code, position = unsigned(data, start)
            abbreviation, size, has_children, is_noted = steps[code]
            position = _skip(data, position, abbreviation) if size is None else position + size
            if has_children:
                outer.append(scope)
            if not is_noted:
                continue
            tag, forms = abbreviation.tag, abbreviation.forms
            if GO_RUNTIME_TYPE in forms:
                self._go_types.append(start)
                if tag not in _NOTED:
                    continue
            if tag == "variable" and scope in functions and forms.get("location") not in _EXPRESSIONS:
                continue
            if scope:
                self.parents[start] = scope
            if tag == "subprogram":
                functions.add(start)
                if "main_subprogram" in forms:
                    self._main = start
            elif "declaration" not in forms and tag != "namespace":
                (self._variables if tag == "variable" else self._records).append(start)
            if has_children and tag in _SCOPES:
                scope = start


def _is_noted(abbreviation: Abbreviation) -> bool:
    if GO_RUNTIME_TYPE in abbreviation.forms:
        return True
    # Before DWARF 5, a class's static variable is declared as a member.
    return abbreviation.tag in _NOTED and (abbreviation.tag != "member" or "declaration" in abbreviation.forms)
