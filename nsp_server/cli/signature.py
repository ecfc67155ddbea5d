"""`nsp signature draft` and `nsp signature check`."""

import re
from pathlib import Path
from typing import Annotated

import typer
from msgspec import Struct

from nsp_client import AppSummary, BlockingClient, SignatureTrial
from nsp_client.home import Home
from nsp_client.state import GATES, Reversibility
from nsp_server.cli.apps import connected
from nsp_server.cli.drafting import Draft
from nsp_server.cli.output import App, Exit, Json, Window, print_json, safe, styled, usage_error
from nsp_server.signatures import loader
from nsp_server.signatures.model import Signature

commands = typer.Typer(no_args_is_help=True, help="Write and test the files that tell NSP about one app.")


class Report(Struct):
    app: str
    trial: SignatureTrial
    faults: list[str]
    notes: list[str]


@commands.command()
def draft(
    app: App,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file. By default, the app's name in this folder.")
    ] = None,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Write a starting file from a running app. It holds the app's title and the names in its data, but no values."""
    with connected() as client:
        session = client.attach(app, window_id=window)
        summary = next(found for found in client.list_apps() if found.app_id == session.app_id)
        drafted = Draft(summary, session.schema())
        drafted.drop_faults(client.try_signature(session.app_id, drafted.text()))
    path = output or Path(f"{re.sub(r'[^a-z0-9]+', '-', drafted.name.lower())[:40].strip('-') or 'app'}.toml")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(drafted.text())
    except FileExistsError as error:
        raise usage_error(f"{path} exists, and is left as it is. Name a new file with --output.") from error
    except OSError as error:
        raise usage_error(f"{path} cannot be written: {error.strerror}. Name another with --output.") from error
    if as_json:
        print_json({"path": str(path), "bindings": len(drafted.bindings), "actions": len(drafted.actions)})
    else:
        typer.echo(safe(f"Wrote {path}: {len(drafted.bindings)} bindings, {len(drafted.actions)} actions."))
        typer.echo(safe(f"Edit it, test it with `nsp signature check`, then move it to {Home().signatures}."))


@commands.command()
def check(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    app: Annotated[
        str | None, typer.Argument(metavar="[APP]", help="By default, each running app that the file matches.")
    ] = None,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Test a file against a running app, without running its actions. Exits with 1 if there is a fault."""
    try:
        text = loader.read(file)
        signature = loader.parse(text, str(file))
    except loader.SignatureError as error:
        raise usage_error(str(error)) from error
    with connected() as client:
        if app is None:
            tried = {a.app_id: client.try_signature(a.app_id, text) for a in _candidates(client, signature)}
            trials = {name: trial for name, trial in tried.items() if trial.matched}
        else:
            trials = {app: client.try_signature(app, text, window_id=window)}
    reports = [_report(name, signature, trial) for name, trial in trials.items()]
    passed = bool(reports) and not any(report.faults for report in reports)
    if as_json:
        print_json({"passed": passed, "apps": reports})
    elif not reports:
        typer.echo(safe(f"{file} is well formed, but its [match] holds for no running app. `nsp apps` lists them."))
    else:
        for report in reports:
            _print(signature, report)
    if not passed:
        raise typer.Exit(Exit.NEGATIVE)


def _candidates(client: BlockingClient, signature: Signature) -> list[AppSummary]:
    if not signature.match.is_visible_from_outside:
        raise usage_error(f"{signature.path} matches by `has` alone, which means attaching to every app. Name one.")
    return [app for app in client.list_apps() if app.runtime == signature.match.runtime]


def _report(app: str, signature: Signature, trial: SignatureTrial) -> Report:
    if not trial.matched:
        return Report(app, trial, ["[match] does not hold for this app"], [])
    report = Report(app, trial, [], [])
    for binding in signature.bindings:
        if binding.key in trial.unresolved_keys:
            (report.faults if binding.required else report.notes).append(
                f"{binding.key}: there is nothing at `{binding.source}`"
            )
    for name, action in signature.actions.items():
        reversibility = Reversibility(action.schema.reversibility)
        if name in trial.action_faults:
            report.faults.append(f"{name}: {trial.action_faults[name]}")
        elif trial.confidence < GATES[reversibility]:
            report.faults.append(f"{name}: {reversibility} needs a confidence of {GATES[reversibility]:.2f}")
        elif reversibility != Reversibility.READ and not action.postcondition:
            report.notes.append(f"{name}: it has no postcondition, so its result is not proved")
    return report


def _print(signature: Signature, report: Report) -> None:
    trial = report.trial
    verdict = styled("failed", "red") if report.faults else styled("passed", "green")
    facts = [f"{trial.object_count:,} keys", f"{len(signature.actions)} actions", f"confidence {trial.confidence:.2f}"]
    facts += [f"view {trial.view}"] if trial.view else []
    typer.echo(
        f"{safe(signature.name)} on {safe(report.app)} {verdict}" + safe(f": {', '.join(facts)}") * trial.matched
    )
    for fault in report.faults:
        typer.echo(f"  {styled('fault', 'red')} {safe(fault)}")
    for note in report.notes:
        typer.echo(f"  {styled('note', 'yellow')}  {safe(note)}")
