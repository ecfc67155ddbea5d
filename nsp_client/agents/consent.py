"""What an agent may do unasked, and the one question that covers the rest of a call."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from nsp_client.agents.reply import Refusal
from nsp_client.agents.sketch import clip, sketch
from nsp_client.grants import Grants
from nsp_client.session import NSPSession

Ask: TypeAlias = Callable[[str], Awaitable[bool]]
"""Puts a question to the user, and gives their answer. It raises `UnansweredError` if there was none."""

RESERVED_ACTIONS = {
    "jvm": ("__jvm_invoke__(class, method, args, instance?)",),
    "clr": ("__clr_invoke__(type, method, args, instance?)", "__clr_heap_walk__(include_prefix, max_instances)"),
}
RESERVED_NAMES = {call.partition("(")[0] for calls in RESERVED_ACTIONS.values() for call in calls}
STEPS = "screen.steps"
QUESTION_BYTES = 8000

_HARMLESS = {"screen.hover", "screen.scroll", STEPS}


class UnansweredError(Exception):
    """The user said neither yes nor no."""

    def __init__(self, cause: str, code: str = "consent_required") -> None:
        self.cause = cause
        self.code = code


@dataclass
class Consent:
    allow_irreversible: bool = False
    allow_invoke: bool = False
    # Whether the app is in a browser that was opened for the agent, with an empty profile.
    is_own_browser: Callable[[NSPSession], bool] = lambda _: False
    grants: Grants = field(default_factory=Grants)
    _operable: set[tuple[str, str | int]] = field(default_factory=set)

    def may_leave_app(self, session: NSPSession, parameters: dict[str, Any]) -> bool:
        """Whether these steps may go on in another app, of which the user was not asked."""
        only_screen = all(name.startswith("screen.") for name in _actions_run(session, STEPS, parameters))
        return self.allow_irreversible or (only_screen and self.is_own_browser(session))

    def question(self, session: NSPSession, action: str, parameters: dict[str, Any]) -> str | None:
        """What the user has to agree to first, if anything."""
        names = list(dict.fromkeys(_actions_run(session, action, parameters)))
        if not self.allow_invoke and (reserved := RESERVED_NAMES.intersection(names)):
            raise Refusal(
                f"{min(reserved)} can call any method, and is off. The user can turn it on with "
                "`nsp mcp --allow-invoke`.",
                "forbidden",
            )
        operates = self._newly_operates(session, names)
        # One that is not listed, such as a method reached by its path, counts as irreversible.
        schemas = {name: session.actions.get(name) for name in names if not name.startswith("screen.")}
        irreversible = {name: schema for name, schema in schemas.items() if schema is None or schema.is_destructive}
        if self.allow_irreversible or not (operates or irreversible) or self.grants.until(session.app_id):
            return None
        lines = []
        if operates:
            lines.append(
                "Let the agent operate this app's controls? It can then do whatever you can do there, such as send, "
                "pay or delete, and you will not be asked again for this app while the agent is connected."
            )
        if irreversible:
            lines.append("Allow this action? It may not be possible to undo it.")
        where = session.state.context.url or f"pid {session.pid}"
        lines.append(f"App: {sketch(session.app_name, 120)} ({clip(where, 200)})")
        lines += [f"Action: {clip(action, 400)}", f"Parameters: {sketch(parameters, QUESTION_BYTES)}"]
        for name, schema in irreversible.items():
            if name != action:
                lines.append(f"It runs: {clip(name, 400)}")
            if schema and schema.description:
                lines.append(f"Described as: {sketch(schema.description, 300)}")
        return "\n".join(lines)

    async def obtain(self, session: NSPSession, action: str, parameters: dict[str, Any], ask: Ask) -> None:
        """Returns only if the action may run."""
        if (question := self.question(session, action, parameters)) is None:
            return
        try:
            is_allowed = await ask(question)
        except UnansweredError as error:
            raise Refusal(
                f"This needs the user's consent, and {error.cause}, so nothing ran. Do not try another way. The user "
                f"can consent with `nsp allow {session.app_id}` or in `nsp ui`, and you can then try again; or for "
                "good with `nsp mcp --allow-irreversible`.",
                error.code,
            ) from None
        if not is_allowed:
            raise Refusal("The user refused, so nothing ran. Do not try another way.", "consent_declined")
        if self._newly_operates(session, list(_actions_run(session, action, parameters))):
            self._operable.add(_instance(session))

    def _newly_operates(self, session: NSPSession, names: list[str]) -> bool:
        operates = any(name.startswith("screen.") and name not in _HARMLESS for name in names)
        return operates and _instance(session) not in self._operable and not self.is_own_browser(session)


def _instance(session: NSPSession) -> tuple[str, str | int]:
    """An app's id alone can pass to the same site in another browser, where the user is signed in."""
    return session.app_id, session.state.context.window_id or session.pid


def _actions_run(session: NSPSession, action: str, parameters: Any) -> Iterator[str]:
    """The action itself; or, for steps and for a learned action, those that it is made of."""
    if action == STEPS:
        steps = parameters.get("steps") if isinstance(parameters, dict) else None
        # The daemon refuses steps of any other shape.
        for step in steps if isinstance(steps, list) else ():
            if isinstance(step, dict):
                yield from _actions_run(session, str(step.get("action")), step.get("parameters"))
    elif (schema := session.actions.get(action)) and schema.steps:
        yield from schema.steps
    else:
        yield action
