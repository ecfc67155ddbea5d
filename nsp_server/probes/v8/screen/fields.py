"""Input from the keyboard, and filling in a field of any kind."""

import time
from contextlib import suppress

from msgspec import Struct

from nsp_server.model.errors import Code, NspError
from nsp_server.model.input import Aim, Blocked, Delivered, Delivery, Fill, NotTaken, Press
from nsp_server.model.values import Value
from nsp_server.probes.v8.browser.frames import GONE
from nsp_server.probes.v8.screen import keyboard
from nsp_server.probes.v8.screen.attempt import Attempt, BlockedError, Command, Step, clicks, strokes
from nsp_server.probes.v8.screen.reader import View

# A list that the page draws may have to fetch its options.
OPTIONS_S = 3.0
_PASTE_MS = 250
_MAX_SLIDER_KEYS = 2000
_DIFFERS = "The field did not take the value."


class _Reading(Struct):
    verdict: str
    holds: bool
    value: Value = None


async def press(attempt: Attempt, input: Press) -> Delivery:
    commands = strokes(input.keys)
    view = attempt.view(input.aim)
    if input.aim is None:
        await view.document.call(object, "expectKeys")
        try:
            await attempt.send(commands)
            await attempt.verdict(view)
        finally:
            view.document.post("disarm")
    else:
        async with attempt.fenced(view, "keys"):
            await attempt.step(view, "focus", input.aim, attempt.are_scripts_loading)
            await attempt.send(commands)
            _check(attempt, await attempt.verdict(view))
    return attempt.refusal or Delivered()


async def fill(attempt: Attempt, input: Fill) -> Delivery:
    view = attempt.view(input.aim)
    plan = await attempt.step(view, "planFill", input.aim, input.value, attempt.are_scripts_loading)
    if plan.is_done and not (plan.kind in ("text", "editor") and plan.text):
        return Delivered()
    if plan.kind in ("dropdown", "choices"):
        if missing := await _choose(attempt, view, input, plan):
            return missing
        reading = await _read_back(view)
    elif plan.kind == "toggle":
        reading = await _toggle(attempt, view, input)
    else:
        async with attempt.fenced(view, "keys"):
            reading = await _type(attempt, view, input, plan)
    return Delivered() if reading.holds else NotTaken(_DIFFERS, reading.value)


async def _read_back(view: View, **options: bool) -> _Reading:
    try:
        return await view.document.call(_Reading, "readBack", options)
    except GONE:
        # The page took the value and went on, as one does that reloads for each choice.
        return _Reading("passed", holds=True)


def _check(attempt: Attempt, verdict: str) -> None:
    if verdict == "changed":
        attempt.is_sent = False
        raise BlockedError(Blocked("changed"))


async def _toggle(attempt: Attempt, view: View, input: Fill) -> _Reading:
    was_mixed = (await _read_back(view, isQuick=True)).value == "mixed"
    await attempt.press(view, clicks(await attempt.aim(input.aim, presses=True)))
    reading = await _read_back(view)
    if was_mixed and not reading.holds and reading.value != "mixed":
        await attempt.press(view, clicks(await attempt.aim(Aim(input.aim.node), presses=True)))
        reading = await _read_back(view)
    return reading


async def _type(attempt: Attempt, view: View, input: Fill, plan: Step) -> _Reading:
    keys = (await attempt.step(view, "prepareFill", input.aim)).keys
    if plan.kind == "slider":
        return await _slide(attempt, view, float(plan.text))
    if plan.kind == "editor":
        await _select_all(attempt, view)
        # The key that changes nothing is for editors that listen to keys and not to `input`.
        await attempt.send([_insert(plan.text), *strokes("Shift")] if plan.text else strokes("Backspace"))
    elif plan.kind == "text":
        await attempt.send(_typing(plan.text))
    elif keys:
        await attempt.send(strokes(*keys))
    attempt.is_sent = True
    reading = await _read_back(view)
    _check(attempt, reading.verdict)
    if plan.kind == "text" and not reading.holds and reading.value and len(plan.text) > 1:
        # The app may have trimmed the text, or drawn the field anew, before its last character.
        await attempt.step(view, "prepareFill", None)
        await attempt.send([_insert(plan.text)])
        return await _read_back(view)
    if plan.kind != "editor" or reading.holds:
        return reading
    await _select_all(attempt, view)
    copied = await _read_back(view, byCopy=True, isQuick=True)
    if plan.text and copied.value is not None and not copied.holds:
        await view.document.call(object, "paste")
        await view.document.call(object, "settle", _PASTE_MS, 4 * _PASTE_MS)
        await _select_all(attempt, view)
        copied = await _read_back(view, byCopy=True, isQuick=True)
    await attempt.send(strokes("ArrowRight"))
    return reading if copied.value is None else copied


async def _select_all(attempt: Attempt, view: View) -> None:
    """An editor keeps a selection of its own, and hears of the browser's a moment later."""
    await attempt.send(strokes(keyboard.SELECT_ALL))
    await attempt.next_frame(view)


def _insert(text: str) -> Command:
    return "Input.insertText", {"text": text}


def _typing(text: str) -> list[Command]:
    """The last character comes from its key, for the pages that listen to keys and not to `input`."""
    if not text:
        return strokes("Backspace")
    if not (text[-1].isascii() and text[-1].isprintable()):
        return [_insert(text)]
    return [*([_insert(text[:-1])] if text[:-1] else []), *strokes(text[-1])]


async def _slide(attempt: Attempt, view: View, goal: float) -> _Reading:
    """One arrow shows how far each goes. Half of the rest are then pressed at a time, in case that varies."""
    reading = await _read_back(view, isQuick=True)
    count, pressed = 1, 0
    while (
        not reading.holds and isinstance(at := reading.value, int | float) and 0 < count <= _MAX_SLIDER_KEYS - pressed
    ):
        await attempt.step(view, "prepareFill", None)
        await attempt.send(strokes(*["ArrowUp" if goal > at else "ArrowDown"] * count))
        await attempt.next_frame(view)
        reading, pressed = await _read_back(view, isQuick=True), pressed + count
        if reading.value == at:
            reading = await _read_back(view)
        if not isinstance(reading.value, int | float) or reading.value == at:
            break
        left = round(abs(goal - reading.value) / (abs(reading.value - at) / count))
        count = (left + 1) // 2 if abs(goal - reading.value) < abs(goal - at) else 0
    return await _read_back(view)


async def _choose(attempt: Attempt, view: View, input: Fill, plan: Step) -> NotTaken | None:
    if not plan.is_open:
        await attempt.press(view, clicks(await attempt.aim(input.aim, presses=True)))
    deadline = time.monotonic() + (OPTIONS_S if plan.kind == "dropdown" else 0)
    option = Step()
    while True:
        with suppress(BlockedError):
            option = await attempt.step(view, "aimAtOption")
            if option.point:
                await attempt.press(view, clicks(option.point))
                return None
        if time.monotonic() > deadline:
            break
    problem = f"The list has no one option like that which can be chosen. It shows {option.text or 'none'}."
    if not attempt.is_sent:
        raise NspError(Code.INVALID_REQUEST, problem)
    return NotTaken(problem)
