"""All that differs between operating systems. The rest of NSP uses the names below, which mean the same on each.

`posix` and `windows` have them all. `linux` and `macos` add what only they have, and `processes` is for every system.

A channel is where one process serves its own user. It is named by a path in `private_dir` that holds the server's pid.
"""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from nsp_server.model.errors import SetupError
from nsp_server.system.linux import catches, open_handle, outer_pid, proc, send_signal, shared_memory, status
from nsp_server.system.processes import describe, is_running, owner_of

if sys.platform == "win32":
    from nsp_server.system.windows import (
        CLOSED_PROCESS,
        allow_open_files,
        become,
        claim,
        connect,
        is_ours,
        listening,
        make_private,
        on_stop,
        private_dir,
        run,
        serve,
        set_lock,
        spawn_on_pipe,
        sync,
        wait_for_end_of_input,
    )
else:
    from nsp_server.system.posix import (
        CLOSED_PROCESS,
        allow_open_files,
        become,
        claim,
        connect,
        is_ours,
        listening,
        make_private,
        on_stop,
        private_dir,
        run,
        serve,
        set_lock,
        spawn_on_pipe,
        sync,
        wait_for_end_of_input,
    )

__all__ = [
    "CLOSED_PROCESS",
    "allow_open_files",
    "become",
    "catches",
    "claim",
    "connect",
    "describe",
    "is_ours",
    "is_running",
    "listening",
    "make_private",
    "on_stop",
    "open_handle",
    "open_streams",
    "outer_pid",
    "private_dir",
    "proc",
    "remove_stale_sockets",
    "run",
    "send_signal",
    "serve",
    "set_lock",
    "shared_memory",
    "spawn_on_pipe",
    "status",
    "sync",
    "wait_for_end_of_input",
]


async def open_streams(channel: Path) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    reader = asyncio.StreamReader(limit=1 << 20)
    protocol = asyncio.StreamReaderProtocol(reader)
    return reader, asyncio.StreamWriter(await connect(channel, protocol), protocol, reader, asyncio.get_running_loop())


def remove_stale_sockets() -> None:
    """An app that a signal ends cannot remove its own."""
    with suppress(SetupError, OSError):
        for path in private_dir().iterdir():
            if (pid := owner_of(path)) is not None and not psutil.pid_exists(pid):
                path.unlink(missing_ok=True)
