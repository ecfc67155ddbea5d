"""An ELF file: its segments, symbols and build id, and where its debug information is."""

import hashlib
import os
import re
import struct
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import NoteSection

UNUSABLE = (ELFError, OSError, ValueError, OverflowError, zlib.error, struct.error)
"""What reading a missing or damaged file raises."""

MAX_SECTION_BYTES = 512 << 20
SYSTEM_DEBUG = Path("/usr/lib/debug")

_SYMBOL = struct.Struct("<IBBHQQ")
_OBJECT, _FUNCTION = 1, 2
# What the linker and link-time optimisation add to a name.
_DECORATION = re.compile(r"(?:\.lto_priv\.\d+|\.llvm\.\d+|@.*)$")


class Segment(NamedTuple):
    start: int
    end: int
    is_writable: bool


class Symbols(NamedTuple):
    # Each name's addresses and sizes.
    objects: dict[str, set[tuple[int, int]]]
    functions: dict[int, str]


class Binary:
    def __init__(self, path: Path, shown_as: str | None = None) -> None:
        """`shown_as` is where the file is installed, if `path` only leads to it."""
        self.path = Path(shown_as or path)
        # Opening a pipe would wait for ever.
        if not path.is_file():
            raise FileNotFoundError(f"{self.path} is not a file")
        self._file = path.open("rb")
        try:
            self._elf = ELFFile(self._file)
            self._sections = {section.name: section for section in self._elf.iter_sections()}
            self.segments = [
                Segment(s["p_vaddr"], s["p_vaddr"] + s["p_memsz"], bool(s["p_flags"] & 2))
                for s in self._elf.iter_segments("PT_LOAD")
            ]
            self._sealed = [
                range(s["p_vaddr"], s["p_vaddr"] + s["p_memsz"]) for s in self._elf.iter_segments("PT_GNU_RELRO")
            ]
        except BaseException:
            self.close()
            raise
        self.entry_point: int = self._elf["e_entry"]
        self.is_supported = self._elf.elfclass == 64 and self._elf.little_endian
        self.is_x86 = self._elf["e_machine"] == "EM_X86_64"
        self._contents: dict[str, bytes] = {}
        # The separate debug file, which also has the symbols that were stripped from this one.
        self.companion: Binary | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def has(self, name: str) -> bool:
        return name in self._sections and self._sections[name]["sh_type"] != "SHT_NOBITS"

    def section(self, name: str) -> bytes:
        """Uncompressed, and empty if there is none."""
        if name not in self._contents:
            if self.has(name) and self._sections[name].data_size > MAX_SECTION_BYTES:
                raise ValueError(f"{name} is larger than {MAX_SECTION_BYTES >> 20} MB")
            self._contents[name] = self._sections[name].data() if self.has(name) else b""
        return self._contents[name]

    def holds(self, address: int, size: int = 1, *, writable: bool = False) -> bool:
        return any(s.start <= address <= s.end - size and s.is_writable >= writable for s in self.segments)

    def stays_writable(self, address: int) -> bool:
        """Constants that hold pointers are writable only while the program is loaded."""
        return self.holds(address, writable=True) and not any(address in sealed for sealed in self._sealed)

    @cached_property
    def build_id(self) -> str | None:
        notes = self._sections.get(".note.gnu.build-id")
        found = notes.iter_notes() if isinstance(notes, NoteSection) else ()
        return next((str(note["n_desc"]) for note in found if note["n_type"] == "NT_GNU_BUILD_ID"), None)

    @cached_property
    def pin(self) -> str:
        """What a signature names this build by."""
        if self.build_id:
            return self.build_id
        self._file.seek(0)
        return f"sha256:{hashlib.file_digest(self._file, 'sha256').hexdigest()}"

    @cached_property
    def symbols(self) -> Symbols:
        symbols = Symbols({}, {})
        tables = [(self, ".dynsym", ".dynstr"), (self.companion or self, ".symtab", ".strtab")]
        for name, kind, address, size in (symbol for owner, *names in tables for symbol in owner._symbols(*names)):
            if kind == _OBJECT:
                symbols.objects.setdefault(_DECORATION.sub("", name), set()).add((address, size))
            else:
                symbols.functions.setdefault(address, name.partition(".")[0])
        return symbols

    @cached_property
    def exports(self) -> dict[str, int]:
        """The variables that this file offers to others."""
        return {name: address for name, kind, address, _ in self._symbols(".dynsym", ".dynstr") if kind == _OBJECT}

    def _symbols(self, table: str, strings: str) -> Iterator[tuple[str, int, int, int]]:
        """pyelftools takes a second over a large table."""
        names = self.section(strings)
        for name_at, info, _, section, address, size in _SYMBOL.iter_unpack(self.section(table)):
            if section and (kind := info & 15) in (_OBJECT, _FUNCTION):
                yield names[name_at : names.index(0, name_at)].decode(errors="replace"), kind, address, size

    def debug_candidates(self) -> Iterator[Path]:
        """The places where debuggers look for a separate debug file."""
        if self.build_id:
            yield from _by_build_id(self.build_id)
        if name := os.fsdecode(self.section(".gnu_debuglink").partition(b"\0")[0]):
            folder = self.path.parent
            yield from (folder / name, folder / ".debug" / name, SYSTEM_DEBUG / folder.relative_to("/") / name)

    def open_debug_file(self, given: Path | None = None) -> "Binary | None":
        """Only one that was made from this very build."""
        for candidate in _opened([given] if given else self.debug_candidates()):
            if candidate.has(".debug_info") and self._is_described_by(candidate):
                return candidate
            candidate.close()
        return None

    def open_supplement(self) -> "Binary | None":
        name, _, build_id = self.section(".gnu_debugaltlink").partition(b"\0")
        places = [self.path.resolve().parent / os.fsdecode(name), *_by_build_id(build_id.hex())] if name else []
        for candidate in _opened(places):
            if candidate.build_id == build_id.hex():
                return candidate
            candidate.close()
        return None

    def _is_described_by(self, debug: "Binary") -> bool:
        if self.build_id:
            return debug.build_id == self.build_id
        debug._file.seek(0)
        checksum = 0
        while chunk := debug._file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
        return checksum.to_bytes(4, "little") == self.section(".gnu_debuglink")[-4:]


def _by_build_id(build_id: str) -> Iterator[Path]:
    yield SYSTEM_DEBUG / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    yield cache / "debuginfod_client" / build_id / "debuginfo"


def _opened(paths: "Iterator[Path] | list[Path]") -> Iterator[Binary]:
    for path in paths:
        try:
            yield Binary(path)
        except UNUSABLE:
            continue
