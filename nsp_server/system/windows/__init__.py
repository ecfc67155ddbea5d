"""Windows. `posix` says what each name means."""

import sys

assert sys.platform == "win32"

from nsp_server.system.windows.files import allow_open_files, claim, make_private, private_dir, set_lock, sync
from nsp_server.system.windows.pipes import connect, listening, serve
from nsp_server.system.windows.running import become, on_stop, run, spawn_on_pipe, wait_for_end_of_input
from nsp_server.system.windows.security import CLOSED_PROCESS, is_ours

__all__ = [
    "CLOSED_PROCESS",
    "allow_open_files",
    "become",
    "claim",
    "connect",
    "is_ours",
    "listening",
    "make_private",
    "on_stop",
    "private_dir",
    "run",
    "serve",
    "set_lock",
    "spawn_on_pipe",
    "sync",
    "wait_for_end_of_input",
]
