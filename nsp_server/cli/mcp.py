"""`nsp mcp`."""

import asyncio
import os
from contextlib import closing
from typing import Annotated

import typer

from nsp_server.model.errors import SetupError


def mcp(
    only: Annotated[
        list[int] | None,
        typer.Option(
            metavar="PID",
            min=1,
            help="See nothing but this process, its descendants and what launch_app opens. Repeatable.",
        ),
    ] = None,
    allow_irreversible: Annotated[
        bool,
        typer.Option("--allow-irreversible", help="Operate any app and run irreversible actions without asking you."),
    ] = False,
    allow_invoke: Annotated[
        bool, typer.Option("--allow-invoke", help="Offer the reserved actions, which call any JVM or .NET method.")
    ] = False,
    headless: Annotated[bool, typer.Option("--headless", help="Do not show the browsers that it opens.")] = False,
) -> None:
    """Serve an agent over the Model Context Protocol, on standard input and output.

    It uses the running daemon, or starts one that ends with it. With --only it always starts its own.
    """
    import psutil

    from nsp_client.agents.host import Host
    from nsp_client.agents.mcp_server import build_server, serve
    from nsp_server import system

    if missing := [pid for pid in only or () if pid >= 2**31 or not psutil.pid_exists(pid)]:
        raise SetupError(f"--only names a process that does not exist ({missing[0]}). Start it first.")
    with closing(Host(only or (), headless=headless)) as host:

        def end() -> None:
            # The thread that reads the input cannot be cancelled, and would hold up an orderly exit.
            host.close()
            os._exit(0)

        system.on_end(end)
        server = build_server(host, allow_irreversible=allow_irreversible, allow_invoke=allow_invoke)
        asyncio.run(serve(server, host))
