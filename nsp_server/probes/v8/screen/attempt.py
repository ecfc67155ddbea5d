"""One try at delivering an input: the steps that all kinds of input share."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import Aim, Blocked, NotTaken
from nsp_server.probes.v8.activity.activity import TabActivity
from nsp_server.probes.v8.browser.frames import GONE, Frames
from nsp_server.probes.v8.devtools import Json
from nsp_server.probes.v8.screen import keyboard
from nsp_server.probes.v8.screen.reader import Reader, View

Point: TypeAlias = tuple[float, float]
Command: TypeAlias = tuple[str, Json]

# A frame that hangs takes no input either, and gets its fence first when it goes on.
_FENCE_S = 0.5
_BUTTONS = {"none": 0, "left": 1, "right": 2, "middle": 4}


class BlockedError(Exception):
    def __init__(self, blocked: Blocked) -> None:
        self.blocked = blocked


class Step(Struct):
    """The helper's answer. Each method fills in what it has to say."""

    point: Point | None = None
    blocked: Literal["changed", "disabled", "read_only", "moving", "covered", "hidden", "loading"] | None = None
    by: int = 0
    refused: str | None = None
    kind: str = ""
    text: str = ""
    keys: tuple[str, ...] = ()
    screenful: float = 0
    is_done: bool = False
    is_open: bool = False
    is_multiple: bool = False


class Attempt:
    def __init__(self, frames: Frames, reader: Reader, activity: TabActivity) -> None:
        self.frames = frames
        self.are_scripts_loading = activity.requests.are_scripts_loading
        # A control may have had a press or a key.
        self.is_sent = False
        # What a guard has told of the press, which saves asking it.
        self.verdicts: dict[int, str] = {}
        self.refusal: NotTaken | None = None
        self._reader = reader
        self._activity = activity

    def view(self, aim: Aim | None) -> View:
        if (view := self._reader.view_of(aim.node) if aim else self._reader.top) is None:
            raise BlockedError(Blocked("changed"))
        self._activity.requests.operated_frame = view.document.frame
        return view

    async def step(self, view: View, method: str, *arguments: Any, may_scroll: bool = True) -> Step:
        """Calls the helper. A point comes back as a point of the tab, and is checked in each frame on the way."""
        step = await view.document.call(Step, method, *arguments)
        if step.refused:
            raise NspError(Code.INVALID_REQUEST, step.refused)
        if step.point and view.parent:
            parent, owner = view.parent
            step.point = (
                await self.step(parent, "throughFrame", owner, step.point, may_scroll, may_scroll=may_scroll)
            ).point
        if step.blocked:
            if step.point:
                self.frames.session.post(*mouse("mouseMoved", step.point))
            raise BlockedError(Blocked(step.blocked, step.by))
        return step

    async def aim(
        self,
        aim: Aim,
        *,
        at: Point | None = None,
        presses: bool = False,
        may_leave: bool = False,
        may_scroll: bool = True,
    ) -> Point:
        options = {
            "at": at,
            "presses": presses,
            "mayLeave": may_leave,
            "mayScroll": may_scroll,
            "areScriptsLoading": self.are_scripts_loading,
        }
        point = (await self.step(self.view(aim), "aim", aim, options, may_scroll=may_scroll)).point
        assert point
        return point

    async def send(self, commands: Iterable[Command]) -> None:
        """All at once: the browser keeps their order, and the page has the least time to change in between."""
        self.is_sent = True
        *first, last = commands
        for command in first:
            self.frames.session.post(*command)
        await self.frames.session.send(*last)

    @asynccontextmanager
    async def fenced(self, view: View, kind: str) -> AsyncIterator[None]:
        """Keeps the input from every other frame, and takes all the guards down afterwards."""
        views = self._reader.shown()
        try:
            if fences := [
                asyncio.wait_for(each.document.call(object, "fence", kind), _FENCE_S)
                for each in views
                if each is not view
            ]:
                await asyncio.gather(*fences, return_exceptions=True)
            yield
        finally:
            for each in views:
                each.document.post("disarm")

    async def press(self, view: View, commands: Iterable[Command]) -> str:
        """Sends input that the view's guard is ready for. Returns its verdict, or raises if it stopped everything."""
        was_sent, self.verdicts = self.is_sent, {}
        async with self.fenced(view, "press"):
            await self.send(commands)
            verdict = await self.verdict(view)
        if verdict == "changed":
            self.is_sent = was_sent
            raise BlockedError(Blocked("changed"))
        return verdict

    async def verdict(self, view: View) -> str:
        """A document that has gone was left because of the input."""
        if view.document.base not in self.verdicts:
            with suppress(*GONE):
                if verdict := await view.document.call(str, "disarm"):
                    return verdict
        return self.verdicts.get(view.document.base) or next(iter(self.verdicts.values()), "")

    async def next_frame(self, view: View) -> None:
        with suppress(*GONE, TimeoutError):
            await asyncio.wait_for(view.document.call(object, "nextFrame"), 1)


def mouse(kind: str, point: Point, button: str = "none", **more: Any) -> Command:
    held = 0 if kind == "mouseReleased" else _BUTTONS[button]
    event = {"type": kind, "x": point[0], "y": point[1], "button": button, "buttons": held, "force": 0.5 if held else 0}
    return "Input.dispatchMouseEvent", event | more


def clicks(point: Point, button: str = "left", count: int = 1, modifiers: int = 0) -> list[Command]:
    commands = [mouse("mouseMoved", point, modifiers=modifiers)]
    for number in range(1, count + 1):
        commands += (
            mouse(kind, point, button, clickCount=number, modifiers=modifiers)
            for kind in ("mousePressed", "mouseReleased")
        )
    return commands


def strokes(*keys: str) -> list[Command]:
    return [("Input.dispatchKeyEvent", event) for each in keys for event in keyboard.events(each)]
