"""A running Windows program. Only its executable is read, not its DLLs."""

import sys

assert sys.platform == "win32"

import re
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from nsp_server.model.apps import Process
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.native.binary import Binary
from nsp_server.probes.native.declarations import Declarations
from nsp_server.probes.native.dwarf.entries import Dwarf
from nsp_server.probes.native.dwarf.variables import Variable
from nsp_server.probes.native.pe import PeBinary
from nsp_server.probes.native.program import Program, Variables, _Image
from nsp_server.system import ProcessMemory

# MinGW links its own runtime into every program, debug information and all.
_RUNTIME = re.compile(r"mingw-w64-(crt|libraries)/|/libgcc/|/libstdc\+\+-v3/")


class WindowsProgram(Program):
    executable: PeBinary

    def __init__(self, process: Process, memory: ProcessMemory, files: ExitStack) -> None:
        self._pid, self._memory, self._files = process.pid, memory, files
        self.executable = files.enter_context(PeBinary(Path(process.exe)))
        if not self.executable.is_supported:
            raise NspError(Code.ATTACH_REFUSED, "NSP reads only 64-bit programs. Run a 64-bit build.")
        self._main = _Image(self.executable, memory.image_start() - self.executable.image_base)
        self._indexed = {}
        self.faults = []

    def variables(self, declarations: Declarations) -> Variables:
        binary = self.executable
        if binary.pdb and not binary.has(".debug_info") and not declarations.variables:
            raise NspError(
                Code.ATTACH_REFUSED,
                f"{binary.path.name} has its debug information in a PDB file ({binary.pdb}), which NSP cannot read. "
                "Build it with MinGW and -g, or declare its variables in a signature with "
                f'`build_id = "{binary.pin}"` (docs/native.md).',
            )
        return super().variables(declarations)

    def _index(self, binary: Binary, debug_file: str | None) -> tuple[Dwarf, list[Variable]] | None:
        indexed = super()._index(binary, debug_file)
        return indexed and (indexed[0], [each for each in indexed[1] if not _RUNTIME.search(each.entry.root.name)])

    @cached_property
    def _loaded(self) -> dict[str, int]:
        return {}
