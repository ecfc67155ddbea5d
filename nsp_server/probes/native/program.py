"""A running program's binaries, and the variables in them."""

import re
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path as FilePath
from typing import NamedTuple

from nsp_server.model import keys
from nsp_server.model.apps import Process
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.native.binary import UNUSABLE, Binary
from nsp_server.probes.native.declarations import DeclarationError, Declarations, DeclaredTypes, DeclaredVariable
from nsp_server.probes.native.dwarf.entries import Dwarf
from nsp_server.probes.native.dwarf.forms import DAMAGE
from nsp_server.probes.native.dwarf.types import Types
from nsp_server.probes.native.dwarf.variables import Variable, variables
from nsp_server.probes.native.pages import Memory, Pages
from nsp_server.probes.native.paths import Path, Place
from nsp_server.probes.native.shapes import Hidden, UnreadableError
from nsp_server.signatures.model import matches
from nsp_server.system import PAGE
from nsp_server.system.linux import proc

# A library's headers and build id lie within its first bytes.
_GUARD_BYTES = 1024
_STRING_SECTIONS = (".debug_str", ".debug_line_str", ".debug_str_offsets", ".debug_addr")
_RUNTIME_LIBRARY = re.compile(r"ld-|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+(abi)?|unwind|[atl]san|ubsan)[.-]")


class Variables(NamedTuple):
    # All that a signature can name.
    named: dict[str, Path]
    # Those that are state.
    state: dict[str, Path]


class _Image(NamedTuple):
    binary: Binary
    # What loading added to its addresses.
    bias: int
    guard: tuple[int, bytes] = (0, b"")


def is_own_library(library: str, executable: str) -> bool:
    """One that is kept with the program, or named after it."""
    path, program = FilePath(library), FilePath(executable)
    is_near = path.is_relative_to(program.parent) or path.name.startswith(
        (f"lib{program.name}.", f"lib{program.name}-")
    )
    return is_near and not _RUNTIME_LIBRARY.match(path.name)


def installed_path(process: Process) -> str:
    return process.exe.removesuffix(" (deleted)")


class Program:
    """Its files stay open for as long as `files` does. What it returns does not need them."""

    def __init__(self, process: Process, memory: Memory, files: ExitStack) -> None:
        self._pid, self._memory, self._files = process.pid, memory, files
        self.executable = files.enter_context(Binary(proc.executable(process.pid), installed_path(process)))
        if not self.executable.is_supported:
            raise NspError(Code.ATTACH_REFUSED, "NSP reads only 64-bit little-endian programs. Run a 64-bit build.")
        self._main = _Image(self.executable, proc.entry_address(process.pid) - self.executable.entry_point)
        self._indexed: dict[tuple[FilePath, str | None], tuple[Dwarf, list[Variable]] | None] = {}
        # Why debug information that was found could not be used.
        self.faults: list[str] = []

    def variables(self, declarations: Declarations) -> Variables:
        found = Variables({}, {})
        for image in [self._main, *self._libraries(declarations.libraries)]:
            debug_file = declarations.debug_file if image is self._main else None
            if (key := (image.binary.path, debug_file)) not in self._indexed:
                self._indexed[key] = self._index(image.binary, debug_file)
            if indexed := self._indexed[key]:
                self._add(found, image, *indexed, declarations)
        declared = DeclaredTypes(declarations)
        for name, variable in declarations.variables.items():
            found.named[name] = found.state[name] = self._declared(name, variable, declared)
        return found

    def _add(
        self, found: Variables, image: _Image, dwarf: Dwarf, listed: list[Variable], declarations: Declarations
    ) -> None:
        types = Types(dwarf, image.binary, image.bias, declarations.lengths)
        earlier = {keys.split(key)[0] for key in found.named}
        addresses = {path.start.address for path in found.named.values()}
        for variable in listed:
            shape, address, key = types.of(variable.entry), variable.address + image.bias, variable.key
            if isinstance(shape, Hidden) or variable.symbol_size not in (None, shape.size):
                continue
            # The executable keeps its own copy of a library's variable that it uses, and then only that one is live.
            if (
                image is not self._main
                and variable.exported_as in self.executable.exports.keys() & image.binary.exports
            ):
                address = self.executable.exports[variable.exported_as] + self._main.bias
            if address in addresses:
                continue
            if keys.split(key)[0] in earlier and any(
                keys.contains(k, key) or keys.contains(key, k) for k in found.named
            ):
                key = variable._replace(path=(image.binary.path.name.partition(".")[0], *variable.path)).key
            found.named[key] = Path(Place(shape, address), guard=image.guard)
            if variable.is_state:
                found.state[key] = found.named[key]

    def _declared(self, name: str, variable: DeclaredVariable, types: DeclaredTypes) -> Path:
        if not keys.is_valid(name) or len(keys.split(name)) > 1:
            raise DeclarationError(f"`{name}` cannot name a variable; use one word that JavaScript does not reserve")
        shape, address = types.shape(variable.type), variable.offset
        if address is None:
            symbols = self.executable.symbols.objects.get(variable.symbol or name, set())
            if len(symbols) != 1:
                raise DeclarationError(
                    f"{len(symbols)} symbols are named `{variable.symbol or name}`; give an `offset`"
                )
            ((address, size),) = symbols
            if size and shape.size > size:
                raise DeclarationError(f"`{name}` has {size} bytes, and its type needs {shape.size}")
        if not self.executable.holds(address, shape.size):
            raise DeclarationError(f"`{name}` at {address:#x} lies outside the program")
        return Path(Place(shape, address + self._main.bias))

    def _libraries(self, patterns: tuple[str, ...]) -> list[_Image]:
        images = []
        for path, start in self._loaded.items():
            if is_own_library(path, str(self.executable.path)) or matches(patterns, FilePath(path).name):
                try:
                    binary = self._files.enter_context(Binary(proc.locate(self._pid, path), path))
                    guard = (start, Pages[None](self._memory).read(start, _GUARD_BYTES))
                    images.append(_Image(binary, start - binary.segments[0].start // PAGE * PAGE, guard))
                except (*UNUSABLE, IndexError, UnreadableError):
                    continue
        return images

    @cached_property
    def _loaded(self) -> dict[str, int]:
        """The start of each library. One whose file has been replaced is not among them."""
        mapped = proc.mappings(self._pid)
        code = {m.path for m in mapped if "x" in m.permissions and m.path.startswith("/")} - {str(self.executable.path)}
        starts: dict[str, int] = {}
        # The start is the last mapping of the file's head before its code, as a program may map the file as data too.
        for m in mapped:
            if m.path in code and not m.path.endswith(" (deleted)"):
                if not m.offset:
                    starts[m.path] = m.start
                if "x" in m.permissions:
                    code.remove(m.path)
        return starts

    def _index(self, binary: Binary, debug_file: str | None) -> tuple[Dwarf, list[Variable]] | None:
        try:
            source = binary
            if not binary.has(".debug_info"):
                given = FilePath(debug_file).expanduser() if debug_file else None
                if (separate := binary.open_debug_file(given)) is None:
                    if stale := given or next(filter(FilePath.exists, binary.debug_candidates()), None):
                        self.faults.append(f"{stale} is not the debug file of this build")
                    return None
                source = binary.companion = self._files.enter_context(separate)
            supplement = source.open_supplement()
            if supplement is None and source.has(".gnu_debugaltlink"):
                raise ValueError("its supplementary file, made by dwz, was not found")
            dwarf = _dwarf(source, _dwarf(self._files.enter_context(supplement)) if supplement else None)
            return dwarf, variables(dwarf, binary)
        except (*UNUSABLE, *DAMAGE) as error:
            self.faults.append(f"the debug information of {binary.path.name} cannot be read ({error})")
            return None


def _dwarf(binary: Binary, supplement: Dwarf | None = None) -> Dwarf:
    # Types are decoded long after the file is closed, so all that they need is read now.
    names = (".debug_info", ".debug_types", ".debug_abbrev", *_STRING_SECTIONS)
    return Dwarf({name: binary.section(name) for name in names}.__getitem__, supplement)
