"""Runs a browser on a debugging pipe, and shares the pipe among daemons on a channel that only the user can open.

`nsp launch` turns into `python -m` this module, with the browser's command line. Each daemon gets a browser
session of its own, so the browser keeps their ids, events and tabs apart, and undoes what a dead one left.
"""

import asyncio
import itertools
import os
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

import msgspec
from msgspec import Raw

from nsp_server import system
from nsp_server.probes.v8 import endpoints
from nsp_server.probes.v8.devtools import Json, Message, parse
from nsp_server.probes.v8.transports import Stream
from nsp_server.probes.wire import MAX_MESSAGE_BYTES

EXIT_GRACE_S = 8.0

# The browser puts the session last, so a message is routed without being parsed.
_SESSION = re.compile(rb',"sessionId":"(\w+)"\}$')
_TAIL_BYTES = 80
_ATTACHED = b'{"method":"Target.attachedToTarget"'
_DETACHED = b'{"method":"Target.detachedFromTarget"'


class Pipe:
    """The browser's end."""

    def __init__(self) -> None:
        self.stream = Stream(self)
        self.owners: dict[str, Peer] = {}
        # Negative, so that no daemon's id is ever taken for one of ours.
        self._numbers = itertools.count(-1, -1)
        self._callbacks: dict[int | None, Callable[[Json], None]] = {}

    def ask(self, method: str, params: Json, then: Callable[[Json], None] = lambda _: None) -> None:
        number = next(self._numbers)
        self._callbacks[number] = then
        self.stream.send(msgspec.json.encode({"id": number, "method": method, "params": params}))

    def received(self, message: bytes) -> None:
        found = _SESSION.search(message, max(0, len(message) - _TAIL_BYTES))
        if found is None:
            reply = parse(message)
            if then := self._callbacks.pop(reply.id, None):
                then(msgspec.json.decode(reply.result or b"{}"))
        elif peer := self.owners.get(session := found[1].decode()):
            if message.startswith((_ATTACHED, _DETACHED)):
                child = msgspec.json.decode(parse(message).params)["sessionId"]
                if message.startswith(_ATTACHED):
                    self.owners[child] = peer
                else:
                    self.owners.pop(child, None)
            peer.deliver(message[: found.start()] + b"}" if session == peer.session else message)

    def dropped(self, head: bytes) -> None:
        """Its session is unknown, so the daemon that waits for it runs into its own deadline."""

    def disconnected(self) -> None:
        for peer in set(self.owners.values()):
            peer.stream.close()


class Peer:
    """One daemon. It speaks as if it held the pipe itself."""

    def __init__(self, pipe: Pipe) -> None:
        self.stream = Stream(self)
        self.session: str | None = None
        self._pipe = pipe
        self._early: list[bytes] = []
        self._gone = False
        pipe.ask("Target.attachToBrowserTarget", {}, self._admitted)

    def deliver(self, message: bytes) -> None:
        if self.stream.transport.get_write_buffer_size() > MAX_MESSAGE_BYTES:
            self.stream.close()
        self.stream.send(message)

    def received(self, message: bytes) -> None:
        if self.session is None:
            self._early.append(message)
            return
        try:
            command = parse(message)
        except (ValueError, RecursionError):
            self.stream.close()
            return
        command.session = command.session or self.session
        if self._pipe.owners.get(command.session) is self:
            self._pipe.stream.send(msgspec.json.encode(command))
        else:
            error = Raw(b'{"code":-32001,"message":"Session with given id not found."}')
            self.deliver(msgspec.json.encode(Message(command.id, error=error, session=command.session)))

    def dropped(self, head: bytes) -> None:
        self.stream.close()

    def disconnected(self) -> None:
        self._gone = True
        self._pipe.owners = {session: peer for session, peer in self._pipe.owners.items() if peer is not self}
        if self.session:
            self._pipe.ask("Target.detachFromTarget", {"sessionId": self.session})

    def _admitted(self, reply: Json) -> None:
        self.session = reply.get("sessionId")
        if self._gone:
            self.disconnected()
        elif self.session is None:
            self.stream.close()
        else:
            self._pipe.owners[self.session] = self
            while self._early:
                self.received(self._early.pop(0))


async def relay(command: Sequence[str], log: IO[bytes] | None) -> int:
    """Returns the browser's exit code, or 0 if the relay was told to stop."""
    pipe = Pipe()
    stopped = asyncio.Event()
    system.on_stop(stopped.set, with_terminal=True)
    browser = await system.spawn_on_pipe(command, pipe.stream, log)
    async with system.serve(endpoints.socket_path("relay", os.getpid()), lambda: Peer(pipe).stream):
        exited = asyncio.ensure_future(asyncio.to_thread(browser.wait))
        await asyncio.wait([exited, asyncio.create_task(stopped.wait())], return_when=asyncio.FIRST_COMPLETED)
        if not exited.done():
            # On SIGTERM a browser exits at once, without the cookies that it has yet to write.
            pipe.ask("Browser.close", {})
            await asyncio.wait([exited], timeout=EXIT_GRACE_S)
        for end in browser.endings:
            if not exited.done():
                with suppress(ProcessLookupError):
                    end()
                await asyncio.wait([exited], timeout=EXIT_GRACE_S)
        code = await exited
        return 0 if stopped.is_set() else code


def main(arguments: Sequence[str]) -> int:
    # A browser's output is noise, unless it fails.
    shows_output = arguments[0] == "--show-output"
    command = arguments[shows_output:]
    with tempfile.TemporaryFile() as log:
        try:
            code = system.run(lambda: relay(command, None if shows_output else log))
        except OSError as error:
            sys.exit(f"`{command[0]}` cannot be run: {error.strerror}. Set NSP_BROWSER to the browser's path.")
        if code and not shows_output:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 2000))
            print(f"The browser failed with status {code}:\n{log.read().decode(errors='replace')}", file=sys.stderr)
        return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
