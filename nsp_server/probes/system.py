"""Processes, `/proc` and signals. What is particular to Linux stays in this module."""

import os
import signal
import stat
import sys
import tempfile
from pathlib import Path

import psutil

from nsp_server.model.apps import Process
from nsp_server.model.errors import SetupError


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


def catches(pid: int, number: signal.Signals) -> bool:
    """Whether the process has a handler for a signal that would otherwise kill it."""
    return bool(int(status(pid).get("SigCgt", "0"), 16) >> (number - 1) & 1)


def send_signal(process: Process, number: signal.Signals) -> None:
    """Signals this very process, never a later one with its pid. Raises `ProcessLookupError` if it is gone."""
    handle = os.pidfd_open(process.pid)
    try:
        if not is_running(process):
            raise ProcessLookupError(process.pid)
        signal.pidfd_send_signal(handle, number)
    finally:
        os.close(handle)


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


def allow_open_files(count: int) -> None:
    """Raises this process's limit, which is often 1,024, as far towards `count` as it may go."""
    if sys.platform == "linux":
        soft, hard = psutil.Process().rlimit(psutil.RLIMIT_NOFILE)
        psutil.Process().rlimit(psutil.RLIMIT_NOFILE, (max(soft, min(count, hard)), hard))
