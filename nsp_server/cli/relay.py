"""Hands a short command to the local daemon, which has everything loaded. `hosting` is the other end.

Loading Typer, gRPC and the SDK takes many times as long as such a command, so nothing here imports them.
"""

import json
import os
import socket
import sys
from contextlib import suppress

from nsp_server import VERSION

# These only call the daemon and print. They read no file and no input.
HOSTED = frozenset(
    {"apps", "attach", "detach", "state", "find", "actions", "run", "verify", "screen"}
    | {"click", "fill", "press", "hover", "scroll", "drag", "goto", "back", "answer", "steps"}
)
ACCEPT_TIMEOUT_S = 2
UNKNOWN_STATUS = 5
INTERRUPTED_STATUS = 130


def run_in_daemon(arguments: list[str]) -> int | None:
    """The exit status; or None if nothing ran, and this process has to run the command itself."""
    if not (arguments and arguments[0] in HOSTED and hasattr(socket, "AF_UNIX")) or "--help" in arguments:
        return None
    from nsp_client.home import Home

    home = Home()
    key = (os.environ.get("NSP_API_KEY") or home.stored_key() or "").strip()
    request = {
        "version": VERSION,
        "arguments": arguments,
        "key": key,
        "target": os.environ.get("NSP_TARGET", ""),
        "columns": _columns(),
        "errors_are_terminal": sys.stderr.isatty(),
    }
    with socket.socket(socket.AF_UNIX) as link, link.makefile("rb") as replies:
        try:
            link.settimeout(ACCEPT_TIMEOUT_S)
            link.connect(str(home.command_socket))
            link.sendall(json.dumps(request).encode() + b"\n")
            if replies.readline() != b"ready\n":
                return None
            # Without this the daemon runs nothing, so one that wakes late cannot repeat what this process has done.
            link.sendall(b"go\n")
            link.settimeout(None)
        except OSError:
            return None
        try:
            with suppress(ConnectionResetError, json.JSONDecodeError):
                for kind, content in map(json.loads, replies):
                    if kind == "exit":
                        return int(content)
                    stream = sys.stdout if kind == "out" else sys.stderr
                    stream.buffer.write(content.encode(stream.encoding, "backslashreplace"))
                    stream.flush()
        except BrokenPipeError:
            # The reader has gone, as after `| head`. Python would flush again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except KeyboardInterrupt:
            return INTERRUPTED_STATUS
    message = "The daemon ended during the command. An action may or may not have run."
    if "--json" in arguments:
        print(json.dumps({"code": "unavailable", "message": message}))
    print(f"Error (unavailable): {message}", file=sys.stderr)
    return UNKNOWN_STATUS


def _columns() -> int:
    """The width of the terminal, or 0 if the output goes elsewhere."""
    return (os.get_terminal_size(sys.stdout.fileno()).columns or 80) if sys.stdout.isatty() else 0
