"""`nsp learn`."""

import sys
from contextlib import suppress
from typing import Annotated, Any

import typer

from nsp_client import BlockingSession, LearnedAction, NSPError
from nsp_server.cli.apps import connected
from nsp_server.cli.arguments import named
from nsp_server.cli.output import App, Json, Window, echo, literal, print_json, safe, styled, usage_error


def learn(
    app: App,
    name: Annotated[str, typer.Argument(help="The new action's name.")],
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="What may vary, with the value used now. Repeatable.")
    ] = None,
    action_id: Annotated[
        list[str] | None, typer.Option(help="Learn from this entry of the journal instead. Repeatable, in order.")
    ] = None,
    description: Annotated[str, typer.Option(help="What the action does.")] = "",
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Record what you do in an app until you press Enter here, and save it as an action with a postcondition."""
    parameters: dict[str, Any] = named(param or [])
    with connected(show_progress=False) as client:
        session = client.attach(app, window_id=window, model=False)
        if action_id:
            learned = session.learn(name, action_id, parameters, description=description)
        else:
            learned = _from_recording(session, name, parameters, description)
    if as_json:
        print_json(learned)
        return
    echo(f"Learned {styled(safe(name), bold=True)}, in {safe(learned.path)}:")
    for number, step in enumerate(learned.steps, 1):
        echo(f"  {number}. {safe(step.get('action'))} {literal(step.get('parameters', {}), 200)}")
    echo(f"  proved by: {safe(' '.join(learned.postcondition.splitlines()))}")
    pairs = "".join(f" {parameter.name}=…" for parameter in learned.action.parameters)
    echo(safe(f"Run it with: nsp run {session.app_id} {name}{pairs}"))


def _from_recording(session: BlockingSession, name: str, parameters: dict[str, Any], description: str) -> LearnedAction:
    recording = session.record()
    try:
        using = "".join(f", with {literal(value)} as {key}" for key, value in parameters.items())
        echo(safe(f"Recording. Do the task in {session.app_name}{using}; then press Enter here."), err=True)
        while sys.stdin.readline():
            try:
                return session.learn(name, recording, parameters, description=description)
            except NSPError as error:
                # The recording is still there, so the person need not do it all again.
                if error.code != "invalid_request" or not sys.stdin.isatty():
                    raise
                echo(safe(f"{error} Still recording: Enter tries again, and Ctrl-C gives up."), err=True)
        raise usage_error("The input ended before Enter, so nothing was saved.")
    except BaseException:
        with suppress(NSPError):
            session.record(recording.recording_id, discard=True)
        raise
