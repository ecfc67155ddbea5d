"""`nsp apps`, `nsp attach` and `nsp detach`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

from nsp_client import BlockingClient, NSPError
from nsp_server.cli.output import App, Json, Window, print_json, print_table, safe

PROGRESS_EVERY_S = 0.5


@contextmanager
def connected() -> Iterator[BlockingClient]:
    """A client. While a call is slow, what the daemon is busy with shows on standard error."""
    done = threading.Event()

    def show_progress() -> None:
        shown: set[str] = set()
        with suppress(NSPError), BlockingClient() as observer:
            while not done.wait(PROGRESS_EVERY_S):
                lines = {
                    f"{a.app_name}: {a.status_detail}"
                    for a in observer.list_apps()
                    if a.probe_status == "active" and a.status_detail
                }
                for line in lines - shown:
                    print(safe(line), file=sys.stderr)
                shown = lines

    threading.Thread(target=show_progress, daemon=True).start()
    try:
        yield BlockingClient()
    finally:
        done.set()


def apps(as_json: Json = False) -> None:
    """List the running apps that NSP can read. Listing touches none of them."""
    found = BlockingClient().list_apps()
    if as_json:
        print_json({"total": len(found), "apps": found})
    elif not found:
        typer.echo("No apps. `nsp launch URL` or `nsp launch -- COMMAND` starts one that NSP can reach.")
    else:
        rows = (
            (
                a.pid,
                a.app_id,
                a.app_name,
                a.runtime_name,
                a.probe_status,
                f"{a.confidence:.2f}" if a.has_state else "",
                a.current_url,
            )
            for a in found
        )
        print_table(("PID", "APP ID", "NAME", "RUNTIME", "STATUS", "CONFIDENCE", "URL"), rows)
        for app in found:
            if app.status_detail:
                typer.echo(safe(f"{app.app_id}: {app.status_detail}"))


def attach(
    app: App,
    signal: Annotated[
        bool, typer.Option("--signal", help="Consent to SIGUSR1, for Node. An app with its own handler will run it.")
    ] = False,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Attach now. Other commands attach by themselves, unless consent is needed."""
    with connected() as client:
        session = client.attach(app, window_id=window, signal=signal)
    if as_json:
        print_json(next(found for found in client.list_apps() if found.app_id == session.app_id))
    else:
        counts = f"{len(session.state.objects):,} keys, {len(session.actions)} actions"
        typer.echo(
            safe(f"Attached to {session.app_name} as {session.app_id}: {counts}, confidence {session.confidence:.2f}")
        )


def detach(app: App, window: Window = None, as_json: Json = False) -> None:
    """Let go of an app, which goes on running."""
    summary = BlockingClient().detach(app, window_id=window)
    if as_json:
        print_json(summary)
    else:
        typer.echo(safe(f"Detached from {summary.app_name}"))
