"""A Node process's event loops, as Linux shows them."""

import sys
from contextlib import suppress

from nsp_server.system.linux import proc

# Node makes a loop for tracing and one for V8's delayed tasks, then the app's. Later ones belong to the
# inspector, to workers and to `execSync`.
_MAIN = 2


def watched_by_later_loops(pid: int) -> set[int] | None:
    """These descriptors include an inspector's socket, and none of the main thread's servers. None if unknown."""
    if sys.platform != "linux":
        return None
    try:
        return {watched for loop in proc.epolls(pid)[_MAIN + 1 :] for watched in proc.watched_by(pid, loop)}
    except OSError:
        return None


def is_idle(pid: int) -> bool:
    """Whether the main thread is waiting for events, where a signal interrupts nothing."""
    try:
        awaited = proc.awaited_epoll(pid)
    except OSError as error:
        return isinstance(error, PermissionError)
    with suppress(OSError):
        return [awaited] == proc.epolls(pid)[_MAIN : _MAIN + 1]
    return False
