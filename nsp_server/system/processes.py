"""What is known of a process on every system."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from nsp_server.model.apps import Process

# The unit of reading memory. Every real page size is a multiple of it.
PAGE = 4096

_OWNED_FILE = re.compile(r"[a-z][a-z0-9-]*?-(\d{1,9})(-\w+)?\.(sock|entry)")


class Spawned(NamedTuple):
    # Blocks, and gives the exit code.
    wait: Callable[[], int]
    # The ways to end it, the gentlest first.
    endings: Sequence[Callable[[], None]]


def describe(process: psutil.Process) -> Process:
    """Raises `psutil.Error` if the process is gone or closed to us."""
    try:
        with process.oneshot():
            return Process(process.pid, process.create_time(), process.exe(), tuple(process.cmdline()))
    except OSError as error:
        # On Windows, psutil lets through the errors of a process that is only half made, or half gone.
        raise psutil.NoSuchProcess(process.pid) from error


def is_running(process: Process) -> bool:
    try:
        found = psutil.Process(process.pid)
        return found.create_time() == process.started and found.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def is_stopped(pid: int) -> bool:
    """By a signal or a debugger."""
    try:
        return psutil.Process(pid).status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
    except psutil.Error:
        return False


def environment(pid: int) -> dict[str, str]:
    """Empty if the process is gone or closed to us."""
    try:
        return psutil.Process(pid).environ()
    except (psutil.Error, OSError):
        return {}


def owner_of(path: Path) -> int | None:
    """The pid in the name of a channel, or of the note beside one."""
    named = _OWNED_FILE.fullmatch(path.name)
    return int(named[1]) if named else None
