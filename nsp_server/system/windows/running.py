"""Starting programs, the event loop, and stopping."""

import asyncio
import errno
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn, TypeVar

assert sys.platform == "win32"

import _winapi
from asyncio import windows_utils

import win32api
import win32file
import win32job

from nsp_server.system.processes import Spawned
from nsp_server.system.windows.pipes import BUFFER_BYTES

_INPUT_POLL_S = 0.05
# cmd.exe acts on these even between quotes.
_UNQUOTABLE = re.compile(r'["%\r\n]')

_T = TypeVar("_T")


def run(main: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
    if sys.version_info < (3, 13):
        # Until 3.13 made this same change, the clock moved in steps of 16 ms: too coarse to tell what came first.
        time.monotonic = time.perf_counter
    return asyncio.run(main())


def on_stop(stop: Callable[[], object], *, with_terminal: bool = False) -> None:
    """A console that closes ends its programs by itself."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))


def wait_for_end_of_input() -> None:
    """A read that waits on a pipe holds up every other use of it, such as by a library that is being loaded."""
    handle = _winapi.GetStdHandle(_winapi.STD_INPUT_HANDLE)
    is_pipe = win32file.GetFileType(handle) == win32file.FILE_TYPE_PIPE
    with suppress(OSError):
        while True:
            if is_pipe and not _winapi.PeekNamedPipe(handle, 0)[-2]:
                time.sleep(_INPUT_POLL_S)
            elif not os.read(0, 4096):
                return


def become(command: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """No program can take another's place, so this one waits. If it is killed, so is all that it started."""
    line = command_line(command)
    job = win32job.CreateJobObject(None, "")
    _limit(job, win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK)
    win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
    # The console sends these to the program too, and it decides.
    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, lambda *_: None)
    try:
        code = subprocess.call(line, env=environment, close_fds=False)
    finally:
        # What a program leaves running when it ends by itself, it means to.
        _limit(job, win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK)
    sys.exit(_signed(code))


def command_line(command: Sequence[str]) -> str:
    """Windows looks for nothing but an .exe by itself, and `npm` and `gradlew` are batch files."""
    if (program := shutil.which(command[0])) is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    if Path(program).suffix.lower() not in (".bat", ".cmd"):
        return subprocess.list2cmdline([program, *command[1:]])
    words = [program, *command[1:]]
    if any(map(_UNQUOTABLE.search, words)):
        raise OSError(
            errno.EINVAL, 'it is a batch file, which would take ", % or a line break in an argument for a command'
        )
    # The program that it goes on to run would take a last backslash for an escape of the quote.
    quoted = (
        word if re.fullmatch(r"[\w./:\\@+-]+", word) else '"' + re.sub(r"(\\+)$", r"\1\1", word) + '"' for word in words
    )
    return f'"{Path(win32api.GetSystemDirectory(), "cmd.exe")}" /d /v:off /s /c "{" ".join(quoted)}"'


async def spawn_on_pipe(command: Sequence[str], protocol: asyncio.Protocol, log: IO[bytes] | None) -> Spawned:
    """The browser blocks on its ends, so each direction has a pipe of its own."""
    loop = asyncio.get_running_loop()
    # Only a duplex pipe lets asyncio notice that its reader has gone.
    commands, sending = windows_utils.pipe(duplex=True, overlapped=(False, True), bufsize=BUFFER_BYTES)
    receiving, answers = windows_utils.pipe(overlapped=(True, False), bufsize=BUFFER_BYTES)
    try:
        for handle in (commands, answers):
            os.set_handle_inheritable(handle, True)
        browser = subprocess.Popen(
            command_line([command[0], f"--remote-debugging-io-pipes={commands},{answers}", *command[1:]]),
            stdout=log,
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [commands, answers]}),
            # Ctrl-C is for us, and we then ask it to close.
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
    finally:
        for handle in (commands, answers):
            _winapi.CloseHandle(handle)
    await loop.connect_read_pipe(lambda: protocol, windows_utils.PipeHandle(receiving))
    writer, _ = await loop.connect_write_pipe(asyncio.Protocol, windows_utils.PipeHandle(sending))
    # The protocol writes to the transport that it was told of last.
    protocol.connection_made(writer)
    return Spawned(browser.wait, [browser.kill])


def _limit(job: Any, flags: int) -> None:
    limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
    limits["BasicLimitInformation"]["LimitFlags"] = flags
    win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)


def _signed(code: int) -> int:
    """`sys.exit` takes a C long, and a crash's code is above 2**31."""
    return code - (1 << 32) if code >= 1 << 31 else code
