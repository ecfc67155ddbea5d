"""The screen of a desktop app, by way of its agent. `docs/agent-protocol.md` gives the messages."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from msgspec import Raw, Struct, field

from nsp_server.model.capture import Capture
from nsp_server.model.effects import ActivityReport, SeenError
from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import (
    Blocked,
    Click,
    Delivered,
    Delivery,
    Drag,
    Fill,
    Gesture,
    Hover,
    Input,
    NotTaken,
    Press,
    Scroll,
)
from nsp_server.model.screen import ScreenCapture
from nsp_server.model.values import Value
from nsp_server.probes import wire
from nsp_server.probes.agent import AgentConnection
from nsp_server.probes.interface import NoAnswerError

# A toolkit does not say when its screen changes, or when its work is over.
_CHANGE_PAUSE_S = 0.25
_ACTIVITY_PAUSE_S = 0.01


@dataclass(frozen=True)
class Agent:
    """Each takes an op and its fields."""

    # Gives the reply's `ok`. Raises `NspError`: the agent's refusal, or `probe_detached` once it is gone.
    ask: Callable[..., Awaitable[bytes]]
    # Does not wait for the reply. The agent takes requests up in order.
    tell: Callable[..., None]


class WindowedConnection(AgentConnection):
    """One that has a screen from when its app first shows a window. A subclass sets `_identity`."""

    _identity: str

    def _captured(self, message: bytes | Raw) -> Capture:
        capture = super()._captured(message)
        # Only an app with a window has a title, though that may be empty.
        if capture.title is not None and self.screen is None:
            self.screen = self.activity = AgentScreen(Agent(self._ask, self._tell), self._identity)
        capture.title = capture.title or None
        return capture


class _Delivery(Struct):
    blocked: Literal["changed", "disabled", "read_only", "moving", "covered", "hidden", "loading"] | None = None
    by: int = 0
    not_taken: str | None = None
    value: Value = None


class _Error(Struct):
    message: str
    is_from_handler: bool = False


class _Activity(Struct):
    errors: list[_Error] = field(default_factory=list)
    dialog: str | None = None
    is_settled: bool = True


class AgentScreen:
    """A `Screen` and an `Activity`. `identity` is the app's, which is the frame of all that happens in it."""

    inputs: frozenset[type[Input]] = frozenset({Click, Fill, Press, Hover, Scroll, Drag})

    def __init__(self, agent: Agent, identity: str) -> None:
        self._agent = agent
        self._identity = identity

    async def capture(self, *, full: bool) -> ScreenCapture:
        return wire.decode(await self._agent.ask("screen", full=full), ScreenCapture)

    async def changed(self) -> None:
        await asyncio.sleep(_CHANGE_PAUSE_S)

    async def select(self, css: str) -> list[int]:
        raise NspError(Code.INVALID_REQUEST, "`css` needs a web page. Name the target by `role`, `name` or `text`.")

    async def deliver(self, input: Input, may_see: Callable[[str], bool]) -> Delivery:
        try:
            delivery = wire.decode(await self._agent.ask("deliver", input=input), _Delivery)
        except NspError as error:
            if error.code == Code.PROBE_DETACHED:
                raise NoAnswerError("The app exited before it answered.") from error
            raise
        if delivery.blocked:
            return Blocked(delivery.blocked, delivery.by)
        return NotTaken(delivery.not_taken, delivery.value) if delivery.not_taken else Delivered()

    async def record(self) -> AsyncGenerator[Gesture | None, None]:
        try:
            gestures = await self._gestures()
            yield None
            while True:
                for gesture in gestures:
                    yield gesture
                gestures = await self._gestures()
        finally:
            self._agent.tell("stop_recording")

    async def observe(self, *, is_brief: bool = False) -> "_Observation":
        self._agent.tell("observe", on=True)
        return _Observation(self._agent, self._identity)

    async def _gestures(self) -> list[Gesture]:
        return wire.decode(await self._agent.ask("gestures"), list[Gesture])


class _Observation:
    def __init__(self, agent: Agent, identity: str) -> None:
        self._agent = agent
        self._identity = identity
        self._latest = self._taken = ActivityReport()

    def report(self) -> ActivityReport:
        self._taken = self._latest
        return self._latest

    async def changed(self) -> None:
        while self._latest == self._taken:
            await asyncio.sleep(_ACTIVITY_PAUSE_S)
            await self._look()

    async def answered(self) -> None:
        await self._look()

    async def settled(self) -> None:
        while not await self._look():
            await asyncio.sleep(_ACTIVITY_PAUSE_S)

    def close(self) -> None:
        self._agent.tell("observe", on=False)

    async def _look(self) -> bool:
        """Whether there is nothing more to wait for."""
        try:
            seen = wire.decode(await self._agent.ask("activity"), _Activity)
        except NspError as error:
            return error.code == Code.PROBE_DETACHED
        errors = [SeenError(error.message, self._identity, error.is_from_handler) for error in seen.errors]
        self._latest = ActivityReport(errors=errors, dialog=seen.dialog)
        return seen.is_settled or seen.dialog is not None
