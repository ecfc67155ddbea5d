"""Runs an action for an agent, behind the user's consent, and replies so that no read need follow."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from nsp_client.agents import changes, outcomes, screen_views
from nsp_client.agents.consent import STEPS, Ask, Consent
from nsp_client.agents.outline import identity
from nsp_client.agents.reply import DATA_BYTES, Reply
from nsp_client.agents.screen_views import total
from nsp_client.agents.sketch import clip, sketch
from nsp_client.errors import NSPError, NSPTargetError
from nsp_client.results import ActionResponse, Outcome
from nsp_client.screen import Options, ScreenState
from nsp_client.session import NSPSession
from nsp_client.state import Reversibility

Attach: TypeAlias = Callable[[str], Awaitable[NSPSession]]

MODEL_BYTES = 1500
# After real input the screen tells most of it, and the model adds only its new and removed rows.
MODEL_BYTES_AFTER_INPUT = 300
PASSING_LINES = 3
MAX_REMEMBERED = 32


class Call(NamedTuple):
    action: str
    parameters: dict[str, Any]
    options: Options


class Actor:
    """Remembers each screen as the agent last saw it, and tells only what is new."""

    def __init__(self, attach: Attach | None, consent: Consent) -> None:
        self._attach = attach
        self._consent = consent
        self._seen: dict[str, ScreenState] = {}

    async def look(self, session: NSPSession) -> ScreenState:
        screen = await session.screen.read()
        self._seen.pop(session.app_id, None)
        self._seen[session.app_id] = screen
        if len(self._seen) > MAX_REMEMBERED:
            del self._seen[next(iter(self._seen))]
        return screen

    async def act(self, session: NSPSession, call: Call, ask: Ask) -> tuple[Reply, ActionResponse | None]:
        """A refusal raises; but a target that was not found is answered with what is there instead."""
        before = session.state.objects
        try:
            response = await self.execute(session, call, ask)
        except NSPTargetError as error:
            said = clip(error.message, DATA_BYTES // 3)
            lines, advice = await self._screen(session, None, DATA_BYTES - total([said]))
            return Reply(f"Error ({error.code}): no input was sent.", [said, *lines], advice, error.code), None
        if call.options.get("dry_run"):
            return Reply("Dry run: every check passed, and nothing ran."), response
        return await self._report(session, call, response, before), response

    async def execute(self, session: NSPSession, call: Call, ask: Ask) -> ActionResponse:
        action, parameters, options = call
        schema = session.actions.get(action)
        if action == STEPS and not self._consent.may_leave_app(session, parameters):
            parameters = parameters | {"same_app": True}

        async def run(**overrides: Any) -> ActionResponse:
            # On for every write, so that a signature's postcondition is checked. A hover need not change anything.
            is_quiet = action.startswith("screen.") or (schema and schema.reversibility == Reversibility.READ)
            given: dict[str, Any] = {"auto_refresh": not action.startswith("screen."), **options, **overrides}
            return await session.execute(action, parameters, verify=None if is_quiet else True, **given)

        if self._consent.question(session, action, call.parameters) and not options.get("dry_run"):
            # The user is not asked about what would be refused. A repeat's checks may have ceased to hold.
            if not (options.get("idempotency_key") and (options.get("precondition") or not schema)):
                await run(dry_run=True, idempotency_key=None)
            await self._consent.obtain(session, action, call.parameters, ask)
        return await run(idempotency_key=None) if options.get("dry_run") else await run()

    async def _report(self, session: NSPSession, call: Call, response: ActionResponse, before: dict[str, Any]) -> Reply:
        steps, schema = call.parameters.get("steps"), session.actions.get(call.action)
        count = len(steps) if call.action == STEPS and steps else len(schema.steps) if schema else 0
        heading = outcomes.heading(response, count)
        lines = list(outcomes.lines(response, session.state.context.url))
        is_input = call.action.startswith("screen.") or bool(count)
        effects, advice = response.effects, ""
        model: list[str] = []
        # A new page's whole model is no effect worth telling.
        if response.changed_fields and not (is_input and (effects.navigated_to or effects.opened)):
            if before and session.state.objects is before:
                with suppress(NSPError):
                    await session.refresh()
            after = session.state.objects if before and session.state.objects is not before else None
            clues = [call.parameters, call.options.get("verify_expression")]
            told = changes.told(response.changed_fields, before, after, clues)
            if is_input and (effects.appeared or effects.disappeared):
                told = [change for change in told if change.is_row]
            room = min(MODEL_BYTES_AFTER_INPUT if is_input else MODEL_BYTES, (DATA_BYTES - total(lines)) // 2)
            model = outcomes.changed(told, room)
        if not is_input and response.outcome != Outcome.UNKNOWN:
            heading += f" Keys changed: {max(response.changed_count, len(response.changed_fields))}."
        if is_input or effects.appeared or effects.disappeared or effects.opened or effects.dialog is not None:
            screen, advice = await self._screen(session, response, DATA_BYTES - total(lines + model))
            lines += screen
        return Reply(heading, lines + model, advice, "ok" if response.success else response.outcome)

    async def _screen(self, session: NSPSession, response: ActionResponse | None, room: int) -> tuple[list[str], str]:
        """The lines that are news to the agent, and advice."""
        effects = None if response is None else response.effects
        opened = [f"opened app: {sketch(app_id, 60)}" for app_id in effects.opened[-4:]] if effects else []
        with suppress(NSPError):
            if effects and effects.opened and self._attach:
                screen = await self.look(await self._attach(effects.opened[-1]))
                head = [*opened[:-1], identity(screen.state)]
                shown = screen_views.outline(screen, room - total(head))
                return head + shown, f"This is another app: pass its id. {advice_on(screen, shown)}".strip()
            seen, screen = self._seen.get(session.app_id), await self.look(session)
            url = screen.state.context.url
            head = opened + [f"url: {sketch(url, 200)}"] * bool(url and (seen is None or url != seen.state.context.url))
            # A toast may have come and gone by now.
            passing = [text for text in effects.appeared if _has_gone(text, screen)] if effects else []
            head += (f"briefly: {sketch(text, 160)}" for text in passing[:PASSING_LINES])
            room -= total(head) + 10
            shown, is_whole = screen_views.news(seen, screen, room)
            if not (shown or head):
                return [], "The screen is as before."
            return head + ["screen:"] * (is_whole and len(shown) > 1) + shown, advice_on(screen, shown)
        return outcomes.as_reported(effects, room) if effects else [], ""


def advice_on(screen: ScreenState, shown: list[str]) -> str:
    if screen_views.has_browser_dialog(screen):
        return "The browser's own dialog is open, and waits for `answer`."
    has_gaps = any(line.startswith("…") for line in shown)
    if has_gaps:
        return "… is left out: target it by name, search for it, or page through prefix `screen`."
    is_repeated = any(line.startswith("(") for line in shown)
    return "Target what is as before by name, since its REFs are new." if is_repeated else ""


def _has_gone(appeared: str, screen: ScreenState) -> bool:
    is_text = not (appeared.startswith("…") or (appeared[:1] == "e" and appeared.partition(" ")[0][1:].isdigit()))
    start = appeared.removesuffix("…")
    return is_text and start not in screen.text and not any(start in text for text in screen.dialogs)
