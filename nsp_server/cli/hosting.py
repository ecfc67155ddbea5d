"""Runs short commands in the daemon's process, for `relay`. Each is an ordinary client, with its caller's key."""

import io
import json
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import msgspec
import typer

from nsp_client.home import Home
from nsp_server import VERSION
from nsp_server.cli.commands import application
from nsp_server.cli.output import CALLER, Caller, Exit, echo, reporting_errors
from nsp_server.cli.relay import HOSTED

MAX_REQUEST_BYTES = 4 * 1024 * 1024
HANDSHAKE_TIMEOUT_S = 10

_log = logging.getLogger(__name__)


class _Request(msgspec.Struct):
    version: str
    arguments: list[str]
    key: str
    target: str
    columns: int
    errors_are_terminal: bool


class _Stream(io.StringIO):
    """The caller's standard output or error."""

    def __init__(self, link: socket.socket, kind: str, is_terminal: bool) -> None:
        super().__init__()
        self._link, self._kind, self._is_terminal = link, kind, is_terminal

    def write(self, text: str) -> int:
        _send(self._link, self._kind, text)
        return len(text)

    def isatty(self) -> bool:
        return self._is_terminal


@contextmanager
def hosting(home: Home, target: str) -> Iterator[None]:
    """Where the socket cannot be had, as on Windows or under a very long path, commands run by themselves."""
    try:
        home.command_socket.unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(home.command_socket))
        home.command_socket.chmod(0o600)
        listener.listen()
    except (OSError, AttributeError):
        yield
        return

    def accept() -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=_serve, args=(listener.accept()[0], target), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    with listener:
        try:
            yield
        finally:
            home.command_socket.unlink(missing_ok=True)


def _serve(link: socket.socket, target: str) -> None:
    with link, link.makefile("rb") as lines, suppress(OSError, ValueError):
        link.settimeout(HANDSHAKE_TIMEOUT_S)
        request = msgspec.json.decode(lines.readline(MAX_REQUEST_BYTES), type=_Request)
        name, *arguments = request.arguments
        # With no key of the caller's, the SDK would take the daemon's own.
        if not (request.version == VERSION and request.key and request.target in ("", target) and name in HOSTED):
            return
        try:
            context = _command(name).make_context(name, arguments)
        except Exception:
            # The caller parses it again, and prints the usage.
            return
        link.sendall(b"ready\n")
        if lines.readline(8) == b"go\n":
            link.settimeout(None)
            out, err = _Stream(link, "out", request.columns > 0), _Stream(link, "err", request.errors_are_terminal)
            CALLER.set(Caller(request.arguments, out, err, request.columns or None, request.key, target))
            _send(link, "exit", _invoke(context))


def _invoke(context: Any) -> int:
    try:
        with reporting_errors(), context:
            context.command.invoke(context)
    except typer.Exit as end:
        return end.exit_code
    except SystemExit as end:
        return int(end.code or 0)
    except OSError:
        raise
    except Exception:
        _log.exception("A command failed")
        echo("Error (internal): The command failed. The daemon's log says why.", err=True)
        return Exit.UNKNOWN
    return 0


@cache
def _command(name: str) -> Any:
    group: Any = typer.main.get_command(application(name))
    return group.commands[name]


def _send(link: socket.socket, kind: str, content: str | int) -> None:
    link.sendall(json.dumps([kind, content]).encode() + b"\n")
