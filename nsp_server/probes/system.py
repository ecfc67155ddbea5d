"""Processes, `/proc` and signals. What is particular to Linux stays in this module."""

import ctypes
import os
import re
import signal
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from nsp_server.model.apps import Process
from nsp_server.model.errors import SetupError

# The same on every architecture that NSP runs on.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434
_MFD_CLOEXEC_AND_SEALABLE = 3
_F_ADD_SEALS, _SEAL_SIZE_AND_SEALS = 1033, 7
_OWNED_FILE = re.compile(r"[a-z][a-z0-9-]*?-(\d{1,9})(-\w+)?\.(sock|entry)")


def describe(process: psutil.Process) -> Process:
    """Raises `psutil.Error` if the process is gone or closed to us."""
    with process.oneshot():
        return Process(process.pid, process.create_time(), process.exe(), tuple(process.cmdline()))


def is_ours(process: psutil.Process) -> bool:
    if hasattr(os, "geteuid"):
        owner = process.uids()
        return owner.real == owner.effective == os.geteuid()
    return process.username() == psutil.Process().username()


def is_running(process: Process) -> bool:
    try:
        found = psutil.Process(process.pid)
        return found.create_time() == process.started and found.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def proc(pid: int, *parts: str) -> Path:
    return Path("/proc", str(pid), *parts)


def status(pid: int) -> dict[str, str]:
    """The fields of `/proc/PID/status`; none where there is no such file."""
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


def private_dir() -> Path:
    """Where agents and launched browsers put their sockets: closed to other users, and the same for every daemon."""
    if not hasattr(os, "geteuid"):
        return Path(tempfile.gettempdir())
    # Not TMPDIR or XDG_RUNTIME_DIR: a service and a shell must agree on the place.
    path = Path(f"/tmp/nsp-{os.geteuid()}")
    path.mkdir(mode=0o700, exist_ok=True)
    found = path.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise SetupError(f"{path} is not a folder that only you can open. Remove it, and NSP will make it anew.")
    return path


def remove_stale_sockets() -> None:
    """An app that a signal ends cannot remove its own. Each file has its owner's pid in its name."""
    with suppress(SetupError, OSError):
        for path in private_dir().iterdir():
            if (named := _OWNED_FILE.fullmatch(path.name)) and not psutil.pid_exists(int(named[1])):
                path.unlink(missing_ok=True)


def allow_open_files(count: int) -> None:
    """Raises this process's limit, which is often 1,024, as far towards `count` as it may go."""
    if sys.platform == "linux":
        soft, hard = psutil.Process().rlimit(psutil.RLIMIT_NOFILE)
        psutil.Process().rlimit(psutil.RLIMIT_NOFILE, (max(soft, min(count, hard)), hard))
