"""Evaluates an expression on an app's state, and waits for it to hold."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches

from nsp_server.engine.tracker import Tracker
from nsp_server.expression.messages import Evaluation, Missing, Patch, Question
from nsp_server.expression.pool import Evaluator, rewind
from nsp_server.model import keys
from nsp_server.model.errors import NspError
from nsp_server.model.ledger import Baseline
from nsp_server.model.results import Verification
from nsp_server.model.values import Value, json_safe

MAX_FETCHES = 8
# However short the timeout, the first capture and its evaluation get this much longer.
FIRST_LOOK_GRACE_S = 3.0


class Condition:
    """An expression about one app, which fetches the cut data that it runs into."""

    def __init__(self, expression: str, tracker: Tracker, evaluator: Evaluator, before: Baseline | None = None) -> None:
        self.expression = expression
        self.names: dict[str, Value] = {}
        self.reads_cut_data = False
        self._source = expression.rstrip().rstrip(";")
        self._tracker = tracker
        self._evaluator = evaluator
        self._before = before if "before" in expression else None
        self._fetched_before: list[Patch] = []

    async def evaluate(self, *, dispatched: bool = True) -> Evaluation:
        """Until the action is dispatched, what is fetched serves as `before` too; afterwards it cannot be had."""
        fetched: list[Patch] = []
        if not dispatched:
            self._fetched_before = fetched
        while True:
            evaluation = await self._evaluator.evaluate(self._tracker.ledger, lambda: self._question(fetched))
            if evaluation.cut is None:
                return evaluation
            tree, path = evaluation.cut
            self.reads_cut_data = True
            tried = any(patch.cleared == [path] for patch in fetched)
            if not (
                tried or len(fetched) == MAX_FETCHES or (tree == "before" and dispatched) or not keys.is_valid(path)
            ):
                values, cuts = await self._tracker.fetch(path)
                if values or cuts:
                    fetched.append(Patch(cleared=[path], values=values, cuts=list(cuts)))
                    continue
            shown = f"before.{path}" if tree == "before" else path
            return Evaluation(
                threw=f"it needs `{shown}`, which was cut or is unreadable, and could not be fetched whole"
            )

    def _question(self, fetched: list[Patch]) -> Question:
        before = None
        if self._before:
            before = [rewind(self._tracker.ledger, self._before.old, self._before.facets), *self._fetched_before]
        return Question(self._source, before, fetched, self.names)


async def wait_for(
    condition: Condition,
    tracker: Tracker,
    timeout_ms: int,
    check_key: Callable[[], None] = lambda: None,
    *,
    after_action: bool = False,
) -> Verification:
    started = time.monotonic()
    timeout_s = timeout_ms / 1000
    try:
        async with asyncio.timeout(timeout_s + FIRST_LOOK_GRACE_S):
            await (tracker.catch_up() if after_action else tracker.refresh(fresh=True))
            first_capture, sequence = tracker.capture_count, tracker.ledger.sequence
            with tracker.ledger.baseline() as window:
                evaluation, evaluated_at = await condition.evaluate(), time.time()
                first_passed = evaluation.passed
                if not first_passed:
                    with tracker.poller.following(), suppress(TimeoutError):
                        async with asyncio.timeout(started + timeout_s - time.monotonic()):
                            while not evaluation.passed:
                                await _next_chance(condition, tracker, sequence)
                                check_key()
                                sequence = tracker.ledger.sequence
                                evaluation, evaluated_at = await condition.evaluate(), time.time()
                changed_fields = [] if first_passed else window.changes()
    except TimeoutError as error:
        raise tracker.explained(error) from None
    cycles = 1 if first_passed else 1 + tracker.capture_count - first_capture
    if evaluation.passed:
        verdict = f"Expression evaluated to true after {cycles} poll cycle{'s' * (cycles > 1)}"
    else:
        verdict = f"Timed out after {timeout_ms}ms"
    present = [value for key, value in evaluation.reads if not key.startswith("before.")]
    return Verification(
        passed=evaluation.passed,
        expression=condition.expression,
        computed_value=evaluation.value,
        actual_value=present[0] if len(present) == 1 else None,
        explanation=" — ".join(filter(None, (verdict, explain(evaluation)))),
        latency_ms=round((time.monotonic() - started) * 1000),
        poll_cycles=cycles,
        changed_fields=changed_fields,
        evaluated_at=evaluated_at,
    )


async def _next_chance(condition: Condition, tracker: Tracker, sequence: int) -> None:
    # Cut data can change without a delta, and so can an expression that reads the clock.
    patience = 0.1 if condition.reads_cut_data or "Date" in condition.expression else None
    with suppress(TimeoutError):
        async with asyncio.timeout(patience):
            await tracker.change_after(sequence)


def explain(evaluation: Evaluation) -> str:
    parts = [f"{key} was {_shown(value)}" for key, value in evaluation.reads]
    parts += map(_missing, evaluation.missing)
    if evaluation.threw and not (evaluation.missing and evaluation.threw.startswith(("TypeError", "ReferenceError"))):
        parts.append(evaluation.threw)
    return "; ".join(parts)


def _shown(value: Value) -> str:
    text = json.dumps(json_safe(value), ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:79]}…"


def _missing(missing: Missing) -> str:
    if missing.key == "before":
        return "`before` exists only in an action's verify_expression"
    nearest = get_close_matches(missing.name[:100], missing.siblings, n=1, cutoff=0)
    if not nearest:
        return f"{missing.key} does not exist"
    key = keys.child(missing.parent, nearest[0]) if missing.parent else nearest[0]
    return f"{missing.key} does not exist (nearest: {key})"


def interrupted(condition: Condition, error: NspError) -> Verification:
    """The verdict when an action ran and its condition could not be followed to the end."""
    return Verification(
        passed=False,
        expression=condition.expression,
        computed_value=False,
        explanation=f"The condition could not be checked. {error.message}",
        latency_ms=0,
        poll_cycles=0,
        evaluated_at=time.time(),
    )


def unconditional() -> Verification:
    return Verification(
        passed=True,
        expression="",
        computed_value=None,
        explanation="The action returned, but no condition was checked. Give a verify_expression to prove its effect.",
        latency_ms=0,
        poll_cycles=1,
        evaluated_at=time.time(),
    )
