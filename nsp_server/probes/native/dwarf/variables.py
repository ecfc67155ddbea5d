"""A binary's own variables with static storage, and the key of each."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from nsp_server.model import keys
from nsp_server.probes.native.binary import Binary
from nsp_server.probes.native.dwarf import inspect, languages, library
from nsp_server.probes.native.dwarf.entries import Dwarf, Entry
from nsp_server.probes.native.dwarf.forms import DAMAGE
from nsp_server.probes.native.go.packages import Packages, package_of
from nsp_server.probes.native.rust.crates import Crates, source_path

# Names that belong to the compiler and its libraries.
_RESERVED = re.compile(r"__|_[A-Z]")
_MADE_BY_GO = re.compile(r"\.\.|[\[·]|\._(cgo|C[a-z]+_|$)")
_WITH_MODULES = (languages.GO, languages.RUST)


class Variable(NamedTuple):
    path: tuple[str, ...]
    # Before the binary is loaded.
    address: int
    # The entry that has its type.
    entry: Entry
    # Its symbol, if other binaries can see it.
    exported_as: str
    # Set when only a symbol gave its address. The type must then have this size too.
    symbol_size: int | None
    # Constants, and the variables of Go's and Rust's dependencies, are not: only a signature brings them in.
    is_state: bool

    @property
    def key(self) -> str:
        return keys.join([keys.root(self.path[0]), *self.path[1:]])


def variables(dwarf: Dwarf, binary: Binary) -> list[Variable]:
    found: dict[int, Variable] = {}
    unplaced: list[Entry] = []
    packages, crates = Packages(binary), Crates(dwarf)
    for entry in dwarf.variables():
        try:
            if not (address := entry.address):
                if not ("location" in entry or "const_value" in entry or languages.of(entry) in _WITH_MODULES):
                    unplaced.append(entry)
                continue
            if languages.of(entry) == languages.GO:
                variable = _of_go(entry, address, packages, binary)
            elif languages.of(entry) == languages.RUST:
                variable = _of_rust(entry, address, crates, binary)
            elif variable := _variable(entry, address, None, binary):
                variable = variable._replace(is_state=variable.is_state and crates.is_own(entry))
            # One with no size shares its address with the next.
            if variable and (languages.of(entry) not in _WITH_MODULES or _has_size(entry)):
                found.setdefault(address, variable)
        except DAMAGE:
            continue
    for variable in _placed_by_symbols(unplaced, binary):
        found.setdefault(variable.address, variable)
    in_go = {at: variable for at, variable in found.items() if languages.of(variable.entry) == languages.GO}
    short = packages.short_names({variable.path[0] for variable in in_go.values()})
    found |= {at: variable._replace(path=(short[variable.path[0]], variable.path[1])) for at, variable in in_go.items()}
    return _with_distinct_keys(list(found.values()))


def _has_size(entry: Entry) -> bool:
    return inspect.target(entry).number("byte_size") != 0


def _of_go(entry: Entry, address: int, packages: Packages, binary: Binary) -> Variable | None:
    package, name = package_of(entry.name), entry.name.rpartition(".")[2]
    if not package or packages.is_standard(package) or _MADE_BY_GO.search(entry.name) or not binary.holds(address):
        return None
    return Variable((package, name), address, entry, "", None, packages.is_own(package))


def _of_rust(entry: Entry, address: int, crates: Crates, binary: Binary) -> Variable | None:
    path = source_path(entry)
    is_made = not path[-1].isidentifier() or any(part.startswith("__") for part in path)
    if is_made or crates.is_standard(entry, path) or not binary.holds(address):
        return None
    return Variable(path, address, entry, "", None, crates.is_own(entry) and binary.stays_writable(address))


def _symbol_name(entry: Entry) -> str:
    return entry.having("linkage_name").text("linkage_name") or entry.having("name").name


def _variable(entry: Entry, address: int, symbol_size: int | None, binary: Binary) -> Variable | None:
    path, typed = entry.path(), entry.having("type")
    is_foreign = library.owns(path) or any(map(_RESERVED.match, path))
    is_foreign |= entry.root.text("comp_dir").endswith("runtime/cgo")
    if not path[-1] or is_foreign or "artificial" in entry.having("artificial") or not binary.holds(address):
        return None
    exported_as = _symbol_name(entry) if "external" in entry.having("external") else ""
    is_constant = not binary.holds(address, writable=True) or (inspect.is_constant(typed) and not _is_handle(typed))
    return Variable(path, address, typed, exported_as, symbol_size, not is_constant)


def _is_handle(entry: Entry) -> bool:
    """What a constant pointer or reference leads to may well change."""
    type_ = inspect.type_of(entry)
    if type_ is None or type_.tag not in ("pointer_type", "reference_type"):
        return type_ is not None and type_.name.startswith(("unique_ptr<", "shared_ptr<"))
    return not inspect.is_constant(type_)


def _placed_by_symbols(entries: list[Entry], binary: Binary) -> Iterator[Variable]:
    """Link-time optimisation can leave a variable's entry with no location, though its symbol has one."""
    named: dict[str, list[Entry]] = {}
    for entry in entries:
        try:
            named.setdefault(_symbol_name(entry), []).append(entry)
        except DAMAGE:
            continue
    for name, alike in named.items():
        symbols = binary.symbols.objects.get(name, ())
        try:
            places = {(e.having("decl_line").number("decl_line"), e.path()) for e in alike} if symbols else ()
            # With two of a name, nothing says which symbol is whose.
            if len(symbols) == 1 and len(places) == 1:
                ((address, size),) = symbols
                if variable := _variable(alike[0], address, size, binary):
                    yield variable
        except DAMAGE:
            continue


def _with_distinct_keys(found: list[Variable]) -> list[Variable]:
    """A name that several files use goes under each file's name, and then, if need be, gets its line."""

    def by_file(variable: Variable) -> tuple[str, ...]:
        return (PurePosixPath(variable.entry.root.name).name, *variable.path)

    def by_line(variable: Variable) -> tuple[str, ...]:
        return (*variable.path[:-1], f"{variable.path[-1]}_{variable.entry.having('decl_line').number('decl_line')}")

    for qualify in (by_file, by_line, None):
        counts = Counter(variable.key for variable in found)
        exported = Counter(variable.key for variable in found if variable.exported_as)
        kept = []
        for variable in found:
            key = variable.key
            outer = (variable._replace(path=variable.path[:n]).key for n in range(1, len(variable.path)))
            is_first = counts[key] == 1 or (variable.exported_as and exported[key] == 1)
            if is_first and not any(prefix in counts for prefix in outer):
                kept.append(variable)
            elif qualify:
                kept.append(variable._replace(path=qualify(variable)))
        found = kept
    return found
