"""A Node process's event loops, as Linux shows them. Each loop is an epoll descriptor."""

import sys
from contextlib import suppress

from nsp_server import system

# Node makes a loop for tracing and one for V8's delayed tasks, then the app's. Later ones belong to the
# inspector, to workers and to `execSync`.
_MAIN = 2
_WAITS = ("do_epoll_wait", "ep_poll")


def _loops(pid: int) -> list[int]:
    found = []
    for path in system.proc(pid, "fd").iterdir():
        with suppress(FileNotFoundError):
            if path.readlink().name == "anon_inode:[eventpoll]":
                found.append(int(path.name))
    return sorted(found)


def watched_by_later_loops(pid: int) -> set[int] | None:
    """These descriptors include an inspector's socket, and none of the main thread's servers. None if unknown."""
    if sys.platform != "linux":
        return None
    try:
        listings = [system.proc(pid, "fdinfo", str(loop)).read_text() for loop in _loops(pid)[_MAIN + 1 :]]
    except OSError:
        return None
    return {int(line.split()[1]) for listing in listings for line in listing.splitlines() if line.startswith("tfd:")}


def is_idle(pid: int) -> bool:
    """Whether the main thread is waiting for events, where a signal interrupts nothing."""
    try:
        if not system.proc(pid, "wchan").read_text().startswith(_WAITS):
            return False
        try:
            call = system.proc(pid, "syscall").read_text().split()
        except PermissionError:
            # Yama shows this only to a tracer.
            return True
        return len(call) > 1 and [int(call[1], 16)] == _loops(pid)[_MAIN : _MAIN + 1]
    except OSError:
        return False
