"""All that differs between operating systems. The rest of NSP uses the names below, which mean the same on each.

`posix` and `windows` each have their own, and `processes` and `signals` are for every system. Code that is for one
system alone takes what only that has from `linux`, `macos` or `windows`.

A channel is where one process serves its own user. It is named by a path in `private_dir` that holds the server's pid.
"""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from nsp_server.model.errors import SetupError
from nsp_server.system.processes import PAGE, describe, environment, is_running, is_stopped, owner_of
from nsp_server.system.signals import ignore_interrupts, limit_cpu_time, on_end, was_out_of_cpu_time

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
    from nsp_server.system.windows.memory import ProcessMemory
    from nsp_server.system.windows.security import why_denied
else:
    from nsp_server.system.linux.access import why_denied
    from nsp_server.system.linux.memory import ProcessMemory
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
    "PAGE",
    "ProcessMemory",
    "allow_open_files",
    "become",
    "claim",
    "connect",
    "describe",
    "environment",
    "ignore_interrupts",
    "is_ours",
    "is_running",
    "is_stopped",
    "limit_cpu_time",
    "listening",
    "make_private",
    "on_end",
    "on_stop",
    "open_streams",
    "private_dir",
    "remove_stale_sockets",
    "run",
    "serve",
    "set_lock",
    "spawn_on_pipe",
    "sync",
    "wait_for_end_of_input",
    "was_out_of_cpu_time",
    "why_denied",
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
