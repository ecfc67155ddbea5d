"""One request for an action: its checks, its record and its result. The caller holds the app's action lock."""

import time
from collections.abc import Callable

from msgspec import structs
from uuid6 import uuid7

from nsp_server.engine.acting import gates, outcome
from nsp_server.engine.acting.sequence import Sequence
from nsp_server.engine.acting.step import Shared, SingleStep, bounded
from nsp_server.engine.subject import Subject
from nsp_server.model.actions import ActionSchema, Reversibility
from nsp_server.model.errors import Code, NspError
from nsp_server.model.javascript import variables_in
from nsp_server.model.requests import ExecuteRequest
from nsp_server.model.results import ActionResult, JournalEntry, Outcome, StoredEntry
from nsp_server.model.secrets import REDACTED
from nsp_server.model.steps import DoneStep, Step
from nsp_server.model.values import Value
from nsp_server.screen import portable
from nsp_server.screen.actions import STEPS, typed_text

MAX_JOURNALED_PARAMETER_BYTES = 100_000


class Action:
    """Making one checks the request against the action's schema."""

    def __init__(
        self, request: ExecuteRequest, schema: ActionSchema, subject: Subject, shared: Shared, started: float
    ) -> None:
        if request.verify is False and request.verify_expression:
            raise NspError(Code.INVALID_REQUEST, "`verify` is false, which would drop `verify_expression`. Remove one.")
        tracker = subject.tracker
        self.schema = schema
        self._subject = subject
        self._shared = shared
        self._started = started
        self._home = tracker
        self._arguments = arguments = gates.arguments(schema, request.parameters)
        self._plan = gates.plan_of(schema, arguments, tracker)
        self._verifies = request.verify is not False and bool(
            request.verify or request.verify_expression or schema.reversibility == Reversibility.IRREVERSIBLE_WRITE
        )
        self._performance = (Sequence if self._plan.steps else SingleStep)(request, subject, shared, arguments)
        declared = gates.postcondition(schema.name, tracker) if self._verifies else None
        self._performance.expect(request.verify_expression or declared)
        typed = (
            typed_text(step.action, step.parameters) for step in self._plan.steps or [Step(schema.name, arguments)]
        )
        shared.excuses_writes = "$effects" in variables_in(request.verify_expression or "")
        shared.secrets += filter(None, typed)
        facets = tracker.model.ledger.facets
        self.entry = JournalEntry(
            started_at=time.time(),
            key_name=subject.key.name,
            app_id=tracker.app_id,
            app_name=facets.app_name or tracker.redactor.text(tracker.app.name),
            pid=facets.pid,
            reversibility=schema.reversibility,
            parameters=self._journaled(schema.name, arguments),
            result=ActionResult(
                outcome=Outcome.UNKNOWN,
                action_id=str(uuid7()),
                action=request.action,
                error_message="The action was begun, and its end is not on record. Read the state to see if it ran.",
            ),
        )

    async def run(self, check_key: Callable[[], None]) -> ActionResult:
        """Raises only if nothing ran."""
        performance, subject = self._performance, self._subject
        if isinstance(performance, Sequence):
            verdict = await performance.run(self._plan, check_key)
        else:
            assert isinstance(performance, SingleStep)
            verdict = await performance.run(self.schema, verifies=self._verifies, is_alone=True)
        is_dry = performance.request.dry_run
        before = None if is_dry else subject.before(subject.tracker.model)
        is_read = self.schema.reversibility == Reversibility.READ
        message = verdict.message and f"{verdict.message.rstrip('.')}. "
        on_repeating = verdict.on_repeating or (outcome.SAFE_TO_REPEAT if is_read else outcome.MAY_REPEAT)
        result = structs.replace(
            self.entry.result,
            outcome=verdict.outcome,
            executed=performance.seen.executed and not is_dry,
            result=None if is_dry else performance.result(),
            result_key=performance.returned.key if performance.returned else None,
            error_message=message and message + on_repeating,
            verification=verdict.verification,
            changed_fields=before.changes() if before else [],
            changed_count=len(before.old) if before else 0,
            effects=self._shared.gathered.effects(subject),
            latency_ms=round((time.monotonic() - self._started) * 1000),
        )
        for source in subject.tracker.sources:
            source.rest()
        return result

    def record_of(self, result: ActionResult) -> JournalEntry:
        """The journal's entry. The caller's own expression may spell out a secret, and its explanation repeat one."""
        if checked := result.verification:
            checked = structs.replace(
                checked,
                expression=self._hidden(checked.expression),
                computed_value=self._hidden(checked.computed_value),
                actual_value=self._hidden(checked.actual_value),
                explanation=self._hidden(checked.explanation),
            )
        # A parameter with a plain name may be known for a secret by now, from where the app has put it.
        entry = structs.replace(
            self.entry,
            parameters=self._journaled(self.schema.name, self._arguments),
            result=structs.replace(result, verification=checked, error_message=self._hidden(result.error_message)),
        )
        return StoredEntry(**structs.asdict(entry), steps=[*map(self._journaled_step, self._shared.done)])

    def _journaled_step(self, done: DoneStep) -> DoneStep:
        step = Step(done.step.action, self._journaled(done.step.action, done.step.parameters))
        return structs.replace(portable.redacted(done, self._hidden), step=step)

    def _journaled(self, action: str, arguments: dict[str, Value]) -> dict[str, Value]:
        shown = {name: self._masked(value) for name, value in arguments.items()}
        if action == STEPS and isinstance(steps := arguments.get("steps"), list):
            # A step such as `setPassword(value)` tells by its own name that it holds a secret.
            shown["steps"] = [
                step | {"parameters": self._journaled(str(step.get("action")), step["parameters"])}
                if isinstance(step, dict) and isinstance(step.get("parameters"), dict)
                else self._masked(step)
                for step in steps
            ]
        for tracker in {self._home, self._subject.tracker}:
            redactor = tracker.redactor
            shown = redactor.arguments(
                shown, "" if action.startswith("screen.") else redactor.topic_of(action, arguments)
            )
        return {name: bounded(value, MAX_JOURNALED_PARAMETER_BYTES) for name, value in shown.items()}

    def _hidden(self, value: Value) -> Value:
        for tracker in {self._home, self._subject.tracker}:
            value = tracker.redactor.value(value)
        return value

    def _masked(self, value: Value) -> Value:
        """Without typed secrets, however short, and without the contents of uploads."""
        if isinstance(value, list):
            return [*map(self._masked, value)]
        if isinstance(value, dict):
            is_file = value.keys() == {"name", "base64"}
            return {"name": value["name"]} if is_file else {name: self._masked(item) for name, item in value.items()}
        return REDACTED if type(value) in (str, int) and str(value) in self._shared.secrets else value
