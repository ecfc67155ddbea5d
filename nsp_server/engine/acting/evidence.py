"""Whether anything came of an action that has no condition. A clock that ticks anyway is no evidence."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress

from nsp_server.engine.subject import Subject
from nsp_server.model.errors import NspError
from nsp_server.model.ledger import edited_past_cuts
from nsp_server.model.values import ABSENT, Value, same
from nsp_server.screen.controls import without_digits
from nsp_server.screen.differences import new_lines

# How long a late effect is waited for, when there is none yet.
LATE_EFFECT_S = 0.5
# Long enough for a clock to tick again, or an animation to draw again.
TICK_S = 1.1
FRAME_S = 0.06

_TEXT = "screen.text"
# These repeat the text, which is judged line by line.
_DERIVED = ("screen.order", "screen.tables", "screen.headings", "screen.alerts")


async def saw_change(subject: Subject, has_activity: Callable[[], bool], *, is_patient: bool) -> bool:
    if is_patient and not (_changes(subject) or has_activity()):
        await _watch(subject, LATE_EFFECT_S, lambda: bool(_changes(subject)) or has_activity())
    changes = _changes(subject)
    if has_activity() or not changes:
        return has_activity()
    restless, counters = _suspects(subject)
    if not changes <= restless | counters:
        return True
    with subject.fork() as later:
        for source in subject.tracker.sources:
            if subject.before(source):
                later.mark(source)
        await _watch(later, TICK_S if changes & restless else FRAME_S, lambda: changes <= _changes(later))
        return not changes <= _changes(later)


def _changes(subject: Subject) -> set[str]:
    marks: set[str] = set()
    for source in subject.tracker.sources:
        if before := subject.before(source):
            ledger, old = subject.ledger(source), before.old
            # What a screen's input mounts shows on the screen too. In an app with none, a late find is all there is.
            if before.late_roots and subject.tracker.screen.exists:
                late = tuple(root + step for root in before.late_roots for step in ".[")
                old = {key: was for key, was in old.items() if was is not ABSENT or not f"{key}.".startswith(late)}
            marks |= _marks(old, ledger.values) | {*edited_past_cuts(before.facets, ledger.facets)}
    return marks


def _marks(old: Mapping[str, Value], new: Mapping[str, Value]) -> set[str]:
    """A name for each change, which is the same each time that a counter counts."""
    marks: set[str] = set()
    for key, was in old.items():
        now = new.get(key, ABSENT)
        if same(was, now) or key.startswith(_DERIVED):
            continue
        if key == _TEXT and type(was) is type(now) is str:
            marks.update(map(without_digits, [*new_lines(was, now), *new_lines(now, was)] or [key]))
        # A dead button takes the focus too. Only in a field is that the point.
        elif not (key.startswith("screen.") and key.endswith(".focused")) or (
            now is True and new.get(key.removesuffix("focused") + "value") is not None
        ):
            marks.add(key)
    return marks


def _suspects(subject: Subject) -> tuple[set[str], set[str]]:
    """What was changing before the action too; and, with no history to go by, numbers that only went up or down."""
    restless: set[str] = set()
    counters: set[str] = set()
    for source in subject.tracker.sources:
        if before := subject.before(source):
            ledger = subject.ledger(source)
            since, at_rest = source.rest_of(ledger)
            restless |= _marks({key: old for key, old in at_rest.old.items() if key in before.old}, before.old)
            restless.update(edited_past_cuts(at_rest.facets, before.facets))
            if time.monotonic() - since < TICK_S and type(was := before.old.get(_TEXT)) is str:
                now = ledger.values.get(_TEXT, "")
                counters |= {*map(without_digits, new_lines(was, now))} & {*map(without_digits, new_lines(now, was))}
    return restless, counters


async def _watch(subject: Subject, seconds: float, is_enough: Callable[[], bool]) -> None:
    sources = [source for source in subject.tracker.sources if subject.before(source)]
    with ExitStack() as stack, suppress(NspError):
        for source in sources:
            stack.enter_context(source.poller.following())
        try:
            async with asyncio.timeout(seconds):
                while not is_enough():
                    await subject.tracker.change_after({each: each.sequence for each in map(subject.ledger, sources)})
        except TimeoutError:
            # Polling spares a busy app, and may not have looked at all.
            for source in sources:
                await source.refresh(fresh=True)
