"""`nsp actions`, `nsp run` and `nsp verify`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from nsp_client import ActionResponse, ActionSchema, FieldChange, Outcome, VerificationResult
from nsp_server.cli.apps import connected
from nsp_server.cli.arguments import parameters_from
from nsp_server.cli.completion import complete_action, complete_parameter
from nsp_server.cli.output import (
    App,
    Exit,
    Json,
    Window,
    echo,
    literal,
    print_json,
    print_table,
    safe,
    styled,
)

MAX_SHOWN_CHANGES = 20


def print_actions(schemas: dict[str, ActionSchema]) -> None:
    rows = ((name, action.reversibility, action.signature, action.description) for name, action in schemas.items())
    print_table(("ACTION", "REVERSIBILITY", "SIGNATURE", "DESCRIPTION"), rows)


def verdict_line(verdict: VerificationResult) -> str:
    if not verdict.expression:
        return f"{styled('not checked', 'yellow')}: it has no postcondition, and no --verify was given"
    return (
        f"{styled('passed', 'green') if verdict.passed else styled('not passed', 'red')}: {safe(verdict.explanation)}"
    )


def result_lines(result: ActionResponse) -> Iterator[str]:
    outcome = "would run" if result.success and not result.executed else result.outcome
    yield f"{safe(result.action)} {styled(outcome, 'green' if result.success else 'red')} in {result.latency_ms} ms"
    if result.result is not None:
        yield f"  returned {literal(result.result)}"
    if result.verification is not None:
        yield f"  {verdict_line(result.verification)}"
    elif result.error_message:
        yield f"  {safe(result.error_message)}"
    shown = result.changed_fields[:MAX_SHOWN_CHANGES]
    yield from map(_change_line, shown)
    if result.changed_count > len(shown):
        yield f"  …and {result.changed_count - len(shown):,} more changes"


def _change_line(change: FieldChange) -> str:
    before = "(none)" if change.added else literal(change.before, 60)
    return f"  {safe(change.path)}: {before} → {'(removed)' if change.removed else literal(change.after, 60)}"


def actions(app: App, window: Window = None, as_json: Json = False) -> None:
    """List what an app can be asked to do."""
    with connected() as client:
        schemas = client.attach(app, window_id=window).actions
    if as_json:
        print_json(schemas)
    else:
        print_actions(schemas)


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
    verify: Annotated[
        str | None, typer.Option(metavar="EXPRESSION", help="Must hold afterwards; `before` is the state before.")
    ] = None,
    verify_timeout_ms: Annotated[int, typer.Option(help="How long to wait for that.")] = 5000,
    precondition: Annotated[
        str | None, typer.Option(metavar="EXPRESSION", help="Must hold, or nothing is run.")
    ] = None,
    idempotency_key: Annotated[str | None, typer.Option(help="A repeat with this key runs nothing.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Make every check, and run nothing.")] = False,
    timeout_ms: Annotated[int, typer.Option(help="How long to wait for the app's answer.")] = 20_000,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Run an action, and check --verify or else its postcondition. Exits with 1 on failure, 5 if that is unknown."""
    with connected() as client:
        session = client.attach(app, window_id=window)
        result = session.execute(
            action,
            parameters_from(pairs or [], params, session.state.action(action)),
            verify=True,
            verify_expression=verify,
            verify_timeout_ms=verify_timeout_ms,
            auto_refresh=False,
            precondition=precondition,
            idempotency_key=idempotency_key,
            dry_run=dry_run,
            timeout_ms=timeout_ms,
        )
    if as_json:
        print_json(result)
    else:
        echo("\n".join(result_lines(result)))
    if not result.success:
        raise typer.Exit(Exit.UNKNOWN if result.outcome == Outcome.UNKNOWN else Exit.NEGATIVE)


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
