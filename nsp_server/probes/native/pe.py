"""A Windows executable, as MinGW makes them: its sections, among which is its DWARF."""

import struct
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nsp_server.probes.native.binary import MAX_SECTION_BYTES, Binary, Segment, Symbols

_FILE_HEADER = struct.Struct("<4sHH4xIIH2x")
_SECTION = struct.Struct("<8sIIII12xI")
_DEBUG_ENTRY = struct.Struct("<12xII4xI")
_SYMBOL_BYTES = 18
_X86_64, _64_BITS, _CODEVIEW = 0x8664, 0x20B, 2
_DISCARDABLE, _WRITABLE = 0x02000000, 0x80000000
# Offsets in the optional header of a 64-bit program.
_IMAGE_BASE, _DEBUG_DIRECTORY = 24, 160
_MAX_NAME_BYTES = 1024


class _Section(NamedTuple):
    size: int
    address: int
    stored: int
    offset: int
    flags: int


class PeBinary(Binary):
    """Its symbols have no sizes, so they are left out, and so are separate debug files."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.open("rb")
        try:
            self._read_headers()
        except BaseException:
            self.close()
            raise
        self._sealed = list[range]()
        self._contents = {}
        self.companion = None

    def has(self, name: str) -> bool:
        return name in self._table

    def section(self, name: str) -> bytes:
        if name not in self._contents:
            found = self._table.get(name)
            if found and found.stored > MAX_SECTION_BYTES:
                raise ValueError(f"{name} is larger than {MAX_SECTION_BYTES >> 20} MB")
            self._contents[name] = self._at(found.offset, min(found.size, found.stored)) if found else b""
        return self._contents[name]

    @cached_property
    def build_id(self) -> str | None:
        return None

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols({}, {})

    def open_debug_file(self, given: Path | None = None) -> None:
        return None

    @cached_property
    def pdb(self) -> str:
        """The name of the file in Microsoft's format that has its debug information, if it names one."""
        address, size = struct.unpack_from("<II", self._optional, _DEBUG_DIRECTORY)
        for section in self._table.values():
            if 0 <= (within := address - section.address) < section.stored:
                entries = self._at(section.offset + within, min(size, 32 * _DEBUG_ENTRY.size))
                for kind, _, offset in _DEBUG_ENTRY.iter_unpack(entries):
                    if kind == _CODEVIEW and self._at(offset, 4) == b"RSDS":
                        return self._text(offset + 24).replace("\\", "/").rpartition("/")[2]
        return ""

    def _read_headers(self) -> None:
        start = int.from_bytes(self._at(0x3C, 4), "little")
        mark, machine, count, symbols, symbol_count, size = _FILE_HEADER.unpack(self._at(start, _FILE_HEADER.size))
        if mark != b"PE\0\0":
            raise ValueError("it is not a Windows program")
        self._optional = self._file.read(size)
        self.is_supported = struct.unpack_from("<H", self._optional)[0] == _64_BITS
        self.is_x86 = machine == _X86_64
        self.image_base: int = struct.unpack_from("<Q", self._optional, _IMAGE_BASE)[0]
        self._table: dict[str, _Section] = {}
        for short, *fields in _SECTION.iter_unpack(self._file.read(count * _SECTION.size)):
            name = short.rstrip(b"\0").decode(errors="replace")
            # A name of more than eight letters is an offset into the strings that follow the symbols.
            if name.startswith("/"):
                name = self._text(symbols + symbol_count * _SYMBOL_BYTES + int(name[1:]))
            self._table[name] = _Section(*fields)
        self.segments = [
            Segment(self.image_base + s.address, self.image_base + s.address + s.size, bool(s.flags & _WRITABLE))
            for s in self._table.values()
            if not s.flags & _DISCARDABLE
        ]

    def _at(self, offset: int, size: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(size)

    def _text(self, offset: int) -> str:
        return self._at(offset, _MAX_NAME_BYTES).partition(b"\0")[0].decode(errors="replace")
