"""One call or one input, from its checks to its verdict. The caller holds the app's action lock."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import msgpack, structs

from nsp_server.engine import verify
from nsp_server.engine.acting import complaints, effects, evidence, gates, outcome, references
from nsp_server.engine.acting.aftermath import Aftermath
from nsp_server.engine.acting.call import Judged, call
from nsp_server.engine.acting.effects import Gathered
from nsp_server.engine.acting.operate import Operator
from nsp_server.engine.acting.returned import with_cuts_shown
from nsp_server.engine.acting.tabs import Tabs
from nsp_server.engine.sources.model import ModelSource
from nsp_server.engine.sources.screen import ScreenSource
from nsp_server.engine.sources.source import Source
from nsp_server.engine.subject import Subject
from nsp_server.expression.messages import Evaluation
from nsp_server.expression.pool import Evaluator
from nsp_server.model import input as inputs
from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import ExecuteRequest
from nsp_server.model.steps import DoneStep, Step
from nsp_server.model.values import Value
from nsp_server.probes.interface import Call, Guard, NoAnswerError, Returned, Threw
from nsp_server.screen import actions as screen_actions

MAX_RESULT_BYTES = 2_000_000


def bounded(value: Value, most: int) -> Value:
    size = len(msgpack.encode(value))
    return value if size <= most else f"[too large: {size:,} bytes]"


@dataclass
class Shared:
    """What the steps of one request have in common."""

    evaluator: Evaluator
    tabs: Tabs
    gathered: Gathered = field(default_factory=Gathered)
    done: list[DoneStep] = field(default_factory=list)
    # Text that is or may be typed into a password field.
    secrets: list[str] = field(default_factory=list)
    # The caller's condition names `$effects`, and so judges the writes of every step itself.
    excuses_writes: bool = False


class Performance:
    """The conditions of an action, and all that comes after its dispatch."""

    def __init__(self, request: ExecuteRequest, subject: Subject, shared: Shared, arguments: dict[str, Value]) -> None:
        self.request = request
        self.subject = subject
        self.arguments = arguments
        self.seen = outcome.Seen()
        self.aftermath = Aftermath(subject, shared.tabs, shared.gathered, request.timeout_ms)
        self.condition: verify.Condition | None = None
        self._shared = shared
        self._already_true = False
        self._may_resume_call = False
        self.returned: Returned | None = None

    def expect(self, expression: str | None) -> None:
        if expression:
            self.condition = condition = self.condition_of(expression, has_before=True)
            if condition.names_effects:
                condition.effects = lambda: self._shared.gathered.for_condition(self.subject, self.aftermath.report())

    def condition_of(self, expression: str, *, has_before: bool = False) -> verify.Condition:
        condition = verify.Condition(expression, self.subject, self._shared.evaluator, has_before=has_before)
        if "$params" in condition.variables:
            condition.names["$params"] = self.arguments
        return condition

    async def capture_before(self, *, model: bool, is_brief: bool = False) -> None:
        """A dialog keeps the model from being read, and must not keep anyone from answering it."""
        subject, tracker = self.subject, self.subject.tracker
        sources = [source for source in tracker.sources if source.exists and (model or source is not tracker.model)]
        observing = self.aftermath.observe(is_brief=is_brief)
        work = (observing, *(subject.refresh(source, fresh=True) for source in sources))
        ends = await asyncio.gather(*work, return_exceptions=True)
        for source, end in zip((None, *sources), ends, strict=True):
            is_blocked = isinstance(end, NspError) and end.code == Code.EXECUTION_TIMEOUT
            if isinstance(end, BaseException) and not (is_blocked and source is tracker.model and len(sources) > 1):
                raise end
        for source in sources:
            subject.mark(source)

    async def check_precondition(self, *, fresh: bool) -> tuple[Evaluation, verify.Condition] | None:
        if not self.request.precondition:
            return None
        condition = self.condition_of(self.request.precondition)
        evaluation = await condition.look(fresh=fresh, wants_touched=True)
        if not evaluation.passed:
            why = verify.explain(evaluation, condition) or "it was false"
            message = f"The precondition does not hold, so nothing was run: {why}."
            raise NspError(Code.PRECONDITION_FAILED, self.subject.tracker.redactor.message(message))
        return evaluation, condition

    async def look_before(self, *, dispatched: bool = False) -> None:
        """Refuses a malformed condition in time, and fetches the cut data that its `before` will need."""
        if self.condition:
            self._already_true = (await self.condition.evaluate(dispatched=dispatched)).passed

    async def conclude(
        self, *, verifies: bool, kinds: tuple[type[Source], ...], was_active: bool = False
    ) -> outcome.Verdict:
        """Never raises `NspError`, which would promise that nothing ran."""
        seen, aftermath, request = self.seen, self.aftermath, self.request
        if seen.executed and self.condition:
            if "$result" in self.condition.variables:
                self.condition.give_result(self._redacted(seen.result), self.returned)
            if self.condition.names_effects:
                await aftermath.settle(request.verify_timeout_ms)
                await aftermath.name_new_tabs()
            seen.verification = await aftermath.prove(self.condition, request.verify_timeout_ms)
            if self._already_true:
                explanation = f"{seen.verification.explanation} (it already held before the action)"
                seen.verification = structs.replace(seen.verification, already_true=True, explanation=explanation)
        elif seen.no_answer is None:
            await aftermath.settle(request.verify_timeout_ms)
        if seen.no_answer is None:
            await aftermath.capture(kinds)
        if seen.executed and verifies and not self.condition:
            seen.saw_change = (
                was_active
                or seen.took_value
                or await evidence.saw_change(self.subject, aftermath.has_activity, is_patient=seen.result is None)
            )
        if seen.executed and self._may_resume_call:
            seen.threw = await self._thrown_by_resumed_call()
        await aftermath.name_new_tabs()
        await aftermath.await_late_writes()
        seen.report, seen.has_died = aftermath.report(), aftermath.has_died
        if seen.executed and verifies and self.has_no_proof:
            seen.complaint = self.complaint()
        seen.excuses_writes = self._shared.excuses_writes or bool(self.condition and self.condition.names_effects)
        return outcome.judge(seen, self.subject.tracker.redactor)

    async def _thrown_by_resumed_call(self) -> str | None:
        await self.aftermath.capture((ScreenSource,))
        view = self.subject.view
        thrown = None if view.modal or view.dialog is not None else await self.subject.tracker.held_call.thrown()
        return thrown and f"The call that opened the dialog went on, and threw: {thrown}"

    @property
    def has_no_proof(self) -> bool:
        return self.condition is None or (self._already_true and not self.condition.names_effects)

    def complaint(self) -> str | None:
        """A field may well be unfit while a form is being filled."""
        seen = self.seen
        if seen.took_value and not effects.own_writes(seen.report):
            return None
        return complaints.find(
            self.subject, seen.report, [self.arguments, *(done.step.parameters for done in self._shared.done)]
        )

    def result(self) -> Value:
        whole = with_cuts_shown(self.returned) if self.returned else self.seen.result
        return bounded(self._redacted(whole), MAX_RESULT_BYTES)

    def _redacted(self, result: Value) -> Value:
        """Redacted only now, when the secrets that the action itself brought into the state are known."""
        redactor = self.subject.tracker.redactor
        topic = redactor.topic_of(self.request.action, self.arguments)
        return redactor.value(result, topic)


class SingleStep(Performance):
    async def run(self, schema: ActionSchema, *, verifies: bool, is_alone: bool) -> outcome.Verdict:
        """Raises only if nothing ran. Among other steps, the model is read only where one needs it."""
        with_model = is_alone or self.condition is not None
        with self.subject.tracker.kept_open():
            try:
                try:
                    if screen_actions.is_operation(schema.name):
                        await self._operate(with_model)
                    else:
                        await self._call()
                except NoAnswerError as error:
                    self.seen.no_answer = str(error)
                except TimeoutError:
                    self.seen.no_answer = f"The app did not answer within {self.request.timeout_ms} ms."
                if self.request.dry_run:
                    if self.seen.no_answer:
                        raise self.subject.tracker.explained(TimeoutError())
                    return outcome.judge(outcome.Seen(), self.subject.tracker.redactor)
                verdict = await self.conclude(
                    verifies=verifies, kinds=(ModelSource, ScreenSource) if with_model else ()
                )
                self._shared.gathered.reports.append(self.seen.report)
                return verdict
            finally:
                self.aftermath.close()

    async def _operate(self, with_model: bool) -> None:
        operator = Operator(self.subject, self.request.action, self.arguments)
        typed = operator.typed

        async def prepare() -> None:
            await self.capture_before(model=with_model)
            await self.check_precondition(fresh=False)
            await self.look_before()

        self._may_resume_call = self.subject.tracker.held_call.is_waiting
        delivery = await operator.operate(self.request.timeout_ms, prepare, dry_run=self.request.dry_run)
        self.subject.tracker.model.acted()
        if typed is not None and operator.typed is None and typed in self._shared.secrets:
            self._shared.secrets.remove(typed)
        if operator.done:
            self._shared.done.append(operator.done)
        if isinstance(delivery, inputs.NotTaken) and not (
            (delivery.may_be_meant and self.condition)
            or await operator.has_switched_since(lambda: self.aftermath.settle(self.request.verify_timeout_ms))
        ):
            held = (
                "" if delivery.value is None else f" It holds {json.dumps(delivery.value, ensure_ascii=False)[:300]}."
            )
            self.seen.threw = delivery.reason + held
        else:
            self.seen.executed, self.seen.took_value = True, self.request.action == "screen.fill"

    async def _call(self) -> None:
        subject, model = self.subject, self.subject.tracker.model
        if subject.tracker.screen.exists:
            await self.capture_before(model=False, is_brief=self.condition is not None)
        else:
            await self.aftermath.observe()
        judged_at = 0

        async def judge() -> Judged:
            nonlocal judged_at
            was_cached = await model.refresh(fresh=False)
            try:
                judged = await self._judge()
            except NspError:
                if not was_cached:
                    raise
                await model.refresh(fresh=True)
                judged = await self._judge()
            judged_at = judged.sequence
            return judged

        async def on_before() -> None:
            if not self.request.dry_run:
                subject.tracker.redactor.dispatching()
            subject.mark(model)
            if self.condition and model.ledger.sequence != judged_at and not self.condition.fetched:
                with suppress(NspError):
                    await self.look_before(dispatched=True)

        url = subject.view.url if subject.tracker.screen.exists else None
        has_windows = subject.tracker.connection.activity is not None
        answer = await call(subject, judge, on_before, self.aftermath.dialog_opens if has_windows else None)
        subject.tracker.screen.acted()
        self._shared.done.append(DoneStep(Step(self.request.action, self.arguments), url))
        if isinstance(answer, Threw):
            self.seen.threw = answer.message
        elif answer is not None:
            self.seen.executed, self.seen.result, self.returned = True, answer.value, answer

    async def _judge(self) -> Judged:
        request, tracker = self.request, self.subject.tracker
        sequence = tracker.model.ledger.sequence
        await gates.admit(request, self.subject)
        touched: list[str] = []
        fetched: dict[str, str] = {}

        def rest_on(evaluation: Evaluation, condition: verify.Condition) -> Evaluation:
            touched.extend(key for key in evaluation.touched if keys.is_valid(key))
            fetched.update(condition.fetched)
            return evaluation

        async def evaluate(expression: str, parameters: Value) -> Evaluation:
            condition = self.condition_of(expression)
            condition.names["$params"] = parameters
            return rest_on(await condition.evaluate(wants_touched=True), condition)

        if checked := await self.check_precondition(fresh=False):
            rest_on(*checked)
        arguments = {name: await references.resolved(value, evaluate) for name, value in self.arguments.items()}
        self.subject.mark(tracker.model)
        await self.look_before()
        guard = Guard(tuple(touched), fetched, tracker.config.walk.widened())
        return Judged(Call(request.action, arguments, request.timeout_ms, request.dry_run, guard), sequence)
