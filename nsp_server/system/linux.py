"""What only Linux has: `/proc`, process descriptors and sealed memory."""

import ctypes
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from nsp_server.model.apps import Process
from nsp_server.system.processes import is_running

# The same on every architecture that NSP runs on.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434
_MFD_CLOEXEC_AND_SEALABLE = 3
_F_ADD_SEALS, _SEAL_SIZE_AND_SEALS = 1033, 7


def proc(pid: int, *parts: str) -> Path:
    return Path("/proc", str(pid), *parts)


def status(pid: int) -> dict[str, str]:
    """The fields of `/proc/PID/status`; none where there is no such file."""
    if sys.platform != "linux":
        return {}
    try:
        lines = proc(pid, "status").read_text(errors="replace").splitlines()
    except OSError:
        return {}
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def outer_pid(pid: int, *, seen_by: int) -> int | None:
    """Our number for a descendant that a process in a sandbox calls `pid`. None if it has no such descendant."""

    def numbers(process: int) -> list[str]:
        return status(process).get("NSpid", "").split()

    if (depth := len(numbers(seen_by))) <= 1:
        return pid
    try:
        family = psutil.Process(seen_by).children(recursive=True)
    except psutil.Error:
        return None
    return next((member.pid for member in family if numbers(member.pid)[depth - 1 : depth] == [str(pid)]), None)


def catches(pid: int, number: signal.Signals) -> bool:
    """Whether the process has a handler for a signal that would otherwise kill it."""
    return bool(int(status(pid).get("SigCgt", "0"), 16) >> (number - 1) & 1)


def _libc(function: str, *arguments: int | bytes) -> int:
    """For the calls that Python builds for older C libraries, such as conda's, leave out of `os`."""
    passed = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*passed)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def open_handle(pid: int) -> int:
    """A descriptor of this very process, which becomes readable when it exits."""
    return _libc("syscall", _PIDFD_OPEN, pid, 0)


def send_signal(process: Process, number: signal.Signals) -> None:
    """Signals this very process, never a later one with its pid. Raises `ProcessLookupError` if it is gone."""
    handle = open_handle(process.pid)
    try:
        if not is_running(process):
            raise ProcessLookupError(process.pid)
        _libc("syscall", _PIDFD_SEND_SIGNAL, handle, number, 0, 0)
    finally:
        os.close(handle)


@contextmanager
def shared_memory(name: str, size: int) -> Iterator[int]:
    """A private file with no path and a fixed size, since one that shrank would kill whoever touched it next."""
    file = _libc("memfd_create", name.encode(), _MFD_CLOEXEC_AND_SEALABLE)
    try:
        os.fchmod(file, 0o600)
        os.ftruncate(file, size)
        _libc("fcntl", file, _F_ADD_SEALS, _SEAL_SIZE_AND_SEALS)
        yield file
    finally:
        os.close(file)
