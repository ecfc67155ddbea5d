"""`nsp serve`."""

from typing import Annotated

import typer
from msgspec import structs

from nsp_client.home import Home
from nsp_server.config import load_config


def serve(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="For REST; 0 picks a free one.", show_default="7842")
    ] = None,
    grpc_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="For gRPC; 0 picks a free one.", show_default="7843")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="Anything but loopback needs TLS in config.toml.", show_default="127.0.0.1")
    ] = None,
    only: Annotated[
        list[int] | None,
        typer.Option(metavar="PID", min=1, help="See nothing but this process and its descendants. Repeatable."),
    ] = None,
    rate_limit: Annotated[
        bool, typer.Option(" /--no-rate-limit", help="Lift the rate limits.", show_default=False)
    ] = True,
    until_input_ends: Annotated[
        bool, typer.Option("--until-input-ends", help="Stop when standard input closes, so as not to outlive a parent.")
    ] = False,
) -> None:
    """Run the daemon, until Ctrl-C or SIGTERM. Settings are in NSP_HOME/config.toml."""
    from nsp_server.cli.daemon import run

    home = Home()
    config = load_config(home.config)
    given = {
        name: value for name, value in (("port", port), ("grpc_port", grpc_port), ("host", host)) if value is not None
    }
    limits = structs.replace(config.limits, rate_limit=config.limits.rate_limit and rate_limit)
    run(home, structs.replace(config, **given, limits=limits), only or [], until_input_ends=until_input_ends)
