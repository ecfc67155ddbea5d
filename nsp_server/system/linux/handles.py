"""Descriptors that stand for a process or for sealed memory, and the signals that are sent through them."""

import ctypes
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

from nsp_server.model.apps import Process
from nsp_server.system.linux import proc
from nsp_server.system.processes import is_running

Signal: TypeAlias = Literal["SIGQUIT", "SIGUSR1"]

# The same on every architecture that NSP runs on.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434
_MFD_CLOEXEC_AND_SEALABLE = 3
_LOCK_ALONE_AND_AT_ONCE = 2 | 4
_F_ADD_SEALS, _SEAL_SIZE_AND_SEALS = 1033, 7


def catches(pid: int, name: Signal) -> bool:
    """Whether the process has a handler for a signal that would otherwise kill it."""
    return bool(int(proc.status(pid).get("SigCgt", "0"), 16) >> (signal.Signals[name] - 1) & 1)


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


def send_signal(process: Process, name: Signal) -> None:
    """Signals this very process, never a later one with its pid. Raises `ProcessLookupError` if it is gone."""
    handle = open_handle(process.pid)
    try:
        if not is_running(process):
            raise ProcessLookupError(process.pid)
        _libc("syscall", _PIDFD_SEND_SIGNAL, handle, signal.Signals[name], 0, 0)
    finally:
        os.close(handle)


def lock_process(pid: int) -> int | None:
    """A descriptor that holds a lock among daemons until it is closed, or None while another has that."""
    held = os.open(proc.file(pid), os.O_RDONLY)
    try:
        _libc("flock", held, _LOCK_ALONE_AND_AT_ONCE)
    except BlockingIOError:
        os.close(held)
        return None
    return held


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
