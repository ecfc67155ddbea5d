"""Another process's memory. The process is never stopped or debugged."""

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
from collections.abc import Sequence
from ctypes import c_size_t, c_ulong, c_void_p

from nsp_server.system.processes import PAGE

_SYNCHRONIZE_QUERY_AND_READ = 0x100000 | 0x400 | 0x10
_OPERATE_AND_WRITE = 0x8 | 0x20
_COMMITTED, _GUARD = 0x1000, 0x100
# Read-write and copy-on-write, with and without execution.
_WRITABLE = 0x04 | 0x08 | 0x40 | 0x80
_READABLE = _WRITABLE | 0x02 | 0x20
_NO_SUCH_PROCESS = 87


class _Region(ctypes.Structure):
    _fields_ = (
        ("start", c_size_t),
        ("allocation", c_size_t * 2),
        ("size", c_size_t),
        ("state", c_ulong),
        ("protection", c_ulong),
        ("kind", c_ulong),
    )


_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
for _move in (_kernel.ReadProcessMemory, _kernel.WriteProcessMemory):
    _move.argtypes = (c_void_p, c_size_t, c_void_p, c_size_t, c_void_p)
_kernel.VirtualQueryEx.argtypes = (c_void_p, c_size_t, c_void_p, c_size_t)
_kernel.K32EnumProcessModules.argtypes = (c_void_p, c_void_p, c_ulong, c_void_p)


class ProcessMemory:
    """Raises `PermissionError` if Windows denies access. While it is open, the pid can mean no other process."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        try:
            self._handle = _winapi.OpenProcess(_SYNCHRONIZE_QUERY_AND_READ, False, pid)
        except OSError as error:
            if error.winerror == _NO_SUCH_PROCESS:
                raise ProcessLookupError(pid) from None
            raise

    def read_pages(self, numbers: Sequence[int]) -> list[bytes | None]:
        pages: list[bytes | None] = []
        buffer, region = ctypes.create_string_buffer(PAGE), _Region()
        for address in (number * PAGE for number in numbers):
            if not region.start <= address < region.start + region.size:
                region = self._region(address)
            is_read = _allows(region, _READABLE) and _kernel.ReadProcessMemory(
                self._handle, address, buffer, PAGE, None
            )
            pages.append(buffer.raw if is_read else None)
        return pages

    def check_alive(self) -> None:
        if _winapi.WaitForSingleObject(self._handle, 0) != _winapi.WAIT_TIMEOUT:
            raise ProcessLookupError(self._pid)

    def is_writable(self, address: int, size: int) -> bool:
        """Writes override page protection, so it has to be asked for."""
        return all(_allows(self._region(at), _WRITABLE) for at in range(address // PAGE * PAGE, address + size, PAGE))

    def write(self, address: int, data: bytes) -> None:
        self.check_alive()
        writing = _winapi.OpenProcess(_OPERATE_AND_WRITE | _SYNCHRONIZE_QUERY_AND_READ, False, self._pid)
        try:
            if not _kernel.WriteProcessMemory(writing, address, data, len(data), None):
                raise ctypes.WinError(ctypes.get_last_error())
        finally:
            _winapi.CloseHandle(writing)

    def image_start(self) -> int:
        """Where the executable was loaded. It is the first module."""
        first, needed = c_size_t(), c_ulong()
        if not _kernel.K32EnumProcessModules(self._handle, ctypes.byref(first), 8, ctypes.byref(needed)):
            raise ctypes.WinError(ctypes.get_last_error())
        return first.value

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)

    def _region(self, address: int) -> _Region:
        region = _Region()
        if 0 <= address < 1 << 63:
            _kernel.VirtualQueryEx(self._handle, address, ctypes.byref(region), ctypes.sizeof(region))
        return region


def _allows(region: _Region, protections: int) -> bool:
    """To touch a guard page would disarm it, and a thread's stack could then grow no further."""
    return bool(region.state == _COMMITTED and region.protection & protections and not region.protection & _GUARD)
