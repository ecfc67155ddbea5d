"""Input from the mouse."""

import math
from contextlib import suppress

from nsp_server.model.input import Aim, Click, Delivered, Delivery, Drag, Hover, NotTaken, Scroll
from nsp_server.probes.v8.devtools import Json
from nsp_server.probes.v8.screen import keyboard
from nsp_server.probes.v8.screen.attempt import Attempt, BlockedError, Point, clicks, mouse, strokes

# Libraries begin a drag after a few pixels, and follow it only if it comes in steps.
_DRAG_START_PX = 8
_DRAG_STEPS = 6
_SCREENFUL = 0.9


async def click(attempt: Attempt, input: Click) -> Delivery:
    point = await attempt.aim(input.aim, at=input.at, presses=True)
    held = strokes("+".join(input.modifiers)) if input.modifiers else []
    presses = clicks(point, input.button, input.count, keyboard.bits(input.modifiers))
    commands = [*held[: len(held) // 2], *presses, *held[len(held) // 2 :]]
    if await attempt.press(attempt.view(input.aim), commands) == "replaced":
        return NotTaken("The target came to show something else while the button was down, so the click was held back.")
    return attempt.refusal or Delivered()


async def hover(attempt: Attempt, input: Hover) -> Delivery:
    await attempt.send([mouse("mouseMoved", await attempt.aim(input.aim))])
    return Delivered()


async def scroll(attempt: Attempt, input: Scroll) -> Delivery:
    view = attempt.view(input.aim)
    if input.aim and input.by is None:
        await attempt.step(view, "scrollIntoView", input.aim)
        return Delivered()
    step = await attempt.step(view, "aimWheel", input.aim, input.by or (0, 1))
    assert step.point
    x, y = input.by or (0, step.screenful * _SCREENFUL)
    await attempt.send([mouse("mouseMoved", step.point), mouse("mouseWheel", step.point, deltaX=x, deltaY=y)])
    await attempt.step(view, "scrolled")
    return Delivered()


async def drag(attempt: Attempt, input: Drag) -> Delivery:
    """The browser hands a drag of its own kind to the system, so that one is intercepted and played back."""
    session, view = attempt.frames.session, attempt.view(input.aim)
    await attempt.aim(input.to)
    start = await attempt.aim(input.aim, presses=True, may_leave=True)
    native: list[Json] = []

    async def move(to: Point) -> None:
        if not native:
            await session.send(*mouse("mouseMoved", to, "left"))
        await attempt.next_frame(view)
        if native:
            await session.send(
                "Input.dispatchDragEvent",
                {"type": "dragEnter" if len(native) == 1 else "dragOver", "x": to[0], "y": to[1], "data": native[0]},
            )
            native.append({})

    stop_hearing = session.on("Input.dragIntercepted", lambda event: native.append(event["data"]))
    session.post("Input.setInterceptDrags", {"enabled": True})
    is_down = False
    try:
        end = None
        with suppress(BlockedError):
            end = await attempt.aim(input.to, may_scroll=False)
        is_down = True
        await attempt.press(view, clicks(start)[:2])
        towards = end or (start[0], start[1] + _DRAG_START_PX)
        await move(_between(start, towards, _DRAG_START_PX / max(math.dist(start, towards), _DRAG_START_PX)))
        if end is None:
            end = await attempt.aim(Aim(input.to.node))
        for number in range(1, _DRAG_STEPS + 1):
            await move(_between(start, end, number / _DRAG_STEPS))
        await move(end)
        is_down = False
        if native:
            await session.send("Input.dispatchDragEvent", {"type": "drop", "x": end[0], "y": end[1], "data": native[0]})
        await session.send(*mouse("mouseReleased", end, "left", clickCount=1))
    except BlockedError:
        if not attempt.is_sent:
            raise
        return NotTaken("The place to drop it could not be reached once the drag had begun, so it was put back.")
    finally:
        if is_down:
            # The button must not stay down, nor drop the thing just anywhere. With no count, there is no click.
            session.post("Input.cancelDragging")
            session.post(*mouse("mouseMoved", start, "left"))
            session.post(*mouse("mouseReleased", start, "left", clickCount=0))
        stop_hearing()
        session.post("Input.setInterceptDrags", {"enabled": False})
    return Delivered()


def _between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
