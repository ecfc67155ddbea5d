"""`nsp apps`, `nsp attach` and `nsp detach`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

from nsp_client import BlockingClient, NSPError
from nsp_client.agents import reports
from nsp_server.cli.output import CALLER, App, Json, Window, echo, print_json, print_table, safe
from nsp_server.cli.replies import Brief, Page, print_reply

PROGRESS_EVERY_S = 0.5


@contextmanager
def connected(*, show_progress: bool = True) -> Iterator[BlockingClient]:
    """A client. While a call is slow, what the daemon is busy with shows on standard error."""
    caller, done = CALLER.get(), threading.Event()

    def report() -> None:
        CALLER.set(caller)
        shown: set[str] = set()
        with suppress(NSPError, OSError), BlockingClient(caller.key, caller.target) as observer:
            while not done.wait(PROGRESS_EVERY_S):
                lines = {
                    f"{a.app_name}: {a.status_detail}"
                    for a in observer.list_apps()
                    if a.probe_status == "active" and a.status_detail
                }
                for line in lines - shown:
                    echo(safe(line), err=True)
                shown = lines

    if show_progress:
        threading.Thread(target=report, daemon=True).start()
    try:
        with BlockingClient(caller.key, caller.target) as client:
            yield client
    finally:
        done.set()


def apps(brief: Brief = False, page: Page = 1, as_json: Json = False) -> None:
    """List the running apps that NSP can read. Listing touches none of them."""
    with connected(show_progress=False) as client:
        found = client.list_apps()
    if as_json:
        print_json({"total": len(found), "apps": found})
    elif brief or page > 1:
        print_reply(reports.apps(found, page), for_model=brief)
    elif not found:
        echo("No apps. `nsp launch URL` or `nsp launch -- COMMAND` starts one that NSP can reach.")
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
                echo(safe(f"{app.app_id}: {app.status_detail}"))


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
            return
        counts = f"{len(session.state.objects):,} keys, {len(session.actions)} actions"
        echo(safe(f"Attached to {session.app_name} as {session.app_id}: {counts}, confidence {session.confidence:.2f}"))


def detach(app: App, window: Window = None, as_json: Json = False) -> None:
    """Let go of an app, which goes on running."""
    with connected(show_progress=False) as client:
        summary = client.detach(app, window_id=window)
    if as_json:
        print_json(summary)
    else:
        echo(safe(f"Detached from {summary.app_name}"))
