"""Linux and macOS."""

import asyncio
import fcntl
import os
import resource
import signal
import socket
import stat
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn, TypeVar

import psutil

from nsp_server.model.errors import SetupError
from nsp_server.system import macos
from nsp_server.system.processes import Spawned

CLOSED_PROCESS = (
    "is closed to debuggers: it has capabilities or a group that the daemon lacks, or has cleared PR_SET_DUMPABLE. "
    "Start it without those, or give the daemon CAP_SYS_PTRACE."
)

_T = TypeVar("_T")


def is_ours(process: psutil.Process) -> bool:
    owner = process.uids()
    return owner.real == owner.effective == os.geteuid()


def private_dir() -> Path:
    """Where agents and launched browsers put their sockets: closed to other users, and the same for every daemon."""
    # Not TMPDIR or XDG_RUNTIME_DIR: a service and a shell must agree on the place.
    path = Path(f"/tmp/nsp-{os.geteuid()}")
    path.mkdir(mode=0o700, exist_ok=True)
    found = path.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise SetupError(f"{path} is not a folder that only you can open. Remove it, and NSP will make it anew.")
    return path


def make_private(path: Path) -> None:
    """Closes a file or folder to other users. Call it before anything is written there."""
    path.chmod(0o700 if path.is_dir() else 0o600)


def set_lock(file: int, at: int, *, is_locked: bool) -> None:
    """Raises `BlockingIOError` or `PermissionError` if another process has that position."""
    fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_locked else fcntl.LOCK_UN, 1, at)


def claim(folder: Path) -> bool:
    """Takes the folder for the life of this process and of the program that it becomes, unless another has it."""
    held = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(held)
        return False
    os.set_inheritable(held, True)
    return True


def sync(file: int) -> None:
    """Returns when what was written would survive a power cut."""
    (macos.sync if sys.platform == "darwin" else os.fsync)(file)


def allow_open_files(count: int) -> None:
    """Raises this process's limit, which is often 1,024 or 256, as far towards `count` as it may go."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limits = [count, hard, *([macos.OPEN_MAX] if sys.platform == "darwin" else [])]
    if soft != resource.RLIM_INFINITY:
        wanted = min(limit for limit in limits if limit != resource.RLIM_INFINITY)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def run(main: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
    import uvloop

    return uvloop.run(main())


def on_stop(stop: Callable[[], object], *, with_terminal: bool = False) -> None:
    """Has the loop call `stop` on Ctrl-C or a request to end; `with_terminal`, also when the terminal closes."""
    for number in (signal.SIGINT, signal.SIGTERM, *([signal.SIGHUP] if with_terminal else [])):
        asyncio.get_running_loop().add_signal_handler(number, stop)


def wait_for_end_of_input() -> None:
    # Not sys.stdin, whose lock this thread would still hold when the interpreter exits.
    while os.read(0, 4096):
        pass


def become(command: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """The program takes this one's place, with its input, output and exit code. Raises `OSError`."""
    os.execvpe(command[0], list(command), environment)


def listening(channel: Path) -> bool:
    """Whether the channel is there, though a killed process may have left it. Nothing is connected to."""
    return channel.exists()


async def connect(channel: Path, protocol: asyncio.Protocol) -> asyncio.Transport:
    transport, _ = await asyncio.get_running_loop().create_unix_connection(lambda: protocol, str(channel))
    return transport


@asynccontextmanager
async def serve(channel: Path, admit: Callable[[], asyncio.Protocol]) -> AsyncIterator[None]:
    server = await asyncio.get_running_loop().create_unix_server(admit, channel)
    try:
        yield
    finally:
        server.close()
        channel.unlink(missing_ok=True)


async def spawn_on_pipe(command: Sequence[str], protocol: asyncio.Protocol, log: IO[bytes] | None) -> Spawned:
    """Starts a browser with `protocol` at our end of its debugging pipe. Its output goes to `log`, if there is one."""
    ours, theirs = socket.socketpair()
    await asyncio.get_running_loop().create_unix_connection(lambda: protocol, sock=ours)
    with theirs:
        # The browser reads commands from descriptor 3 and answers on 4.
        wiring = [*([(log.fileno(), 1), (log.fileno(), 2)] if log else []), (theirs.fileno(), 3), (theirs.fileno(), 4)]
        actions = [(os.POSIX_SPAWN_DUP2, *pair) for pair in wiring]
        # In a group of its own, it gets no signal that was meant for ours. It also exits if the pipe closes.
        pid = os.posix_spawnp(
            command[0], list(command), os.environ, file_actions=actions, setsigdef=[signal.SIGPIPE], setpgroup=0
        )
    endings = [partial(os.kill, pid, number) for number in (signal.SIGTERM, signal.SIGKILL)]
    return Spawned(lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), endings)
