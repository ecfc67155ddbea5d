"""`nsp launch`."""

import os
from typing import Annotated

import typer

from nsp_server.cli.output import usage_error
from nsp_server.model.errors import NspError, SetupError
from nsp_server.probes.build import BuildError
from nsp_server.probes.interface import Launch


def launch(
    command: Annotated[list[str], typer.Argument(metavar="URL | -- COMMAND...", help="What to open or run.")],
) -> None:
    """Open a URL in a browser, or run a program, so that NSP can attach with no consent and no open port.

    The program takes this command's place: same input, output and exit code and, except on Windows, same pid.
    """
    from nsp_server import system
    from nsp_server.probes.registry import all_probes

    system.remove_stale_sockets()
    try:
        plan = next(filter(None, (probe.prepare_launch(command) for probe in all_probes())), Launch(command))
    except (NspError, BuildError) as error:
        raise SetupError(str(error)) from error
    if plan.before_exec:
        plan.before_exec()
    # The program has no business with the daemon's key, and its environment can be read as state.
    environment = {name: value for name, value in os.environ.items() if name != "NSP_API_KEY"} | dict(plan.env)
    try:
        system.become(plan.argv, environment)
    except OSError as error:
        raise usage_error(
            f"`{plan.argv[0]}` cannot be run: {error.strerror}. A URL needs its http:// or file://."
        ) from error
