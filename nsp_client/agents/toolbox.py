"""Runs the tools that concern one app."""

import base64
from collections import defaultdict, deque
from contextlib import suppress
from itertools import dropwhile
from typing import Any

from nsp_client.agents import outcomes, pages, reports, screen_views, tools
from nsp_client.agents.acting import Actor, Attach, Call, advice_on
from nsp_client.agents.consent import RESERVED_ACTIONS, STEPS, Ask, Consent
from nsp_client.agents.outline import identity, outline, roots
from nsp_client.agents.reply import DATA_BYTES, Refusal, Reply
from nsp_client.agents.search import search
from nsp_client.errors import NSPError, NSPInvalidRequestError
from nsp_client.results import ActionResponse, Outcome
from nsp_client.screen import Options, step_from
from nsp_client.session import NSPSession
from nsp_client.state import Reversibility, SubstrateState, ranked

SHORTEST_WAIT_MS = 100
# Beside a screen, the model gets only enough of an outline to show where to read on.
MODEL_BYTES = 480
MAX_REMEMBERED_CALLS = 100


class Toolbox:
    """`attach` gives the session of an app that an action opened."""

    def __init__(self, attach: Attach | None, consent: Consent) -> None:
        self.actor = Actor(attach, consent)
        self._consent = consent
        # The app's id and the action's, for each write since the last `learn`. A tab keeps them from site to site.
        self._done: dict[str, deque[tuple[str, str]]] = defaultdict(lambda: deque(maxlen=MAX_REMEMBERED_CALLS))

    async def run(self, tool: tools.Tool, session: NSPSession, ask: Ask) -> Reply:
        """A refusal raises."""
        match tool:
            case tools.GetState():
                return await self._get_state(tool, session)
            case tools.SearchState():
                return await search(session, tool.query, tool.prefix, tool.page)
            case tools.ListActions():
                await session.refresh()
                reply = reports.actions(session.actions.values(), session.confidence, tool.query, tool.page)
                reserved = RESERVED_ACTIONS.get(session.state.runtime) if self._consent.allow_invoke else None
                also = f" Any method can be called with {' or '.join(reserved)}." if reserved else ""
                return Reply(reply.heading, reply.lines, (reply.advice + also).strip())
            case tools.Verify():
                return reports.verification(await session.verify(tool.expression, tool.timeout_ms))
            case tools.Learn():
                return await self._learn(tool, session)
            case tools.Operate():
                options = Options(verify_expression=tool.verify_expression, timeout_ms=tool.timeout_ms)
                options["verify_timeout_ms"] = tool.timeout_ms
                return await self.act(session, call_of(tool.steps, options), ask)
        assert isinstance(tool, tools.ExecuteAction)
        options = Options(
            verify_expression=tool.verify_expression,
            verify_timeout_ms=tool.verify_timeout_ms,
            precondition=tool.precondition,
            idempotency_key=tool.idempotency_key,
            dry_run=tool.dry_run,
        )
        return await self.act(session, Call(tool.action, tool.parameters, options), ask)

    async def act(self, session: NSPSession, call: Call, ask: Ask) -> Reply:
        steps = call.parameters.get("steps") if call.action == STEPS else [{"action": call.action}]
        # Consent goes by what each function is declared to be now. Input needs no model.
        if not (isinstance(steps, list) and all(_is_input(step) for step in steps)):
            await session.refresh()
        schema = session.actions.get(call.action)
        reply, response = await self.actor.act(session, call, ask)
        is_read = schema and schema.reversibility == Reversibility.READ
        if response is not None and not is_read and (_has_run(response) or outcomes.steps_done(response)):
            self._done[_tab(session)].append((session.app_id, response.action_id))
        return reply

    async def overview(self, session: NSPSession, *, with_model: bool = True) -> Reply:
        """What a person sees, then the model."""
        screen = await self.actor.look(session)
        if screen_views.is_blank(screen):
            return outline(await session.refresh(), session.tree)
        head = [identity(screen.state), "screen:"]
        model = Reply("")
        # The model cannot be read while the browser shows a dialog.
        with suppress(NSPError):
            if with_model and ((await session.refresh()).objects or ranked(session.actions.values())):
                model = outline(session.state, session.tree, MODEL_BYTES + screen_views.total(head))
        data = ["data:", *model.lines[1:]] if model.lines else []
        shown = screen_views.outline(screen, DATA_BYTES - screen_views.total(head + data))
        advice = f"{advice_on(screen, shown)} {'For more data: page=2, or a prefix.' * bool(data)}".strip()
        return Reply(model.heading, head + shown + data, advice)

    async def _get_state(self, tool: tools.GetState, session: NSPSession) -> Reply:
        if tool.expression and tool.prefix:
            raise Refusal(
                "Give `prefix` or `expression`, not both. An expression starts from the roots.", "invalid_request"
            )
        if tool.expression:
            return reports.answer(*await evaluate(session, tool.expression))
        if tool.prefix in ("screen", "screen."):
            return screen_views.page(await self.actor.look(session), tool.page)
        if tool.prefix:
            return pages.part(await _under(session, tool.prefix), tool.prefix, tool.page)
        if tool.page == 1:
            return await self.overview(session)
        await session.refresh()
        return roots(session.tree, tool.page)

    async def _learn(self, tool: tools.Learn, session: NSPSession) -> Reply:
        done = self._done[_tab(session)]
        ids = [action_id for _, action_id in dropwhile(lambda entry: entry[0] != session.app_id, done)]
        if not ids or tool.calls > len(ids):
            raise Refusal(
                f"There are {len(ids)} calls to learn from. Do the task with operate or execute_action first.",
                "invalid_request",
            )
        learned = await session.learn(tool.name, ids[-tool.calls :], tool.parameters, description=tool.description)
        done.clear()
        return reports.learned(learned)


def call_of(short_steps: list[Any], options: Options) -> Call:
    """One step is sent as the action that it is."""
    steps = [step_from(_with_encoded_files(step)) for step in short_steps]
    if len(steps) == 1 and "verify_expression" not in steps[0]:
        return Call(steps[0]["action"], steps[0]["parameters"], options)
    return Call(STEPS, {"steps": steps}, options)


def _with_encoded_files(step: Any) -> Any:
    """A model can write a file's text far more surely than its base64."""

    def encoded(file: Any) -> Any:
        if not (isinstance(file, dict) and isinstance(file.get("text"), str)):
            return file
        return {"name": file.get("name"), "base64": base64.b64encode(file["text"].encode(errors="replace")).decode()}

    is_upload = isinstance(step, dict) and step.get("action") in ("upload", "screen.upload")
    return step | {"files": [*map(encoded, step["files"])]} if is_upload and type(step.get("files")) is list else step


def _tab(session: NSPSession) -> str:
    return session.state.context.window_id or session.app_id


def _has_run(response: ActionResponse) -> bool:
    return response.executed and response.outcome in (Outcome.SUCCEEDED, Outcome.UNVERIFIED)


def _is_input(step: Any) -> bool:
    action = step.get("action") if isinstance(step, dict) else None
    return isinstance(action, str) and action.startswith("screen.") and action != STEPS


async def _under(session: NSPSession, prefix: str) -> SubstrateState:
    state = await session.read(prefix)
    if not (state.objects or any(cut.path.startswith(prefix) for cut in state.truncated)):
        is_screen = prefix.startswith("screen.")
        raise pages.no_such_key((await session.screen.read()).state if is_screen else await session.refresh(), prefix)
    return state


async def evaluate(session: NSPSession, expression: str) -> tuple[Any, str]:
    """The value, and a note of any key that it missed."""
    try:
        # In a list, even a false value passes at once, and only a throw waits.
        verdict = await session.verify(f"[({expression.rstrip().rstrip(';')}\n)]", SHORTEST_WAIT_MS)
    except NSPInvalidRequestError:
        # The position in the message must be one in the model's own text.
        verdict = await session.verify(expression, SHORTEST_WAIT_MS)
        return verdict.computed_value, ""
    if not verdict.passed:
        raise NSPError(f"The expression has no value: {reports.findings(verdict)}", "expression_threw")
    return verdict.computed_value[0], reports.findings(verdict) if "does not exist" in verdict.explanation else ""
