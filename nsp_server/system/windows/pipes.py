r"""Channels as named pipes. The channel `FOLDER\NAME` is the pipe `\\.\pipe\nsp-NAME`.

Any user can take any pipe name, so a client talks only to the process whose pid is in the name. asyncio's public calls
can neither check that nor set who may open a pipe, so the handles are made here and then given to its loop.
"""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

assert sys.platform == "win32"

import _winapi
from asyncio.windows_utils import PipeHandle

import pywintypes
import win32con
import win32file
import win32pipe
import win32security

from nsp_server.system.processes import owner_of
from nsp_server.system.windows.security import is_our_pid, only_us

BUFFER_BYTES = 1 << 20
BUSY_TIMEOUT_S = 10.0

_FOLDER = "\\\\.\\pipe\\"
# The server may learn who we are, but cannot act as us.
_IDENTIFY_ONLY = win32con.SECURITY_SQOS_PRESENT | win32file.SECURITY_IDENTIFICATION
_REJECT_REMOTE_CLIENTS = 8


def listening(channel: Path) -> bool:
    return exists(f"nsp-{channel.name}")


def exists(name: str) -> bool:
    try:
        _winapi.WaitNamedPipe(_FOLDER + name, 1)
    except OSError as error:
        return error.winerror == _winapi.ERROR_SEM_TIMEOUT
    return True


async def connect(channel: Path, protocol: asyncio.Protocol) -> asyncio.Transport:
    pipe = await open_pipe(f"nsp-{channel.name}", owner_of(channel), win32con.WRITE_DAC)
    # Node cannot set a list, and the default one lets others open the pipe to read. All its instances share one.
    with suppress(pywintypes.error):
        list_only = win32security.DACL_SECURITY_INFORMATION
        win32security.SetKernelObjectSecurity(pipe.handle, list_only, only_us().SECURITY_DESCRIPTOR)
    return await transport_over(pipe, protocol)


async def open_pipe(name: str, server: int | None, more_access: int = 0) -> PipeHandle:
    """Raises `OSError` unless the process `server` has a pipe of that name."""
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE | more_access
    flags = _winapi.FILE_FLAG_OVERLAPPED | _IDENTIFY_ONLY
    async with asyncio.timeout(BUSY_TIMEOUT_S):
        while True:
            try:
                pipe = PipeHandle(_winapi.CreateFile(_FOLDER + name, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0))
                break
            except OSError as error:
                if error.winerror != _winapi.ERROR_PIPE_BUSY:
                    raise
            await asyncio.sleep(0.01)
    with suppress(pywintypes.error):
        if win32pipe.GetNamedPipeServerProcessId(pipe.handle) == server:
            return pipe
    pipe.close()
    raise ConnectionRefusedError(f"the pipe {name} does not belong to process {server}")


async def transport_over(pipe: PipeHandle, protocol: asyncio.Protocol) -> asyncio.Transport:
    loop: Any = asyncio.get_running_loop()
    connected = loop.create_future()
    transport: asyncio.Transport = loop._make_duplex_pipe_transport(pipe, protocol, waiter=connected)
    await connected
    return transport


def _new_instance(channel: Path, *, is_first: bool) -> PipeHandle:
    mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
    try:
        handle = win32pipe.CreateNamedPipe(
            f"{_FOLDER}nsp-{channel.name}",
            mode | (_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE if is_first else 0),
            _REJECT_REMOTE_CLIENTS,
            _winapi.PIPE_UNLIMITED_INSTANCES,
            BUFFER_BYTES,
            BUFFER_BYTES,
            0,
            only_us(),
        )
    except pywintypes.error as error:
        raise OSError(None, error.strerror, channel.name, error.winerror) from error
    return PipeHandle(handle.Detach())


@asynccontextmanager
async def serve(channel: Path, admit: Callable[[], asyncio.Protocol]) -> AsyncIterator[None]:
    loop: Any = asyncio.get_running_loop()
    waiting = _new_instance(channel, is_first=True)

    async def accept() -> None:
        nonlocal waiting
        while True:
            is_ours = False
            with suppress(OSError, pywintypes.error):
                await loop._proactor.accept_pipe(waiting)
                is_ours = is_our_pid(win32pipe.GetNamedPipeClientProcessId(waiting.handle))
            # The next instance comes first, so that the name is never free for another to take.
            taken, waiting = waiting, _new_instance(channel, is_first=False)
            if is_ours:
                await transport_over(taken, admit())
            else:
                taken.close()

    accepting = asyncio.create_task(accept())
    try:
        yield
    finally:
        accepting.cancel()
        await asyncio.wait([accepting])
        waiting.close()
