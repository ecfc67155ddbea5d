"""The checks on an action that need nothing but its schema and the request."""

import json
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches

from msgspec import Struct, field

from nsp_server.access.guard import require
from nsp_server.access.keys import Scope
from nsp_server.engine.subject import Subject
from nsp_server.engine.tracker import Tracker
from nsp_server.model.actions import GATES, ActionSchema, Parameter, Reversibility
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import ExecuteRequest
from nsp_server.model.steps import Step
from nsp_server.model.values import Value, type_name
from nsp_server.screen import actions as screen_actions
from nsp_server.signatures import templates

_SCOPES = {
    Reversibility.READ: Scope.READ,
    Reversibility.REVERSIBLE_WRITE: Scope.WRITE,
    Reversibility.IRREVERSIBLE_WRITE: Scope.IRREVERSIBLE,
}


def _suggestion(name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(name[:100], list(known), n=1)
    return f" Did you mean `{nearest[0]}`?" if nearest else ""


async def admit_fresh(request: ExecuteRequest, subject: Subject) -> ActionSchema:
    """As `admit`, on a recent state. Nothing is refused on the word of a cached one."""
    tracker = subject.tracker
    if _operation(request.action, tracker):
        return await admit(request, subject)
    if await tracker.model.refresh(fresh=request.fresh_state):
        with suppress(NspError):
            return await admit(request, subject)
        await tracker.model.refresh(fresh=True)
    return await admit(request, subject)


async def admit(request: ExecuteRequest, subject: Subject) -> ActionSchema:
    """The action's schema, if this key may run it on this state."""
    tracker, key = subject.tracker, subject.key
    facets = tracker.model.ledger.facets
    if reserved := tracker.connection.reserved_actions.get(request.action):
        require(key, Scope.INVOKE)
        tracker.redactor.check_instance(request.parameters.get("instance"), tracker.model.ledger.values)
        return reserved
    # These rest on the screen or on the app's word, or gate each step, so the model's confidence does not gate them.
    operation = _operation(request.action, tracker)
    schema = operation or facets.actions.get(request.action) or tracker.model.unlisted(request.action)
    methods = {} if schema else await tracker.model.methods_at(request.action.rpartition(".")[0])
    if (schema := schema or methods.get(request.action)) is None:
        known = (*methods, *facets.actions)
        raise NspError(
            Code.ACTION_NOT_AVAILABLE,
            f"{facets.app_name} has no action `{request.action}`.{_suggestion(request.action, known)} "
            f"`nsp actions {facets.app_id}` lists them.",
        )
    require(key, _SCOPES[schema.reversibility])
    if request.verify is False and schema.reversibility == Reversibility.IRREVERSIBLE_WRITE:
        raise NspError(
            Code.IRREVERSIBLE_NOT_CONFIRMED,
            f"`{schema.name}` cannot be undone, so it must be verified. Leave `verify` out, or set it to true.",
        )
    if not (operation or schema.is_ungated) and facets.confidence < (needed := GATES[schema.reversibility]):
        raise NspError(
            Code.CONFIDENCE_TOO_LOW,
            f"`{schema.name}` is a {schema.reversibility} action, which needs a confidence of {needed:.2f}, and the "
            f"state has {facets.confidence:g}. Let the app load, name its data in a signature, or use its screen.",
        )
    return schema


def _operation(action: str, tracker: Tracker) -> ActionSchema | None:
    """An app with no screen does not list `screen.steps`, and can run its functions by it all the same."""
    return screen_actions.STEPS_SCHEMA if action == screen_actions.STEPS else tracker.operations().get(action)


def postcondition(action: str, tracker: Tracker) -> str | None:
    signature = tracker.model.intake.signature
    declared = tracker.learned.get(action) or (signature.actions.get(action) if signature else None)
    return declared.postcondition if declared else None


class Plan(Struct, frozen=True):
    steps: list[Step] = field(default_factory=list)
    same_app: bool = False
    is_learned: bool = False
    start: str | None = None


def plan_of(schema: ActionSchema, given: dict[str, Value], tracker: Tracker) -> Plan:
    """The steps of an action that has some, checked as far as they can be."""
    if learned := tracker.learned.get(schema.name):
        given = {parameter.name: given.get(parameter.name, "") for parameter in schema.parameters}
        start, *steps = templates.filled([Step("screen.goto", {"url": learned.start}), *learned.steps], given)
        plan = Plan(steps, is_learned=True, start=start.parameters["url"])
    elif schema.name == screen_actions.STEPS:
        asked = screen_actions.parse_steps(given)
        plan = Plan(asked.steps, asked.same_app)
    else:
        return Plan()
    for number, step in enumerate(plan.steps, 1):
        if screen_actions.is_operation(step.action):
            try:
                screen_actions.parse(step.action, {k: v for k, v in step.parameters.items() if v is not None})
            except NspError as error:
                raise NspError(error.code, f"Nothing was run. In step {number}, {error.message}") from None
    return plan


def arguments(schema: ActionSchema, given: dict[str, Value]) -> dict[str, Value]:
    """The parameters, checked and in call order."""
    names = [parameter.name for parameter in schema.parameters]
    if (unknown := next((name for name in given if name not in names), None)) is not None:
        raise _invalid(schema, f"has no parameter `{unknown[:100]}`.{_suggestion(unknown, names)}")
    ordered = {}
    for parameter in schema.parameters:
        value = given.get(parameter.name)
        if value is None and not (parameter.type_is_guess and parameter.name in given):
            value = parameter.default_value
            if value is None and parameter.required:
                raise _invalid(schema, f"needs the parameter `{parameter.name}`.")
            if value is None:
                continue
        elif fault := _fault(parameter, value):
            raise _invalid(schema, f"needs `{parameter.name}` to be {fault}.")
        ordered[parameter.name] = value
    return ordered


def _fault(parameter: Parameter, value: Value) -> str | None:
    kind = type_name(value)
    if kind != parameter.type_name and not parameter.type_is_guess:
        return f"of type {parameter.type_name}, not {kind}"
    allowed = parameter.allowed_values
    if allowed and not any(value == choice and kind == type_name(choice) for choice in allowed):
        return f"one of {json.dumps(allowed[:50], ensure_ascii=False)}"
    if kind == "number" and parameter.minimum is not None and not value >= parameter.minimum:
        return f"at least {parameter.minimum}"
    if kind == "number" and parameter.maximum is not None and not value <= parameter.maximum:
        return f"at most {parameter.maximum}"
    return None


def _invalid(schema: ActionSchema, fault: str) -> NspError:
    return NspError(Code.INVALID_REQUEST, f"`{schema.name}` {fault} It takes {schema.signature}.")
