"""One call in V8: a walk, the call and another walk, sent together so that they cost one trip."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec import Struct

from nsp_server.model.capture import Capture
from nsp_server.model.errors import Code, NspError
from nsp_server.probes import protocol, wire
from nsp_server.probes.interface import Call, Exchange, NoAnswerError, Pending, Returned, Stale, Threw
from nsp_server.probes.v8.devtools import ClosedError, DevToolsError, Json
from nsp_server.probes.v8.host import Host
from nsp_server.probes.v8.remote import RemoteAgent, ScriptError
from nsp_server.tasks import Tasks

# A read is stopped after this long, whatever its caller allows, as the app stands still meanwhile.
READ_TIMEOUT_MS = 500

_T = TypeVar("_T")
_STALE = '{"stale":true}'
_IS_READ = '{"is_read":true}'
_NO_AGENT = ("Cannot find context", "Could not find object")


class Sent(Struct):
    """A call whose walk has been answered. It may have run."""

    agent: RemoteAgent
    call: Call
    reply: str
    answer: asyncio.Task[Json]
    after: asyncio.Task[str]


class Calls:
    def __init__(self, host: Host, tasks: Tasks, finish: Callable[[RemoteAgent, Capture], Capture]) -> None:
        """`finish` completes each capture that the agent sends."""
        self._host = host
        self._tasks = tasks
        self._finish = finish

    async def send(self, agent: RemoteAgent, call: Call, *, full: bool, timeout_ms: int) -> Sent | None:
        """None if the agent has questions first. Any error but `NoAnswerError` promises that nothing ran."""
        fields = protocol.invocation(call, tags_big_integers=True)
        expires_at = agent.clock() + call.timeout_ms
        start = self._tasks.start
        walk = start(agent.ask("invoke", timeout_ms, full=full, expires_at=expires_at, **fields))
        answer = start(agent.call("exchange.run", wait=True, as_user=True))
        self._host.call_sent()
        after = start(agent.ask("after", timeout_ms))
        try:
            reply = await walk
        except ClosedError as error:
            if error.sent:
                raise NoAnswerError(error.reason) from None
            raise
        except (DevToolsError, ScriptError, NspError) as error:
            if not await _has_not_run(answer):
                raise NoAnswerError(f"The app gave no answer ({error}).") from None
            raise
        if not reply:
            await asyncio.wait([after])
        return Sent(agent, call, reply, answer, after) if reply else None

    async def receive(self, sent: Sent) -> tuple[Exchange, bool]:
        """Also says whether every walk that the agent made is in the exchange."""
        first = protocol.invoked(sent.reply)
        before = self._captured(sent.agent, bytes(first.before))
        if first.stale:
            return Exchange(before, Stale()), True
        pending = Exchange(before, Pending(partial(self._result, sent)))
        try:
            last = protocol.invoked(await self._answered(sent.after) or "{}")
        except NoAnswerError:
            # The call opened a dialog or left the page, or the last walk was stopped.
            return pending, False
        if last.pending:
            return pending, True
        after = self._captured(sent.agent, bytes(last.after)) if last.after else None
        invoked = await self._invoked(sent)
        if after and not invoked.stale and sent.answer.result().get("value") != _IS_READ:
            self._host.call_ended()
        return Exchange(before, Stale() if invoked.stale else invoked.answer(), after), True

    async def _result(self, sent: Sent) -> Returned | Threw:
        if self._host.is_page:
            # A dialog only holds it up.
            await asyncio.wait([sent.answer])
        if (invoked := await self._invoked(sent)).stale:
            raise NspError(Code.PRECONDITION_FAILED, "Nothing was run, because the app changed first. Try again.")
        return invoked.outcome()

    async def _invoked(self, sent: Sent) -> protocol.Invoked:
        reply = str((await self._answered(sent.answer)).get("value"))
        return await self._answered(self._tasks.start(_read(sent))) if reply == _IS_READ else protocol.invoked(reply)

    async def _answered(self, work: asyncio.Task[_T]) -> _T:
        try:
            if work.done():
                return work.result()
            self._host.check_unblocked()
            return await self._host.unless_blocked(work, may_write=True)
        except ClosedError as error:
            raise NoAnswerError(error.reason) from None
        except NspError as error:
            raise NoAnswerError(error.message) from None
        except (DevToolsError, ScriptError) as error:
            raise NoAnswerError(f"The app gave no answer ({error}).") from None

    def _captured(self, agent: RemoteAgent, message: bytes) -> Capture:
        try:
            return self._finish(agent, wire.decode_capture(message))
        except NspError as error:
            raise NoAnswerError(error.message) from None


async def _has_not_run(answer: asyncio.Task[Json]) -> bool:
    try:
        return (await answer).get("value") == _STALE
    except (DevToolsError, ClosedError, ScriptError) as error:
        return any(cause in str(error) for cause in _NO_AGENT)


async def _read(sent: Sent) -> protocol.Invoked:
    """Runs a function that is offered as a read, with side effects forbidden."""
    agent, name = sent.agent, sent.call.action
    timeout_ms = min(sent.call.timeout_ms, READ_TIMEOUT_MS)
    try:
        result = await agent.run_as_read("read", timeout_ms)
        cause = "was about to change something"
    except DevToolsError:
        result, cause = None, f"kept the app busy for {timeout_ms} ms"
    if result is None:
        agent.post("revokeRead")
        return protocol.Invoked(
            refused=f"`{name}` {cause}, so it was stopped. It is no longer offered as a read: list the actions "
            "again, and run it as a write if you mean to.",
            code=Code.ACTION_NOT_AVAILABLE,
        )
    reply = await agent.call("exchange.finishRead", result)
    agent.release("scratch")
    return protocol.invoked(str(reply.get("value")))
