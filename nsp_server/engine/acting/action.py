"""One action, from its checks to its outcome. The caller holds the app's action lock."""

import asyncio
import time
from contextlib import suppress

from msgspec import msgpack, structs
from uuid6 import uuid7

from nsp_server.access.guard import require
from nsp_server.access.keys import Scope
from nsp_server.engine import verify
from nsp_server.engine.acting import gates
from nsp_server.engine.acting.call import Judged, call
from nsp_server.engine.subject import Subject
from nsp_server.expression.pool import Evaluator
from nsp_server.model.actions import Reversibility
from nsp_server.model.errors import Code, NspError
from nsp_server.model.ledger import Baseline
from nsp_server.model.requests import ExecuteRequest
from nsp_server.model.results import ActionResult, JournalEntry, Outcome, Verification
from nsp_server.model.values import Value
from nsp_server.probes.interface import Call, NoAnswerError, Returned, Threw

MAX_RESULT_BYTES = 2_000_000
MAX_JOURNALED_PARAMETER_BYTES = 100_000
# How long the capture that follows an unverified action may take.
AFTERMATH_S = 3.0


def _bounded(value: Value, most: int) -> Value:
    size = len(msgpack.encode(value))
    return value if size <= most else f"[too large: {size:,} bytes]"


class Action:
    """Making one checks the request against the current state, which then serves as `before`."""

    def __init__(self, request: ExecuteRequest, subject: Subject, evaluator: Evaluator, started: float) -> None:
        tracker, key = subject.tracker, subject.key
        subject.mark(tracker.model)
        before = subject.before(tracker.model)
        assert before
        self._subject = subject
        self._request = request
        self._tracker = tracker
        self._evaluator = evaluator
        self._before = before
        self._started = started
        self._already_true = False
        if reserved := tracker.connection.reserved_actions.get(request.action):
            require(key, Scope.INVOKE)
            tracker.redactor.check_instance(request.parameters.get("instance"), tracker.model.ledger.values)
        self.schema = reserved or gates.admit(request, tracker.model.ledger.facets, key)
        if request.verify is False and request.verify_expression:
            raise NspError(Code.INVALID_REQUEST, "`verify` is false, which would drop `verify_expression`. Remove one.")
        self._arguments = gates.arguments(self.schema, request.parameters)
        self._topic = tracker.redactor.topic_of(request.action, self._arguments)
        self._verifies = request.verify is not False and bool(
            request.verify or request.verify_expression or self.schema.reversibility == Reversibility.IRREVERSIBLE_WRITE
        )
        signature = tracker.model.intake.signature
        declared = signature.actions.get(request.action) if signature else None
        expression = request.verify_expression or (declared.postcondition if declared and self._verifies else None)
        self._condition = self._condition_of(expression, before) if expression else None
        self.entry = JournalEntry(
            started_at=time.time(),
            key_name=key.name,
            app_id=tracker.app_id,
            app_name=tracker.model.ledger.facets.app_name,
            pid=tracker.model.ledger.facets.pid,
            reversibility=self.schema.reversibility,
            parameters={
                name: _bounded(value, MAX_JOURNALED_PARAMETER_BYTES)
                for name, value in tracker.redactor.arguments(self._arguments, self._topic).items()
            },
            result=ActionResult(
                outcome=Outcome.UNKNOWN,
                action_id=str(uuid7()),
                action=request.action,
                error_message="The action was begun, and its end is not on record. Read the state to see if it ran.",
            ),
        )

    async def check(self) -> None:
        """The refusals that take an evaluation."""
        if self._condition:
            self._already_true = (await self._condition.evaluate(dispatched=False)).passed
        if self._request.precondition:
            evaluation = await self._condition_of(self._request.precondition, None).evaluate()
            if not evaluation.passed:
                why = verify.explain(evaluation) or "it was false"
                raise NspError(Code.PRECONDITION_FAILED, f"The precondition does not hold, so nothing was run: {why}.")

    async def rehearse(self) -> ActionResult:
        try:
            await self._invoke()
        except (NoAnswerError, TimeoutError):
            raise self._tracker.explained(TimeoutError()) from None
        return self._result(Outcome.SUCCEEDED)

    async def run(self) -> ActionResult:
        """Raises only if the app refused, in which case nothing ran."""
        try:
            answer = await self._invoke()
        except NoAnswerError as error:
            return self._unknown(self._tracker.redactor.message(str(error)))
        except TimeoutError:
            return self._unknown(f"The app did not answer within {self._request.timeout_ms} ms.")
        verification = await self._verify(answer) if isinstance(answer, Returned) and self._condition else None
        if verification is None:
            with suppress(NspError, TimeoutError):
                async with asyncio.timeout(AFTERMATH_S):
                    await self._tracker.model.refresh(fresh=False)
        # Redacted only now, when the secrets that the action itself brought into the state are known.
        if isinstance(answer, Threw):
            return self._result(Outcome.FAILED, error_message=self._tracker.redactor.message(answer.message))
        if verification is None and self._verifies:
            verification = verify.unconditional()
        failure = verification.explanation if verification and not verification.passed else None
        return self._result(
            Outcome.UNVERIFIED if failure else Outcome.SUCCEEDED,
            executed=True,
            result=self._redacted_result(answer),
            verification=verification,
            error_message=failure and f"The action ran, but its condition did not hold. {failure}",
        )

    def record_of(self, result: ActionResult) -> JournalEntry:
        """The journal's entry. The caller's own expression may spell out a secret."""
        if checked := result.verification:
            hide = self._tracker.redactor.value
            checked = structs.replace(
                checked, expression=hide(checked.expression), computed_value=hide(checked.computed_value)
            )
        # A parameter with a plain name may be known for a secret by now, from where the app has put it.
        parameters = self._tracker.redactor.arguments(self.entry.parameters, "")
        return structs.replace(self.entry, parameters=parameters, result=structs.replace(result, verification=checked))

    def _condition_of(self, expression: str, before: Baseline | None) -> verify.Condition:
        condition = verify.Condition(expression, self._subject, self._evaluator, has_before=bool(before))
        if "$params" in expression:
            condition.names["$params"] = self._arguments
        return condition

    async def _invoke(self) -> Returned | Threw:
        request, model = self._request, self._tracker.model

        async def judge() -> Judged:
            await model.refresh(fresh=False)
            return Judged(
                Call(request.action, self._arguments, request.timeout_ms, request.dry_run), model.ledger.sequence
            )

        return await call(self._subject, judge)

    async def _verify(self, answer: Returned) -> Verification:
        assert self._condition
        if "$result" in self._condition.expression:
            self._condition.names["$result"] = self._redacted_result(answer)
        try:
            verification = await verify.wait_for(self._condition, self._request.verify_timeout_ms, fresh=False)
        except NspError as error:
            verification = verify.interrupted(self._condition, error)
        if not self._already_true:
            return verification
        explanation = f"{verification.explanation} (it already held before the action)"
        return structs.replace(verification, already_true=True, explanation=explanation)

    def _redacted_result(self, answer: Returned) -> Value:
        return _bounded(self._tracker.redactor.value(answer.value, self._topic), MAX_RESULT_BYTES)

    def _unknown(self, cause: str) -> ActionResult:
        return self._result(
            Outcome.UNKNOWN, error_message=f"{cause} It may or may not have run; read the state to see."
        )

    def _result(self, outcome: Outcome, **fields: Value) -> ActionResult:
        return ActionResult(
            outcome=outcome,
            action_id=self.entry.result.action_id,
            action=self._request.action,
            latency_ms=round((time.monotonic() - self._started) * 1000),
            changed_fields=self._before.changes(),
            changed_count=len(self._before.old),
            **fields,
        )
