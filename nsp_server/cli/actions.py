"""`nsp actions`, `nsp run` and `nsp verify`."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from nsp_client import ActionResponse, ActionSchema, VerificationResult
from nsp_client.agents import outcomes, tools
from nsp_client.agents.acting import Call
from nsp_client.agents.changes import Change, told
from nsp_client.screen import Options
from nsp_client.state import ranked
from nsp_server.cli.apps import connected
from nsp_server.cli.arguments import DryRun, IdempotencyKey, Precondition, Verify, VerifyTimeout, parameters_from
from nsp_server.cli.completion import complete_action, complete_parameter
from nsp_server.cli.output import (
    App,
    Exit,
    Json,
    Window,
    echo,
    is_terminal,
    literal,
    print_json,
    print_table,
    safe,
    styled,
)
from nsp_server.cli.replies import Brief, Page, act, answer, end_with, print_reply

MAX_SHOWN_ACTIONS = 30
MAX_SHOWN_CHANGES = 20
EFFECTS_BYTES = 1000


def print_actions(schemas: Iterable[ActionSchema]) -> None:
    rows = ((action.name, action.reversibility, action.signature, action.description) for action in schemas)
    print_table(("ACTION", "REVERSIBILITY", "SIGNATURE", "DESCRIPTION"), rows)


def verdict_line(verdict: VerificationResult) -> str:
    if not verdict.expression:
        return f"{styled('not checked', 'yellow')}: it has no postcondition, and no --verify was given"
    return (
        f"{styled('passed', 'green') if verdict.passed else styled('not passed', 'red')}: {safe(verdict.explanation)}"
    )


def result_lines(result: ActionResponse, changes: list[Change] | None = None) -> Iterator[str]:
    outcome = "would run" if result.success and not result.executed else result.outcome
    yield f"{safe(result.action)} {styled(outcome, 'green' if result.success else 'red')} in {result.latency_ms} ms"
    if result.result is not None:
        kept = f" (as {safe(result.result_key)})" if result.result_key else ""
        yield f"  returned {literal(result.result)}{kept}"
    if result.verification is not None and (result.success or result.verification.expression):
        yield f"  {verdict_line(result.verification)}"
    elif result.error_message:
        yield f"  {safe(result.error_message)}"
    changes = told(result.changed_fields) if changes is None else changes
    effects = [*outcomes.effect_lines(result, None), *outcomes.as_reported(result.effects, EFFECTS_BYTES)]
    yield from (f"  {line}" for line in (*effects, *changes[:MAX_SHOWN_CHANGES]))
    if len(changes) > MAX_SHOWN_CHANGES or result.changed_count > len(result.changed_fields):
        yield f"  …{result.changed_count:,} keys changed in all"


def actions(
    app: App,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="Only those whose name or description has these.")
    ] = None,
    whole: Annotated[bool, typer.Option("--all", help="All of them, even at a terminal.")] = False,
    brief: Brief = False,
    page: Page = 1,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """List an app's functions and learned actions, best first. `nsp actions APP screen` lists the screen's."""
    query = " ".join(words or ())
    with connected() as client:
        session = client.attach(app, window_id=window)
        if not as_json and (brief or page > 1):
            print_reply(answer(client, session, tools.ListActions(session.app_id, query, page)), for_model=brief)
            return
    found = ranked(session.actions.values(), query)
    if as_json:
        print_json({action.name: action for action in found} | ({} if query else session.actions))
        return
    shown = found[: None if whole or not is_terminal() else MAX_SHOWN_ACTIONS]
    print_actions(shown)
    if len(shown) < len(found):
        echo(f"…and {len(found) - len(shown):,} more. Give words to narrow them, or --all.")


def run(
    app: App,
    action: Annotated[str, typer.Argument(help="A name that `nsp actions` lists.", autocompletion=complete_action)],
    pairs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME=VALUE]...",
            help="Read as JSON where that loses nothing, unless it is declared a string.",
            autocompletion=complete_parameter,
        ),
    ] = None,
    params: Annotated[str | None, typer.Option(metavar="JSON", help="The parameters as one object.")] = None,
    verify: Verify = None,
    verify_timeout_ms: VerifyTimeout = 5000,
    precondition: Precondition = None,
    idempotency_key: IdempotencyKey = None,
    dry_run: DryRun = False,
    timeout_ms: Annotated[int, typer.Option(help="How long to wait for the app's answer.")] = 20_000,
    brief: Brief = False,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Run an action, and check --verify or else its postcondition. Exits with 1 on failure, 5 if that is unknown."""
    options = Options(
        verify_expression=verify,
        verify_timeout_ms=verify_timeout_ms,
        precondition=precondition,
        idempotency_key=idempotency_key,
        dry_run=dry_run,
        timeout_ms=timeout_ms,
    )
    with connected() as client:
        # The model cannot be read while the browser shows a dialog.
        session = client.attach(app, window_id=window, model=not action.startswith("screen."))
        parameters, before = parameters_from(pairs or [], params, session.state.action(action)), session.state.objects
        if brief and not as_json:
            act(client, session, Call(action, parameters, options), as_json=False)
            return
        result = session.execute(action, parameters, verify=True, auto_refresh=not as_json, **options)
    if as_json:
        print_json(result)
    else:
        after = session.state.objects if session.state.objects is not before else None
        echo("\n".join(result_lines(result, told(result.changed_fields, before, after, [parameters, verify]))))
    end_with(result)


def verify(
    app: App,
    expression: Annotated[str, typer.Argument(help="JavaScript, such as 'inbox.unread_count === 0'.")],
    timeout_ms: Annotated[int, typer.Option(help="How long to wait for it to hold.")] = 5000,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Wait for an expression over an app's state to hold. Exits with 1 if it does not."""
    with connected() as client:
        verdict = client.attach(app, window_id=window).verify(expression, timeout_ms)
    if as_json:
        print_json(verdict)
    else:
        echo(verdict_line(verdict))
    if not verdict.passed:
        raise typer.Exit(Exit.NEGATIVE)
