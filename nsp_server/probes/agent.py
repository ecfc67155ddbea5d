"""The host of every agent that is loaded into an app. `docs/agent-protocol.md` gives the messages."""

import asyncio
import itertools
import struct
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, Self

import msgspec
from msgspec import Raw, Struct, structs

from nsp_server import system
from nsp_server.model.actions import ActionSchema, Reversibility
from nsp_server.model.capture import Capture, WalkLimits
from nsp_server.model.errors import Code, NspError
from nsp_server.probes import protocol, wire
from nsp_server.probes.interface import (
    AttachOptions,
    Call,
    Changes,
    Exchange,
    Listener,
    NoAnswerError,
    Pending,
    Returned,
    Stale,
    Threw,
)
from nsp_server.probes.screen import Activity, Screen
from nsp_server.redaction.names import secrecy_of
from nsp_server.redaction.secrecy import Secrecy
from nsp_server.signatures.model import Signature

_LENGTH = struct.Struct(">I")
_GONE = "The app closed its connection, most likely by exiting. Start it again and attach."


class Channel(Protocol):
    """Carries whole messages to and from an agent."""

    def send(self, message: bytes) -> None: ...

    async def receive(self) -> bytes:
        """Raises `EOFError` or `OSError` when the agent is gone."""

    def close(self) -> None: ...


class SocketChannel:
    """Messages on a private channel, each after its length as four big-endian bytes."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    async def connect(cls, path: Path) -> Self:
        return cls(*await system.open_streams(path))

    def send(self, message: bytes) -> None:
        self._writer.write(_LENGTH.pack(len(message)) + message)

    async def receive(self) -> bytes:
        (length,) = _LENGTH.unpack(await self._reader.readexactly(_LENGTH.size))
        if length > wire.MAX_MESSAGE_BYTES:
            raise EOFError
        return await self._reader.readexactly(length)

    def close(self) -> None:
        self._writer.close()


class _Reply(Struct):
    id: int
    ok: Raw = Raw(b"null")
    refused: str | None = None
    code: Code = Code.INVALID_REQUEST


class _Opened(Struct):
    signature: int | None = None


class AgentConnection:
    """A `Connection` to an agent. Call `open` first."""

    screen: Screen | None = None
    activity: Activity | None = None
    tools = None
    changes: Changes | None = None

    def __init__(
        self, channel: Channel, listener: Listener, *, pid: int, tier: str, reserved: Mapping[str, ActionSchema]
    ) -> None:
        self.pid = pid
        self.tier = tier
        self.reserved_actions = reserved
        self.signature: Signature | None = None
        self._channel = channel
        self._listener = listener
        self._ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[_Reply | None]] = {}
        self._receiver = asyncio.create_task(self._receive())

    async def open(self, options: AttachOptions) -> Self:
        offered = [_describe(signature) for signature in options.signatures]
        try:
            await self._introduce(options)
            opened = wire.decode(await self._ask("open", limits=options.limits, signatures=offered), _Opened)
        except BaseException:
            await self.close()
            raise
        self.signature = dict[int | None, Signature](enumerate(options.signatures)).get(opened.signature)
        return self

    async def capture(self, *, full: bool) -> Capture:
        return self._captured(await self._ask("capture", full=full))

    async def read(self, key: str, limits: WalkLimits) -> Capture:
        return wire.decode_capture(await self._ask("read", key=key, limits=limits))

    async def methods(self, key: str) -> list[ActionSchema]:
        described = wire.decode(await self._ask("methods", key=key), protocol.Methods)
        return [_unless_secret(action) for action in described.actions]

    async def invoke(self, call: Call) -> Exchange:
        # The vendor's client gives its timeout among a reserved action's parameters.
        wanted = call.arguments.get("timeout_ms") if call.action in self.reserved_actions else None
        deadline = None
        if wanted is not None and wanted < call.timeout_ms:
            call, deadline = replace(call, timeout_ms=int(wanted)), asyncio.get_running_loop().time() + wanted / 1000

        async def ask(number: int, operation: str, **fields: Any) -> protocol.Invoked:
            try:
                async with asyncio.timeout_at(deadline):
                    reply = await self._exchange(number, operation, **fields)
            except TimeoutError:
                raise NoAnswerError(f"The app did not answer within {call.timeout_ms} ms.") from None
            if reply is None:
                raise NoAnswerError("The app exited before it answered.")
            return self._reshaped(call, protocol.invoked(_accepted(reply)))

        async def result() -> Returned | Threw:
            if self._receiver.done():
                raise NoAnswerError("The app exited before it answered.")
            return (await ask(next(self._ids), "result", call=number)).outcome()

        number = next(self._ids)
        invoked = await ask(number, "invoke", **protocol.invocation(call))
        try:
            before = self._captured(invoked.before)
            after = self._captured(invoked.after) if invoked.after else None
        except NspError as error:
            raise NoAnswerError(error.message) from error
        return Exchange(
            before, Stale() if invoked.stale else Pending(result) if invoked.pending else invoked.answer(), after
        )

    async def close(self) -> None:
        self._receiver.cancel()
        self._channel.close()
        await asyncio.wait([self._receiver])

    def _reshaped(self, call: Call, invoked: protocol.Invoked) -> protocol.Invoked:
        """For a reserved action whose result has a shape of its own."""
        return invoked

    def _captured(self, message: bytes | Raw) -> Capture:
        capture = wire.decode_capture(bytes(message))
        if capture.actions:
            capture.actions = [_unless_secret(action) for action in capture.actions]
        return capture

    async def _introduce(self, options: AttachOptions) -> None:
        """Tells the agent what only its own runtime needs, before the connection is opened."""

    async def _ask(self, operation: str, **fields: Any) -> bytes:
        reply = await self._exchange(next(self._ids), operation, **fields)
        if reply is None:
            raise NspError(Code.PROBE_DETACHED, _GONE)
        return _accepted(reply)

    def _tell(self, operation: str, **fields: Any) -> None:
        """Sends a request whose reply is of no interest."""
        if not self._receiver.done():
            self._channel.send(msgspec.json.encode({"id": next(self._ids), "op": operation, **fields}))

    async def _exchange(self, number: int, operation: str, **fields: Any) -> _Reply | None:
        """None when the agent went away after the request was sent."""
        if self._receiver.done():
            raise NspError(Code.PROBE_DETACHED, _GONE)
        answer = self._pending[number] = asyncio.Future[_Reply | None]()
        try:
            self._channel.send(msgspec.json.encode({"id": number, "op": operation, **fields}))
            return await answer
        finally:
            del self._pending[number]

    async def _receive(self) -> None:
        try:
            while True:
                reply = wire.decode(await self._channel.receive(), _Reply)
                if (answer := self._pending.get(reply.id)) and not answer.done():
                    answer.set_result(reply)
        except (EOFError, OSError):
            self._listener.lost(_GONE)
        except NspError as error:
            self._listener.lost(error.message)
        finally:
            for answer in self._pending.values():
                if not answer.done():
                    answer.set_result(None)


def _accepted(reply: _Reply) -> bytes:
    if reply.refused is not None:
        raise NspError(reply.code, reply.refused)
    return bytes(reply.ok)


def _unless_secret(action: ActionSchema) -> ActionSchema:
    """A setter can be undone because its old value is in the state, which a secret's is not."""
    is_secret = secrecy_of(action.name.rpartition(".")[2]) >= Secrecy.PIN
    if is_secret and action.reversibility == Reversibility.REVERSIBLE_WRITE:
        return structs.replace(action, reversibility=Reversibility.IRREVERSIBLE_WRITE)
    return action


def _describe(signature: Signature) -> dict[str, Any]:
    return {
        "has": signature.match.has,
        "discover": signature.discover,
        "bindings": signature.bindings,
        "actions": [
            {"name": name, "call": action.call, "parameters": [p.name for p in action.schema.parameters]}
            for name, action in signature.actions.items()
        ],
        "probe": signature.probe,
    }
