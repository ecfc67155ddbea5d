"""What every command shares: options, exit codes, and output in which an app's text stays text."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum
from typing import Annotated, Any, NamedTuple, TextIO, TypeAlias

import msgspec
import typer

from nsp_client import NSPConnectionError, NSPError, NSPInvalidRequestError
from nsp_server.cli.completion import complete_app
from nsp_server.model.errors import SetupError
from nsp_server.model.values import json_safe

App: TypeAlias = Annotated[
    str, typer.Argument(metavar="APP", help="A name, part of one, an app id or a pid.", autocompletion=complete_app)
]
Window: TypeAlias = Annotated[str | None, typer.Option("--window", help="The tab's id, where several share a pid.")]
Json: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# Control characters, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Exit(IntEnum):
    NEGATIVE = 1
    USAGE = 2
    REFUSED = 3
    NO_DAEMON = 4
    UNKNOWN = 5


class Caller(NamedTuple):
    """Whom a command runs for. What is None is this process's own."""

    arguments: Sequence[str] = tuple(sys.argv[1:])
    out: TextIO | None = None
    err: TextIO | None = None
    columns: int | None = None
    key: str | None = None
    target: str | None = None


CALLER = ContextVar("caller", default=Caller())  # noqa: B039


def echo(text: str, *, err: bool = False) -> None:
    caller = CALLER.get()
    typer.echo(text, caller.err if err else caller.out, err=err)


def is_terminal() -> bool:
    return (CALLER.get().out or sys.stdout).isatty()


def safe(text: object) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", str(text))


def literal(value: Any, most: int | None = None) -> str:
    """A value as JavaScript would write it."""
    text = safe(json.dumps(value, ensure_ascii=False))
    return text if most is None or len(text) <= most else f"{text[: most - 1]}…"


def styled(text: str, colour: str | None = None, **style: Any) -> str:
    """`echo` drops the colour again when the output is not a terminal."""
    return typer.style(text, fg=colour, **style)


def print_json(data: Any) -> None:
    echo(safe(msgspec.json.encode(json_safe(msgspec.to_builtins(data))).decode()))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(safe("" if cell is None else cell)) for cell in row))
    caller = CALLER.get()
    # A pipe gets whole lines.
    Console(file=caller.out, width=caller.columns if is_terminal() else 10_000).print(table)


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except (NSPError, SetupError) as error:
        code = error.code if isinstance(error, NSPError) else "setup"
        if "--json" in CALLER.get().arguments:
            print_json({"code": code, "message": str(error)})
        echo(f"{styled('Error', 'red', bold=True)} ({code}): {safe(error)}", err=True)
        if isinstance(error, NSPError) and error.may_have_run:
            sys.exit(Exit.UNKNOWN)
        if isinstance(error, NSPConnectionError) or code == "deadline_exceeded":
            sys.exit(Exit.NO_DAEMON)
        sys.exit(Exit.USAGE if isinstance(error, NSPInvalidRequestError) else Exit.REFUSED)


def usage_error(message: str) -> NSPError:
    return NSPInvalidRequestError(message, "invalid_request")
