"""The commands of `nsp`."""

from importlib import import_module
from typing import Annotated

import typer

from nsp_client.screen import VERBS
from nsp_server import VERSION

# Each command's module, and the function or the group of commands in it.
COMMANDS = {
    "serve": "serve:serve",
    "launch": "launch:launch",
    "apps": "apps:apps",
    "attach": "apps:attach",
    "detach": "apps:detach",
    "state": "state:state",
    "watch": "state:watch",
    "find": "state:find",
    "screen": "screen:screen",
    **{verb: f"screen:{verb}" for verb in (*VERBS, "steps")},
    "actions": "actions:actions",
    "run": "actions:run",
    "verify": "actions:verify",
    "learn": "learn:learn",
    "journal": "journal:journal",
    "keys": "keys:commands",
    "signature": "signature:commands",
    "allow": "allow:allow",
    "ui": "ui:ui",
    "mcp": "mcp:mcp",
    "setup": "setup:setup",
    "skill": "setup:skill",
    "doctor": "doctor:doctor",
    "demo": "demo:demo",
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"nsp {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Read running apps, operate their controls or call their functions, and prove the result.

    Exit status: 0 done; 1 condition unmet, or the app threw; 2 bad usage; 3 refused; 4 no daemon; 5 outcome unknown.
    """


def application(asked: str) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, callback=_root)
    # Only the command that was asked for is imported.
    for name in [asked] if asked in COMMANDS else COMMANDS:
        module, _, attribute = COMMANDS[name].partition(":")
        command = getattr(import_module(f"nsp_server.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            # Whatever follows the program's name is the program's.
            app.command(name, context_settings={"allow_interspersed_args": name != "launch"})(command)
    return app
