"""Another process's memory. The process is never stopped, traced or signalled."""

import ctypes
import errno
import os
from array import array
from collections.abc import Sequence
from functools import cache

from nsp_server.system.linux import proc
from nsp_server.system.processes import PAGE

_MAX_RANGES = 1024
_LAST_PAGE = (1 << 63) // PAGE


@cache
def libc() -> ctypes.CDLL:
    library = ctypes.CDLL(None, use_errno=True)
    ranges = (ctypes.c_void_p, ctypes.c_ulong)
    library.process_vm_readv.argtypes = (ctypes.c_int, *ranges, *ranges, ctypes.c_ulong)
    library.process_vm_readv.restype = ctypes.c_ssize_t
    library.prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
    return library


class ProcessMemory:
    """Raises `PermissionError` if the kernel denies access.

    Pages are read with `process_vm_readv`, which, unlike `/proc/PID/mem`, leaves device memory and guard pages alone.
    An open `mem` file belongs to one program, though, so it tells when the pid has come to mean another.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._file = os.open(proc.file(pid, "mem"), os.O_RDONLY)

    def read_pages(self, numbers: Sequence[int]) -> list[bytes | None]:
        pages: list[bytes | None] = []
        buffer = ctypes.create_string_buffer(PAGE * min(len(numbers), _MAX_RANGES))
        view = memoryview(buffer)
        remote = array("Q", [PAGE]) * (2 * len(numbers))
        remote[::2] = array("Q", [number * PAGE if 0 <= number < _LAST_PAGE else 0 for number in numbers])
        local = array("Q", [ctypes.addressof(buffer), len(buffer)])
        while count := min(len(numbers) - len(pages), _MAX_RANGES):
            first = remote.buffer_info()[0] + 16 * len(pages)
            size = libc().process_vm_readv(self._pid, local.buffer_info()[0], 1, first, count, 0)
            if size < 0 and (code := ctypes.get_errno()) not in (errno.EFAULT, errno.ENOMEM):
                raise OSError(code, os.strerror(code))
            pages += [view[start : start + PAGE].tobytes() for start in range(0, size, PAGE)]
            # The call stops at the first page that it cannot read.
            if size < count * PAGE:
                pages.append(None)
        return pages

    def check_alive(self) -> None:
        """Raises `ProcessLookupError` if the program has exited or executed another."""
        try:
            at_end = not os.pread(self._file, 1, 0)
        except OSError:
            # Nothing is mapped at zero, which only a live program can say.
            return
        if at_end:
            raise ProcessLookupError(self._pid)

    def is_writable(self, address: int, size: int) -> bool:
        """Writes to `mem` override page protection, so it has to be asked for."""
        writable = (m for m in proc.mappings(self._pid) if "w" in m.permissions)
        return sum(max(0, min(m.end, address + size) - max(m.start, address)) for m in writable) == size

    def write(self, address: int, data: bytes) -> None:
        file = os.open(proc.file(self._pid, "mem"), os.O_WRONLY)
        try:
            # If the first file still works after this one was opened, both belong to the same program.
            self.check_alive()
            if os.pwrite(file, data, address) != len(data):
                raise OSError(errno.EIO, os.strerror(errno.EIO))
        finally:
            os.close(file)

    def close(self) -> None:
        os.close(self._file)
