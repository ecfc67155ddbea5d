"""Messages through a memory-mapped file, with a Unix socket to announce them.

The file has no name, so only the two processes can reach it and none of it goes to disk. It holds a lane for each
direction, the daemon's first: a count of the bytes that the reader has taken, and then a ring. A writer copies a
chunk into the ring and sends its length on the socket, with the top bit set if the message goes on.
"""

import asyncio
import mmap
import socket
import struct
from collections import deque
from typing import Self

from nsp_server.probes import wire
from nsp_server.system.linux import handles

RING = 1 << 20
_HEADER = 64
_LANE = _HEADER + RING
_MORE = 1 << 31
_WORD = struct.Struct("=I")
_RETRY_S = 0.002


class MappedChannel:
    def __init__(self, memory: mmap.mmap, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._memory = memory
        self._reader = reader
        self._writer = writer
        self._sent = self._received = 0
        self._unsent: deque[memoryview] = deque()

    @classmethod
    async def over(cls, connected: socket.socket) -> Self:
        """Takes over a socket that is connected to a bridge, and hands the bridge a new file."""
        try:
            with handles.shared_memory("nsp-clr", 2 * _LANE) as file:
                socket.send_fds(connected, [b"\0"], [file])
                return cls(mmap.mmap(file, 2 * _LANE), *await asyncio.open_unix_connection(sock=connected))
        except BaseException:
            connected.close()
            raise

    def send(self, message: bytes) -> None:
        self._unsent.append(memoryview(message))
        if len(self._unsent) == 1:
            self._flush()

    def _flush(self) -> None:
        while self._unsent and not self._writer.is_closing():
            rest = self._unsent[0]
            (taken,) = _WORD.unpack_from(self._memory)
            start = self._sent % RING
            length = min(len(rest), RING - start, RING - (self._sent - taken) % 2**32)
            if length <= 0:
                asyncio.get_running_loop().call_later(_RETRY_S, self._flush)
                return
            self._memory[_HEADER + start : _HEADER + start + length] = rest[:length]
            self._sent += length
            self._writer.write(_WORD.pack(length | (_MORE if length < len(rest) else 0)))
            if length < len(rest):
                self._unsent[0] = rest[length:]
            else:
                self._unsent.popleft()

    async def receive(self) -> bytes:
        chunks, size, word = [], 0, _MORE
        while word & _MORE:
            (word,) = _WORD.unpack(await self._reader.readexactly(_WORD.size))
            start, length = _LANE + _HEADER + self._received % RING, word & ~_MORE
            size += length
            if start + length > 2 * _LANE or size > wire.MAX_MESSAGE_BYTES or self._memory.closed:
                raise EOFError
            chunks.append(self._memory[start : start + length])
            self._received += length
            _WORD.pack_into(self._memory, _LANE, self._received % 2**32)
        return b"".join(chunks)

    def close(self) -> None:
        self._writer.close()
        self._memory.close()
