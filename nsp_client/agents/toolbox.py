"""Runs the tools that concern one app, and keeps what cannot be undone behind the user's consent."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeAlias

from nsp_client.agents import pages, reports, tools
from nsp_client.agents.outline import outline, roots
from nsp_client.agents.reply import Refusal, Reply
from nsp_client.agents.search import search
from nsp_client.agents.sketch import clip, sketch
from nsp_client.errors import NSPError, NSPInvalidRequestError, NSPNotFoundError
from nsp_client.results import ActionResponse
from nsp_client.session import NSPSession
from nsp_client.state import ActionSchema, Reversibility, SubstrateState

Consent: TypeAlias = Callable[[str], Awaitable[bool]]
"""Puts a question to the user, and gives the answer."""

RESERVED_ACTIONS = {
    "jvm": ("__jvm_invoke__(class, method, args, instance?)",),
    "clr": ("__clr_invoke__(type, method, args, instance?)", "__clr_heap_walk__(include_prefix, max_instances)"),
}
_RESERVED_NAMES = {call.partition("(")[0] for calls in RESERVED_ACTIONS.values() for call in calls}
QUESTION_BYTES = 8000
SHORTEST_WAIT_MS = 100


@dataclass(frozen=True)
class Policy:
    # Asked before each irreversible action. It may raise a `Refusal` to say why nobody can be asked.
    consent: Consent
    allow_invoke: bool = False


async def granted(_: str) -> bool:
    return True


async def run(tool: tools.Tool, session: NSPSession, policy: Policy) -> Reply:
    """`session.state` must be current. A refusal raises."""
    match tool:
        case tools.GetState():
            return await _get_state(tool, session)
        case tools.SearchState():
            return search(await _under(session, tool.prefix), tool.query, tool.page)
        case tools.ListActions():
            reply = reports.actions(session.actions.values(), session.confidence, tool.query, tool.page)
            reserved = RESERVED_ACTIONS.get(session.state.runtime) if policy.allow_invoke else None
            also = f" Any method can be called with {' or '.join(reserved)}." if reserved else ""
            return Reply(reply.heading, reply.lines, (reply.advice + also).strip())
        case tools.Verify():
            return reports.verification(await session.verify(tool.expression, tool.timeout_ms))
    assert isinstance(tool, tools.ExecuteAction)
    return reports.outcome(await _execute(tool, session, policy))


async def _get_state(tool: tools.GetState, session: NSPSession) -> Reply:
    if tool.expression and tool.prefix:
        raise Refusal(
            "Give `prefix` or `expression`, not both. An expression starts from the roots.", "invalid_request"
        )
    if tool.expression:
        return await _evaluate(session, tool.expression)
    if tool.prefix:
        return pages.part(await _under(session, tool.prefix), tool.prefix, tool.page)
    return outline(session.state) if tool.page == 1 else roots(session.state, tool.page)


async def _under(session: NSPSession, prefix: str) -> SubstrateState:
    if not prefix:
        return session.state
    state = await session.read(prefix)
    if not (state.objects or any(cut.path.startswith(prefix) for cut in state.truncated)):
        raise pages.no_such_key(session.state, prefix)
    return state


async def _evaluate(session: NSPSession, expression: str) -> Reply:
    try:
        # In a list, even a false value passes at once, and only a throw waits.
        verdict = await session.verify(f"[({expression.rstrip().rstrip(';')}\n)]", SHORTEST_WAIT_MS)
    except NSPInvalidRequestError:
        # The position in the message must be one in the model's own text.
        verdict = await session.verify(expression, SHORTEST_WAIT_MS)
        return reports.answer(verdict.computed_value)
    if not verdict.passed:
        raise NSPError(f"The expression threw: {reports.findings(verdict)}", "expression_threw")
    value = verdict.computed_value[0]
    return reports.answer(value, reports.findings(verdict) if "does not exist" in verdict.explanation else "")


async def _execute(tool: tools.ExecuteAction, session: NSPSession, policy: Policy) -> ActionResponse:
    is_reserved = tool.action in _RESERVED_NAMES
    if is_reserved and not policy.allow_invoke:
        raise Refusal(
            f"{tool.action} can call any method, and is off. The user can turn it on with `nsp mcp --allow-invoke`.",
            "forbidden",
        )

    async def execute(*, dry_run: bool) -> ActionResponse:
        return await session.execute(
            tool.action,
            tool.parameters,
            # On for every write, so that a signature's postcondition is checked.
            verify=None if schema and schema.reversibility == Reversibility.READ else True,
            verify_expression=tool.verify_expression,
            verify_timeout_ms=tool.verify_timeout_ms,
            precondition=tool.precondition,
            idempotency_key=None if dry_run else tool.idempotency_key,
            dry_run=dry_run,
        )

    schema = session.actions.get(tool.action)
    if tool.dry_run or (schema and not schema.is_destructive):
        return await execute(dry_run=tool.dry_run)
    if policy.consent is not granted or not (schema or is_reserved):
        # The user is not asked about what would be refused. A repeat's precondition may have ceased to hold.
        if not (tool.idempotency_key and tool.precondition and schema):
            await execute(dry_run=True)
        if not (is_reserved or tool.action in session.actions):
            raise NSPNotFoundError(f"`{tool.action}` is not among the app's actions.", "action_not_available")
        if not await policy.consent(_question(tool, session, schema)):
            raise Refusal("The user did not consent, so nothing ran. Do not try another way.", "consent_declined")
    return await execute(dry_run=False)


def _question(tool: tools.ExecuteAction, session: NSPSession, schema: ActionSchema | None) -> str:
    where = session.state.context.url or f"pid {session.pid}"
    lines = [
        "Allow this action? It may not be possible to undo it.",
        f"App: {sketch(session.app_name, 120)} ({clip(where, 200)})",
        f"Action: {clip(tool.action, 400)}",
        f"Parameters: {sketch(tool.parameters, QUESTION_BYTES)}",
        *([f"Described as: {sketch(schema.description, 300)}"] if schema and schema.description else []),
    ]
    return "\n".join(lines)
