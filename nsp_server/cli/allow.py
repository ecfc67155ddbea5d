"""`nsp allow`."""

from typing import Annotated

import typer

from nsp_client.grants import DEFAULT_MINUTES, MAX_MINUTES, Grants
from nsp_server.cli.apps import connected
from nsp_server.cli.completion import complete_app
from nsp_server.cli.output import Json, echo, print_json, safe, usage_error
from nsp_server.model.errors import SetupError


def allow(
    app: Annotated[
        str | None,
        typer.Argument(metavar="[APP]", help="With none, list what is allowed.", autocompletion=complete_app),
    ] = None,
    minutes: Annotated[int, typer.Option(min=1, max=MAX_MINUTES, help="For how long.")] = DEFAULT_MINUTES,
    revoke: Annotated[bool, typer.Option("--revoke", help="End it now.")] = False,
    as_json: Json = False,
) -> None:
    """Let agents do in one app whatever you can do there, unasked, for a while. For clients that cannot ask you."""
    grants = Grants()
    if app is None and revoke:
        raise usage_error("Name the app. `nsp allow` lists those that are allowed.")
    if app is not None:
        if revoke and grants.until(app):
            app_id, name = app, app
        else:
            with connected() as client:
                session = client.attach(app)
            app_id, name = session.app_id, session.app_name
        try:
            if revoke:
                grants.revoke(app_id)
            else:
                grants.allow(app_id, minutes)
        except OSError as error:
            raise SetupError(f"Nothing was changed: {error}. Check that NSP_HOME can be written.") from error
        if not as_json:
            may = "must ask again in" if revoke else "may operate the controls and run the irreversible actions of"
            echo(safe(f"Agents {may} {name}."))
    if as_json:
        print_json(grants.current())
    else:
        lines = (f"{app_id} until {end.astimezone():%Y-%m-%d %H:%M}" for app_id, end in grants.current().items())
        echo("\n".join(map(safe, lines)) or "No app is allowed.")
