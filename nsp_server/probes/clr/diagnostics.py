"""The three commands that attaching sends to a runtime's diagnostics socket."""

import asyncio
import socket
import struct
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

if sys.platform == "win32":
    from nsp_server.system.windows import pipes

# The profiler answers to any class id.
PROFILER_ID = uuid.UUID("6e73702d-636c-4272-a964-67652d763100")

_MAGIC = b"DOTNET_IPC_V1\0"
_HEADER = struct.Struct("<14sHBBxx")
_WORD = struct.Struct("<I")
_CREDENTIALS = struct.Struct("=iII")
_ATTACH_PROFILER = (3, 1)
_PROCESS_INFO_2 = (4, 4)
_APPLY_STARTUP_HOOK = (4, 7)
_FAILED = 0xFF
# Before the strings of ProcessInfo2: the pid and the runtime's cookie.
_INFO_PREAMBLE = 24


class CommandError(Exception):
    def __init__(self, result: int) -> None:
        super().__init__(f"0x{result:08X}")
        self.result = result


@dataclass(frozen=True)
class RuntimeInfo:
    # Empty until the runtime has finished starting.
    entry_assembly: str
    version: str


def connect(path: Path, pid: int) -> socket.socket | None:
    """A connection to `path`, if it is this very process that listens there. Never blocks."""
    connection = socket.socket(socket.AF_UNIX)
    connection.setblocking(False)
    try:
        connection.connect(str(path))
        peer, _, _ = _CREDENTIALS.unpack(
            connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        )
    except OSError:
        peer = None
    if peer == pid:
        return connection
    connection.close()
    return None


def _string(text: str) -> bytes:
    encoded = f"{text}\0".encode("utf-16-le")
    return _WORD.pack(len(encoded) // 2) + encoded


class _ReplyProtocol(asyncio.StreamReaderProtocol):
    def connection_lost(self, exc: Exception | None) -> None:
        """The runtime disconnects a pipe after its reply. As an error, that would drop what has not been read."""
        super().connection_lost(None)


class Diagnostics:
    """Commands raise `CommandError` when the runtime says no, and `OSError` or `EOFError` when it is gone."""

    def __init__(self, path: Path, pid: int) -> None:
        self._path = path
        self._pid = pid

    async def describe(self) -> RuntimeInfo:
        rest, strings = (await self._send(_PROCESS_INFO_2))[_INFO_PREAMBLE:], []
        for _ in range(5):
            end = _WORD.size + 2 * int.from_bytes(rest[: _WORD.size], "little")
            strings.append(rest[_WORD.size : end].decode("utf-16-le", "replace").rstrip("\0"))
            rest = rest[end:]
        return RuntimeInfo(*strings[3:])

    async def attach_profiler(self, library: Path) -> None:
        timeout_ms, no_data = _WORD.pack(5000), _WORD.pack(0)
        await self._send(_ATTACH_PROFILER, timeout_ms + PROFILER_ID.bytes_le + _string(str(library)) + no_data)

    async def apply_startup_hook(self, assembly: Path) -> None:
        await self._send(_APPLY_STARTUP_HOOK, _string(str(assembly)))

    async def _open(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if sys.platform == "win32":
            protocol = _ReplyProtocol(reader := asyncio.StreamReader())
            # Between two commands there is a moment when the runtime has no pipe open.
            while not pipes.exists(self._path.name):
                await asyncio.sleep(0.01)
            transport = await pipes.transport_over(await pipes.open_pipe(self._path.name, self._pid), protocol)
            return reader, asyncio.StreamWriter(transport, protocol, reader, asyncio.get_running_loop())
        if (connection := connect(self._path, self._pid)) is None:
            raise ConnectionRefusedError(self._path)
        return await asyncio.open_unix_connection(sock=connection)

    async def _send(self, command: tuple[int, int], payload: bytes = b"") -> bytes:
        reader, writer = await self._open()
        try:
            writer.write(_HEADER.pack(_MAGIC, _HEADER.size + len(payload), *command) + payload)
            _, size, _, verdict = _HEADER.unpack(await reader.readexactly(_HEADER.size))
            answer = await reader.readexactly(max(0, size - _HEADER.size))
        finally:
            writer.close()
        if verdict == _FAILED:
            raise CommandError(int.from_bytes(answer[: _WORD.size], "little"))
        return answer
