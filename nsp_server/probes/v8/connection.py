"""A `Connection` to a tab or a Node process, through an agent that runs inside it."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import Self, TypeVar

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture, WalkLimits
from nsp_server.model.effects import NO_SERVER
from nsp_server.model.errors import Code, NspError
from nsp_server.model.values import Value
from nsp_server.probes import protocol, wire
from nsp_server.probes.interface import AttachOptions, Call, Changes, Exchange
from nsp_server.probes.screen import Activity, Screen
from nsp_server.probes.v8.browser.identity import identity_of
from nsp_server.probes.v8.browser.load_errors import can_go_back, loads_now, why_not_loaded
from nsp_server.probes.v8.bundle import literal
from nsp_server.probes.v8.calls import Calls, Sent
from nsp_server.probes.v8.devtools import ClosedError, DevToolsError, Json
from nsp_server.probes.v8.heap.fallback import HeapSearch
from nsp_server.probes.v8.host import Host
from nsp_server.probes.v8.ranking.planner import Planner, Planning
from nsp_server.probes.v8.remote import RemoteAgent, ScriptError
from nsp_server.signatures.model import Signature
from nsp_server.tasks import Tasks

# Past the walk's own time limit, the agent can only be stuck in the app's code, and is stopped.
GRACE_MS = 1500
# Until an app has proved to be merely slow, the agent is stopped this soon after that limit.
FIRST_GRACE_MS = 200
# A reload costs one try, and so does each proxy that hangs.
TRIES = 6
# News of a dialog that a call opens may overtake the reply to the walk before that call.
WALK_REPLY_S = 2.0
MAX_ROUNDS = 300
# After this long, discovery is reported as slow work, which lengthens the engine's deadline.
SLOW_S = 1.0

_T = TypeVar("_T")
_ELSEWHERE = "The tab went to another site, which is another app. Attach to that one by its own id."


class _UnreadableError(NspError):
    pass


class V8Connection:
    def __init__(self, host: Host, options: AttachOptions, planning: Planning | None = None) -> None:
        self.signature: Signature | None = None
        self.reserved_actions: Mapping[str, ActionSchema] = {}
        self._host = host
        self._session = host.session
        self._options = options
        self._is_tab = host.is_page
        self._planning = planning or Planning()
        self._heap = HeapSearch(host, options.listener, with_packages=self._planning.with_packages)
        self._planner: Planner | None = None
        self._agent: RemoteAgent | None = None
        # The same in each document, since V8 keeps the compiled code of a script that it has seen word for word.
        self._handle = f"__nsp_{secrets.token_hex(8)}"
        self._identity: str | None = None
        self._lost: str | None = None
        self._is_slow_app = False
        self._turn = asyncio.Lock()
        self._tasks = Tasks()
        self._calls = Calls(host, self._tasks, self._finish)
        # The agent may have made a walk whose difference never arrived.
        self._missed_a_walk = False
        self._listening: asyncio.Task[None] | None = None
        self._unsubscribe = [self._session.on_close(self._lose), self._session.on("Page.frameNavigated", self._moved)]

    @property
    def tier(self) -> str:
        return "heap_snapshot" if self._heap.is_used else "aso_fast_path"

    @property
    def screen(self) -> Screen | None:
        return self._host.screen

    @property
    def activity(self) -> Activity | None:
        return self._host.activity

    @property
    def changes(self) -> Changes:
        return self

    @property
    def pid(self) -> int:
        return self._host.pid

    async def open(self) -> Self:
        try:
            # A tab's screen works even if its model cannot be read, and each capture says why not.
            with suppress(_UnreadableError) if self._is_tab else nullcontext():
                await self._with_agent(lambda _: asyncio.sleep(0))
        except BaseException:
            await self.close()
            raise
        return self

    async def capture(self, *, full: bool) -> Capture:
        async def capture(agent: RemoteAgent) -> Capture:
            answer = await self._walk(agent, "capture", full=full)
            while not self._planning.root and await self._heap.search(agent, self._signature_of(agent)):
                answer = await self._walk(agent, "capture", full=True)
            return self._finish(agent, wire.decode_capture(answer))

        return await self._with_agent(capture)

    async def recheck(self, keys: Sequence[str], *, are_prefixes: bool) -> dict[str, Value] | Capture:
        async def recheck(agent: RemoteAgent) -> dict[str, Value] | Capture:
            answer = await self._walk(agent, "recheck", full=False, keys=keys, are_prefixes=are_prefixes)
            capture = wire.decode_capture(answer)
            return capture.values if answer.startswith('{"rechecked"') else self._finish(agent, capture)

        return await self._with_agent(recheck)

    def listen(self) -> None:
        async def wait(agent: RemoteAgent) -> None:
            with suppress(DevToolsError, ClosedError, ScriptError):
                await agent.call("nextChange", wait=True)
                self._options.listener.changed()

        if self._agent and (self._listening is None or self._listening.done()):
            self._listening = self._tasks.start(wait(self._agent))

    async def read(self, key: str, limits: WalkLimits) -> Capture:
        async def read(agent: RemoteAgent) -> Capture:
            limit_ms = 2 * limits.time_ms + GRACE_MS
            return wire.decode_capture(
                await self._in_rounds(agent, lambda _: agent.ask("read", limit_ms, key=key, limits=limits))
            )

        return await self._with_agent(read)

    async def methods(self, key: str) -> list[ActionSchema]:
        async def methods(agent: RemoteAgent) -> list[ActionSchema]:
            answer = await self._in_rounds(agent, lambda ms: agent.ask("methods", ms, key=key))
            return wire.decode(answer, protocol.Methods).actions

        return await self._with_agent(methods)

    async def invoke(self, call: Call) -> Exchange:
        async def send(agent: RemoteAgent) -> Sent:
            full, self._missed_a_walk = self._missed_a_walk, True
            return await self._in_rounds(agent, lambda ms: self._calls.send(agent, call, full=full, timeout_ms=ms))

        exchange, is_whole = await self._calls.receive(await self._with_agent(send, may_write=True))
        self._missed_a_walk = not is_whole
        return exchange

    async def close(self) -> None:
        while self._unsubscribe:
            self._unsubscribe.pop()()
        self._tasks.cancel()
        self._drop_agent()
        await self._host.release()

    async def _walk(self, agent: RemoteAgent, operation: str, *, full: bool, **fields: Value) -> str:
        full, self._missed_a_walk = full or self._missed_a_walk, True
        # New top-level names are rare, so the walk does not wait to hear of them.
        has_new_names = self._tasks.start(agent.find_lexicals())
        answer = await self._in_rounds(agent, lambda ms: agent.ask(operation, ms, full=full, **fields))
        if await has_new_names:
            answer = await self._in_rounds(agent, lambda ms: agent.ask("capture", ms, full=True))
        self._missed_a_walk = False
        return answer

    def _finish(self, agent: RemoteAgent, capture: Capture) -> Capture:
        capture.walk_ms += agent.refresh_ms
        if self._is_tab and identity_of(capture.url or "") != self._identity:
            self._lose(_ELSEWHERE)
            self._check_usable()
        self.signature = self._signature_of(agent)
        capture.late_roots = agent.planner.late_roots()
        capture.reasons = agent.planner.take_reasons(capture.full)
        return capture

    def _signature_of(self, agent: RemoteAgent) -> Signature | None:
        return dict[int | None, Signature](enumerate(self._options.signatures)).get(agent.status.signature)

    async def _in_rounds(self, agent: RemoteAgent, ask: Callable[[int], Awaitable[_T | None]]) -> _T:
        """Asks, with a timeout in milliseconds, until the agent has no more questions for the inspector."""
        began, is_slow = time.monotonic(), False
        limit_ms = self._options.limits.time_ms
        timeout_ms = 2 * limit_ms + GRACE_MS if self._is_slow_app else limit_ms + FIRST_GRACE_MS
        await agent.refresh()
        try:
            for _ in range(MAX_ROUNDS):
                if answer := await ask(timeout_ms):
                    return answer
                if not is_slow and (is_slow := time.monotonic() - began > SLOW_S or bool(agent.status.queries)):
                    self._options.listener.progress("Searching the app for its model")
                await agent.serve()
        finally:
            if is_slow:
                self._options.listener.progress("")
        raise NspError(Code.EXECUTION_TIMEOUT, "The search for the app's model did not end. Try again.")

    async def _with_agent(self, work: Callable[[RemoteAgent], Awaitable[_T]], *, may_write: bool = False) -> _T:
        """Runs the work again after an error that shows it changed nothing, on a new agent if the page has reloaded."""
        async with self._turn:
            for attempt in range(TRIES):
                self._check_usable()
                try:
                    grace_s = WALK_REPLY_S if may_write else 0
                    return await self._host.unless_blocked(self._attempt(work), may_write=may_write, grace_s=grace_s)
                except ClosedError as error:
                    raise NspError(Code.PROBE_DETACHED, error.reason) from None
                except (DevToolsError, ScriptError) as error:
                    problem = str(error)
                    if "terminated" not in problem:
                        self._drop_agent()
                        await asyncio.sleep(0.02 * attempt)
        raise _UnreadableError(
            Code.EXECUTION_TIMEOUT,
            f"The app could not be read ({problem}). If it is loading, try again. If it has broken JavaScript's "
            "built-in functions, NSP cannot read it.",
        )

    async def _attempt(self, work: Callable[[RemoteAgent], Awaitable[_T]]) -> _T:
        if self._agent is None:
            settings = {
                "isPage": self._is_tab,
                "isNode": self._host.is_node,
                "followsPlainPage": self._planner is not None and not self._planner.needs_search,
                "root": self._planning.root,
                "limits": self._options.limits,
                "signatures": list(self._options.signatures),
                "reservedRoots": sorted(keys.RESERVED_ROOTS),
            }
            self._agent = await RemoteAgent(self._session, Planner(self._planning), self._handle).install(
                settings, await self._guard()
            )
            self._planner = self._agent.planner
        agent = self._agent
        try:
            return await work(agent)
        except (DevToolsError, ScriptError) as error:
            if "terminated" in str(error) and not await agent.was_stuck():
                self._is_slow_app = True
            raise

    async def _guard(self) -> str:
        """An expression that holds only on the page that has just been seen to be this app's. No page can forge it."""
        if not self._is_tab:
            return "true"
        frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]
        if frame["url"] in ("", ":", "about:blank") and self._identity is None:
            raise DevToolsError("the page has not begun to load")
        self._moved({"frame": frame})
        self._check_usable()
        if "unreachableUrl" in frame:
            reason = await why_not_loaded(self._session)
            # A tab that is in use can still be sent back, or somewhere else.
            if self._planner or await can_go_back(self._session):
                raise _UnreadableError(Code.EXECUTION_TIMEOUT, reason)
            if NO_SERVER.search(reason) and await loads_now(self._session, frame["unreachableUrl"]):
                raise DevToolsError("the page is loading")
            raise NspError(Code.PROBE_DETACHED, reason)
        if frame["url"].startswith("http"):
            return f"location.origin === {literal(self._identity)}"
        return f"(location.href + '#').startsWith({literal(frame['url'] + '#')})"

    def _moved(self, event: Json) -> None:
        frame = event["frame"]
        if "parentId" in frame:
            return
        identity = identity_of(frame.get("unreachableUrl") or frame["url"])
        self._identity = self._identity or identity or None
        self._drop_agent()
        if identity != self._identity:
            self._lose(_ELSEWHERE)
        elif "type" in event:
            self._options.listener.changed()

    def _drop_agent(self) -> None:
        if self._agent:
            self._agent.close()
        if self._listening:
            self._listening.cancel()
        self._agent = self._listening = None

    def _lose(self, reason: str) -> None:
        if self._lost is None:
            self._lost = reason
            self._options.listener.lost(reason)

    def _check_usable(self) -> None:
        if self._lost is not None:
            raise NspError(Code.PROBE_DETACHED, self._lost)
        self._host.check_unblocked()
