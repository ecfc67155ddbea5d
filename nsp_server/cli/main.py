"""The `nsp` command."""

import os
import sys

from nsp_server.cli import relay


def main() -> None:
    if sys.platform == "win32":
        # A pipe or a file would get the ANSI code page, which cannot hold an app's text.
        for stream in filter(None, (sys.stdin, sys.stdout, sys.stderr)):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if (status := relay.run_in_daemon(sys.argv[1:])) is not None:
        sys.exit(status)
    # gRPC's own log would only repeat, less clearly, the errors that we report.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from nsp_server.cli.commands import application
    from nsp_server.cli.output import reporting_errors

    with reporting_errors():
        # Typer would take `*`, `~` and `%NAME%` in any argument for a shell's, though it may be text for an app.
        application(next(iter(sys.argv[1:]), ""))(prog_name="nsp", windows_expand_args=False)
