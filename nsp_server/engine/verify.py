"""Evaluates an expression on an app's state, and waits for it to hold."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from difflib import get_close_matches
from weakref import WeakKeyDictionary

from msgspec import structs

from nsp_server.engine.fetching import Fetches
from nsp_server.engine.sources.source import Source
from nsp_server.engine.subject import Subject
from nsp_server.expression.messages import Evaluation, Missing, Patch, Question
from nsp_server.expression.pool import Evaluator, rewind
from nsp_server.model import javascript, keys
from nsp_server.model.errors import Code, NspError
from nsp_server.model.ledger import Baseline, Ledger
from nsp_server.model.marks import grouped
from nsp_server.model.results import Verification
from nsp_server.model.values import Value, json_safe
from nsp_server.probes.interface import Guard, Returned

# An expression that rests on more keys than this is quicker to answer from a capture.
MAX_RECHECKED = 200
MAX_REMEMBERED = 64
# However short the timeout, the first capture and its evaluation get this much longer.
FIRST_LOOK_GRACE_S = 3.0

_NOT_READ = "NSP runs no getter or method, awaits no promise, and could not fetch it"
_INCLUDED = """(call_expression function: (_) @called (#eq? @called "screen.text.includes")
    arguments: (arguments . (string . (string_fragment) @found .) .))"""
# Looser than a parse, which errs on the safe side.
_IMPURE = re.compile(r"Date|random")
_RESERVED_ROOT = re.compile(rf"(?<![\w$.])({'|'.join(map(re.escape, keys.RESERVED_ROOTS))})(?=\??\.[A-Za-z_$]|\[)")

# The latest evaluation of each expression, and the sequence that it rests on.
_remembered: WeakKeyDictionary[Ledger, dict[str, tuple[int, Evaluation]]] = WeakKeyDictionary()


class Condition:
    """An expression about one app. It captures the sources that it names, and fetches cut data as needed."""

    def __init__(self, expression: str, subject: Subject, evaluator: Evaluator, *, has_before: bool = False) -> None:
        self.expression = expression
        self.subject = subject
        self.names: dict[str, Value] = {}
        # The digests of what the last evaluation fetched.
        self.fetched: dict[str, str] = {}
        self.variables = variables = javascript.variables_in(expression)
        earlier = javascript.members_of("before", expression) if "before" in variables else ()
        self.names_screen = keys.SCREEN in variables or keys.SCREEN in earlier
        self.names_effects = "$effects" in variables
        # Gives `$effects` as they stand.
        self.effects: Callable[[], Value] | None = None
        self._reads_model = not (self.names_screen or self.names_effects)
        self._source = expression.rstrip().rstrip(";")
        self._evaluator = evaluator
        self._has_before = has_before and "before" in variables
        self._fetched_before: list[Patch] = []
        self._about_result: Patch | None = None
        self._seen: dict[Ledger, int] = {}

    @property
    def sources(self) -> list[Source]:
        """Those that it is known to read."""
        tracker = self.subject.tracker
        reads_screen = (self.names_screen or self.names_effects) and tracker.screen.exists
        return [s for s in tracker.sources if (self._reads_model if s is tracker.model else reads_screen)]

    def give_result(self, value: Value, returned: Returned | None) -> None:
        """`value` is what was returned, redacted."""
        self.names["$result"] = value
        if returned and (returned.key or returned.marks or returned.cuts):
            marks = self.subject.tracker.model.marking.checked(returned.marks, "$result")
            valid = (cut for cut in returned.cuts if keys.is_valid(cut.path.replace("$result", "result", 1)))
            labels = self.subject.tracker.model.intake.labels
            cuts = [structs.replace(cut, path=labels.renamed(cut.path)) for cut in valid]
            self._about_result = Patch(cuts=cuts, marks=grouped(marks))

    async def look(self, *, fresh: bool, wants_touched: bool = False) -> Evaluation:
        """Captures and evaluates. One that reads only the screen leaves the model alone, which a dialog may block."""
        if fresh and self._reads_model and not (self.names or self.effects or self.names_screen or self._has_before):
            if evaluation := await self._look_at_its_keys():
                return evaluation
        else:
            for source in self.sources:
                await self.subject.refresh(source, fresh=fresh)
        evaluation = await self.evaluate(wants_touched=wants_touched)
        if not self._reads_model and set(evaluation.roots) - {"screen"}:
            self._reads_model = True
            await self.subject.tracker.model.refresh(fresh=fresh)
            evaluation = await self.evaluate(wants_touched=wants_touched)
        return evaluation

    async def evaluate(self, *, dispatched: bool = True, wants_touched: bool = False) -> Evaluation:
        """Until the action is dispatched, what is fetched serves as `before` too; afterwards it cannot be had."""
        fetches = Fetches(self.subject.tracker.model)
        if not dispatched:
            self._fetched_before = fetches.patches
        while wanted := (evaluation := await self._ask(fetches.patches, wants_touched)).wanted:
            is_fetchable = wanted.tree == "now" or (wanted.tree == "before" and not dispatched)
            if not (is_fetchable and await fetches.get(wanted)):
                evaluation.unknown = f"`{wanted.shown}` was not read ({_NOT_READ})"
                break
        self.fetched = fetches.digests
        if evaluation.unknown:
            evaluation.threw = f"cannot tell, as {evaluation.unknown}"
        return evaluation

    async def _look_at_its_keys(self) -> Evaluation | None:
        """An evaluation that passes, at the cost of the keys that it reads. Else None, after a fresh capture."""
        model = self.subject.tracker.model
        ledger = model.ledger
        remembered = _remembered.setdefault(ledger, {})
        sequence, known = remembered.pop(self._source, (0, None))
        wanted = known.touched if known else [key for key in keys.named_in(self._source) if key in ledger.values]
        # The keys are a guess at first, which the evaluation may put right.
        for _ in range(2 if ledger.sequence and self.subject.tracker.connection.changes else 0):
            guard, checked_at = Guard(tuple(wanted)), ledger.sequence
            rechecking = model.recheck(wanted) if wanted else asyncio.sleep(0, {})
            if known is None:
                # Mostly the keys are as they were, and then this is the answer.
                sequence = checked_at
                newer, known = await asyncio.gather(rechecking, self._ask([], wants_touched=True))
            else:
                newer = await rechecking
            if newer is None:
                return None
            if newer or model.has_changed(guard, sequence) or _IMPURE.search(self._source):
                known = await self._ask([Patch(values=newer)] if newer else [], wants_touched=True)
            if known.wanted or len(known.touched) > MAX_RECHECKED or model.has_changed(guard, checked_at):
                break
            if not set(known.touched) <= set(wanted):
                wanted, known = known.touched, None
            elif known.passed:
                # Nothing in the ledger stands for a result that rests on newer values.
                remembered[self._source] = (0 if newer else ledger.sequence), known
                if len(remembered) > MAX_REMEMBERED:
                    del remembered[next(iter(remembered))]
                return known
            else:
                break
        await model.refresh(fresh=True)
        return None

    async def _ask(self, fetched: list[Patch], wants_touched: bool) -> Evaluation:
        sources = list(dict.fromkeys([self.subject.tracker.model, *self.sources]))
        ledgers = [self.subject.ledger(source) for source in sources]
        self._seen = {ledger: ledger.sequence for ledger in ledgers}
        try:
            return await self._evaluator.evaluate(ledgers, lambda: self._question(sources, fetched, wants_touched))
        except NspError as error:
            if "yntax" in error.message and (reserved := _RESERVED_ROOT.search(self._source)):
                hint = f"JavaScript reserves `{reserved[1]}`, so a root of that name is `{keys.root(reserved[1])}`."
                raise NspError(Code.INVALID_EXPRESSION, f"{error.message} {hint}") from None
            raise

    async def next_chance(self) -> None:
        """Returns when the last evaluation may no longer stand."""
        # Cut data can change without a delta, and so can an expression that reads the clock.
        patience = 0.1 if self.fetched or "Date" in self.variables else None
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self.subject.tracker.change_after(self._seen)

    def _question(self, sources: list[Source], fetched: list[Patch], wants_touched: bool) -> Question:
        before = None
        if self._has_before:
            marked = [(self.subject.ledger(s), was) for s in sources if (was := self.subject.before(s))]
            before = [*(rewind(ledger, was) for ledger, was in marked), *self._fetched_before]
        names = self.names | {"$effects": self.effects()} if self.effects else self.names
        return Question(self._source, before, fetched, names, wants_touched, self._about_result)


async def wait_for(
    condition: Condition, timeout_ms: int, check_key: Callable[[], None] = lambda: None, *, fresh: bool = True
) -> Verification:
    started = time.monotonic()
    timeout_s = timeout_ms / 1000
    subject = condition.subject
    cycles, changed_fields = 1, []
    try:
        async with asyncio.timeout(timeout_s + FIRST_LOOK_GRACE_S):
            evaluation, evaluated_at = await condition.look(fresh=fresh), time.time()
        if not evaluation.passed:
            counts = {source: source.capture_count for source in subject.tracker.sources}
            windows: dict[Source, Baseline] = {}
            with ExitStack() as stack, suppress(TimeoutError):
                async with asyncio.timeout(started + timeout_s - time.monotonic()):
                    while not evaluation.passed:
                        for source in condition.sources:
                            if source not in windows:
                                stack.enter_context(source.poller.following())
                                windows[source] = stack.enter_context(subject.ledger(source).baseline())
                        await condition.next_chance()
                        check_key()
                        evaluation, evaluated_at = await condition.look(fresh=False), time.time()
            cycles += max(source.capture_count - count for source, count in counts.items())
            changed_fields = [change for window in windows.values() for change in window.changes()]
    except TimeoutError as error:
        raise subject.tracker.explained(error) from None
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
        explanation=" — ".join(filter(None, (verdict, explain(evaluation, condition)))),
        latency_ms=round((time.monotonic() - started) * 1000),
        poll_cycles=cycles,
        changed_fields=changed_fields,
        evaluated_at=evaluated_at,
    )


def explain(evaluation: Evaluation, condition: Condition) -> str:
    parts = [_about_text(key, condition) or f"{key} was {_shown(value)}" for key, value in evaluation.reads]
    parts += map(_missing, evaluation.missing)
    if evaluation.threw and not (evaluation.missing and evaluation.threw.startswith(("TypeError", "ReferenceError"))):
        parts.append(evaluation.threw)
    return "; ".join(parts)


def _about_text(key: str, condition: Condition) -> str:
    """The start of a screen's text says little. What it has of the words that were looked for says more."""
    if key != "screen.text":
        return ""
    text = condition.subject.ledger(condition.subject.tracker.screen).values.get(key, "")
    words = [*dict.fromkeys(javascript.find_in_expression(_INCLUDED, condition.expression))][:6]
    return ", ".join(f"{key} {'has' if each in text else 'lacks'} {_shown(each)}" for each in words)


def _shown(value: Value) -> str:
    text = json.dumps(json_safe(value), ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:79]}…"


def _missing(missing: Missing) -> str:
    if missing.key == "before":
        return "`before` exists only in an action's verify_expression"
    if missing.parent == "context" and not get_close_matches(missing.name[:100], missing.siblings):
        return f"{missing.key} does not exist (`context` is NSP's; the app's root of that name is `context_`)"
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
