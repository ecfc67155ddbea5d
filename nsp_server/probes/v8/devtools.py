"""A DevTools protocol client: one `Client` per connection, and one `Session` per tab or Node process."""

import asyncio
import itertools
import logging
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias

import msgspec
from msgspec import Raw, Struct

from nsp_server.probes import wire
from nsp_server.probes.v8 import transports

Json: TypeAlias = dict[str, Any]
Unsubscribe: TypeAlias = Callable[[], None]

_CLOSED = "The app closed its DevTools connection, most likely by exiting. Start it again."
# Node's agent sends the pieces of a heap snapshot bare, after this.
_SNAPSHOT_MARK = b"#"
_LEADING_ID = re.compile(rb'\{"id":(\d+)')
# An escaped backslash or a whole pair, which are kept, or half a pair.
_SURROGATES = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)

_log = logging.getLogger(__name__)


class DevToolsError(Exception):
    """The command was answered with an error."""


class ClosedError(Exception):
    """The session has ended. If the command was `sent` before that, it may have run."""

    def __init__(self, reason: str, *, sent: bool) -> None:
        super().__init__(reason)
        self.reason = reason
        self.sent = sent


class Message(Struct, omit_defaults=True, rename={"session": "sessionId"}):
    """A command, a reply or an event, with its body left unparsed."""

    id: int | None = None
    method: str | None = None
    params: Raw = Raw()
    result: Raw = Raw()
    error: Raw = Raw()
    session: str | None = None


_encode = msgspec.json.Encoder().encode
_decode_message = msgspec.json.Decoder(Message).decode
_decode_object = msgspec.json.Decoder(Json).decode


def _decode_body(body: Raw | bytes) -> Json:
    if len(body) > wire.MAX_PARTS and wire.has_too_many_parts(bytes(body)):
        raise ValueError("it has too many parts")
    return _decode_object(body)


def parse(text: bytes) -> Message:
    """Lone surrogates, which JavaScript's strings may hold and Python's cannot encode, become U+FFFD."""
    try:
        return _decode_message(text)
    except msgspec.DecodeError:
        return _decode_message(_SURROGATES.sub(lambda found: found[1] or rb"\ufffd", text))


class Session:
    """Commands and events of one target. Commands are sent, and events delivered, in order."""

    def __init__(self, client: "Client", session_id: str | None) -> None:
        self.id = session_id
        # Why the session ended; None while it is open.
        self.closed: str | None = None
        self._client = client
        self._pending: dict[int, asyncio.Future[Message | None]] = {}
        self._handlers: dict[str, list[Callable[[Json], None]]] = {}
        self._close_handlers: list[Callable[[str], None]] = []

    async def send(self, method: str, params: Mapping[str, Any] | None = None) -> Json:
        """The command's result. Raises `DevToolsError` or `ClosedError`; the caller keeps the deadline."""
        if self.closed is not None:
            raise ClosedError(self.closed, sent=False)
        number = self._client.write(self.id, method, params)
        answer = self._pending[number] = asyncio.get_running_loop().create_future()
        try:
            reply = await answer
        finally:
            del self._pending[number]
        if reply is None:
            raise ClosedError(self.closed or _CLOSED, sent=True)
        try:
            if reply.error:
                raise DevToolsError(_decode_body(reply.error).get("message", "unknown error"))
            return _decode_body(reply.result)
        except (ValueError, RecursionError) as error:
            raise DevToolsError(f"the reply to {method} is malformed ({error})") from error

    def post(self, method: str, params: Mapping[str, Any] | None = None) -> None:
        """Sends a command whose outcome does not matter. Never raises."""
        if self.closed is None:
            self._client.write(self.id, method, params)

    def on(self, event: str, handler: Callable[[Json], None]) -> Unsubscribe:
        handlers = self._handlers.setdefault(event, [])
        handlers.append(handler)
        return lambda: handlers.remove(handler)

    def on_close(self, handler: Callable[[str], None]) -> Unsubscribe:
        """The handler gets the reason, fit to show to the user."""
        self._close_handlers.append(handler)
        return lambda: self._close_handlers.remove(handler)

    def end(self, reason: str) -> None:
        """Rejects every pending and later command."""
        if self.closed is not None:
            return
        self.closed = reason
        for number in self._pending:
            self.settle(number, None)
        for handler in self._close_handlers.copy():
            handler(reason)

    def settle(self, number: int, reply: Message | None) -> None:
        if (answer := self._pending.get(number)) and not answer.done():
            answer.set_result(reply)

    def announce(self, event: str, params: Raw | Json) -> None:
        for handler in self._handlers.get(event, [])[:]:
            try:
                handler(params if isinstance(params, dict) else _decode_body(params or b"{}"))
            except Exception:
                # One tab's event must not take down the connection that all tabs share.
                _log.exception("a DevTools event was not handled", extra={"event": event})


class Client:
    """A connection. `root` talks to the browser itself, or to the Node process."""

    _transport: transports.Transport

    def __init__(self) -> None:
        self.root = Session(self, None)
        self._sessions: dict[str | None, Session] = {None: self.root}
        self._numbers = itertools.count(1)
        self._disconnected = asyncio.Event()
        self.root.on("Target.detachedFromTarget", self._detached)

    @classmethod
    async def connect(cls, address: str | Path) -> Self:
        """`address` is a `ws://` URL or a Unix socket. Raises `OSError`."""
        client = cls()
        if isinstance(address, Path):
            client._transport = await transports.open_stream(address, client)
        else:
            client._transport = await transports.open_websocket(address, client)
        return client

    @classmethod
    def over(cls, transport: transports.Transport) -> Self:
        """Whoever owns the transport passes on what it receives."""
        client = cls()
        client._transport = transport
        return client

    async def attach(self, target_id: str) -> Session:
        reply = await self.root.send("Target.attachToTarget", {"targetId": target_id, "flatten": True})
        return self.adopt(reply["sessionId"], self.root)

    def adopt(self, session_id: str, parent: Session) -> Session:
        """The session of a target that `parent` has attached to, such as a frame. It ends with its parent."""
        if known := self._sessions.get(session_id):
            return known
        session = self._sessions[session_id] = Session(self, session_id)
        session.on("Target.detachedFromTarget", self._detached)
        if parent.closed is not None:
            session.end(parent.closed)
        elif parent is not self.root:
            session.on_close(lambda _: stop_minding())
            stop_minding = parent.on_close(lambda _: self._detached({"sessionId": session_id}))
        return session

    def detach(self, session: Session) -> None:
        """Commands that were already sent still arrive."""
        if self._sessions.pop(session.id, None):
            self.root.post("Target.detachFromTarget", {"sessionId": session.id})
            session.end("The app was detached.")

    async def close(self) -> None:
        self._end("NSP closed its DevTools connection.")
        self._transport.close()
        await self._disconnected.wait()

    def write(self, session_id: str | None, method: str, params: Mapping[str, Any] | None) -> int:
        number = next(self._numbers)
        self._transport.send(_encode(Message(number, method, Raw(_encode(params or {})), session=session_id)))
        return number

    # The transport's receiver.

    def received(self, message: bytes) -> None:
        if message.startswith(_SNAPSHOT_MARK):
            self.root.announce("HeapProfiler.addHeapSnapshotChunk", {"chunk": message[1:].decode(errors="replace")})
            return
        try:
            parsed = parse(message)
        except (ValueError, RecursionError):
            self._fail(message, "the reply is malformed")
            return
        if (session := self._sessions.get(parsed.session)) is None:
            return
        if parsed.id is not None:
            session.settle(parsed.id, parsed)
        elif parsed.method:
            session.announce(parsed.method, parsed.params)

    def dropped(self, head: bytes) -> None:
        self._fail(head, "the reply is too large")

    def disconnected(self) -> None:
        self._end(_CLOSED)
        self._disconnected.set()

    def _fail(self, head: bytes, problem: str) -> None:
        if found := _LEADING_ID.match(head):
            for session in self._sessions.values():
                session.settle(int(found[1]), Message(error=Raw(_encode({"message": problem}))))

    def _detached(self, event: Json) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.end("The tab was closed. Open it again.")

    def _end(self, reason: str) -> None:
        for session in list(self._sessions.values()):
            session.end(reason)
