"""A TCP relay between the clients and the daemon, whose connections can be cut or silenced."""

import asyncio
from contextlib import suppress


class Relay:
    def __init__(self, daemon):
        self._daemon = daemon
        self._transports = set()
        self._silenced = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        self.target = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()

    def cut(self):
        for transport in list(self._transports):
            transport.abort()

    def silence(self):
        """The open connections lose all that is sent, and neither end is told."""
        self._silenced |= self._transports

    async def _carry(self, from_client, to_client):
        with suppress(OSError, asyncio.CancelledError):
            # A dead daemon's port may be anybody's.
            if self._daemon.process.poll() is None:
                from_daemon, to_daemon = await asyncio.open_connection(*self._daemon.target.split(":"))
                await asyncio.gather(self._copy(from_client, to_daemon), self._copy(from_daemon, to_client))
        to_client.close()

    async def _copy(self, reader, writer):
        self._transports.add(writer.transport)
        with suppress(OSError, RuntimeError):
            while data := await reader.read(65_536):
                if writer.transport not in self._silenced:
                    writer.write(data)
                    await writer.drain()
        if writer.transport not in self._silenced:
            self._transports.discard(writer.transport)
            writer.close()
