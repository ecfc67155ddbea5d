"""Tries a signature on a live app, on a connection that no other client sees."""

from nsp_server.access.keys import Key
from nsp_server.config import Config
from nsp_server.engine.acting.call import Judged, call
from nsp_server.engine.directory import Entry
from nsp_server.engine.subject import Subject
from nsp_server.engine.tracker import Tracker
from nsp_server.engine.verify import Condition
from nsp_server.expression.pool import Evaluator
from nsp_server.model import keys
from nsp_server.model.errors import Code, NspError
from nsp_server.model.javascript import members_of
from nsp_server.model.results import SignatureTrial
from nsp_server.model.values import Value
from nsp_server.probes.interface import Call, NoAnswerError
from nsp_server.signatures.loader import SignatureError, parse
from nsp_server.signatures.model import DeclaredAction, LearnedAction

TIMEOUT_MS = 5000

_SAMPLES: dict[str, Value] = {"string": "", "number": 0, "boolean": False, "object": {}, "array": []}


async def try_signature(text: str, entry: Entry, key: Key, config: Config, evaluator: Evaluator) -> SignatureTrial:
    try:
        signature = parse(text, "the signature")
    except SignatureError as error:
        raise NspError(Code.INVALID_REQUEST, str(error)) from error
    if not signature.match.admits(entry.app):
        return SignatureTrial(matched=False)
    tracker = Tracker(entry.app, entry.stable_id, config, schema=None)
    await tracker.connect(entry.probe, [signature])
    try:
        await tracker.model.refresh(fresh=True)
        if tracker.model.intake.signature is None and not signature.only_teaches:
            return SignatureTrial(matched=False)
        faults = {
            name: await _fault(action, Subject(tracker, key), evaluator) for name, action in signature.actions.items()
        }
        faults |= {name: _step_fault(action, tracker) for name, action in signature.learned.items()}
        return SignatureTrial(
            matched=True,
            unresolved_keys=[binding.key for binding in signature.bindings if binding.key in tracker.model.unresolved],
            action_faults={name: fault for name, fault in faults.items() if fault},
            object_count=len(tracker.model.ledger.values),
            confidence=tracker.model.ledger.facets.confidence,
            view=tracker.model.ledger.facets.context.view,
        )
    finally:
        evaluator.forget(tracker.model.ledger)
        await tracker.connection.close()


def _step_fault(action: LearnedAction, tracker: Tracker) -> str | None:
    known = tracker.model.ledger.facets.actions
    return next((f"the app has no action `{step.action}`" for step in action.steps if step.action not in known), None)


async def _misspelt(expression: str, arguments: dict[str, Value], subject: Subject, evaluator: Evaluator) -> str | None:
    """Only roots and parameters are judged, as anything deeper may be what the action is about to add."""
    if unknown := set(members_of("$params", expression)) - arguments.keys():
        return f"`$params.{min(unknown)}`, which is no parameter"
    tracker = subject.tracker
    with subject:
        subject.mark(tracker.model)
        condition = Condition(expression, subject, evaluator, has_before=True)
        condition.names = {"$params": arguments, "$result": None}
        missing = (await condition.evaluate(dispatched=False)).missing
    bound = {keys.split(binding.key)[0] for binding in tracker.offered[0].bindings}
    return next((f"`{m.key}`, which does not exist" for m in missing if not m.parent and m.name not in bound), None)


async def _fault(action: DeclaredAction, subject: Subject, evaluator: Evaluator) -> str | None:
    tracker = subject.tracker
    arguments = {
        p.name: next(
            v for v in (p.default_value, *(p.allowed_values or ()), p.minimum, _SAMPLES[p.type_name]) if v is not None
        )
        for p in action.schema.parameters
    }

    async def rehearsal() -> Judged:
        await tracker.model.refresh(fresh=False)
        return Judged(Call(action.schema.name, arguments, TIMEOUT_MS, dry_run=True), tracker.model.ledger.sequence)

    try:
        if action.postcondition and (fault := await _misspelt(action.postcondition, arguments, subject, evaluator)):
            return f"its postcondition reads {fault}"
        await call(subject, rehearsal)
    except (NspError, TimeoutError) as error:
        return tracker.explained(error).message
    except NoAnswerError as error:
        return tracker.redactor.message(str(error))
    return None
