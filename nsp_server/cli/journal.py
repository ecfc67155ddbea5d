"""`nsp journal`."""

from typing import Annotated

import typer

from nsp_client import BlockingClient
from nsp_server.cli.output import Json, literal, print_json, print_table


def journal(
    app_id: Annotated[str | None, typer.Option("--app", metavar="APP_ID", help="Only this app's actions.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many entries.")] = 50,
    page_token: Annotated[str | None, typer.Option(help="Go on from an earlier page.")] = None,
    as_json: Json = False,
) -> None:
    """Show who ran which action and what came of it, newest first."""
    page = BlockingClient().list_journal(app_id=app_id, page_size=limit, page_token=page_token)
    if as_json:
        print_json(page)
        return
    rows = (
        (
            f"{entry.started_at.astimezone():%Y-%m-%d %H:%M:%S}",
            entry.key_name,
            entry.app_name,
            entry.result.action,
            literal(entry.parameters, 60),
            entry.result.outcome,
            entry.result.changed_count,
            entry.result.action_id,
        )
        for entry in page.entries
    )
    print_table(("TIME", "KEY", "APP", "ACTION", "PARAMETERS", "OUTCOME", "CHANGES", "ID"), rows)
    if page.next_page_token:
        typer.echo(f"Older entries: --page-token {page.next_page_token}", err=True)
