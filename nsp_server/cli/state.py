"""`nsp state` and `nsp watch`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any

import typer
from msgspec import structs

from nsp_client import StateChange, SubstrateState, tree
from nsp_server.cli.apps import connected
from nsp_server.cli.completion import complete_key
from nsp_server.cli.output import App, Json, Window, echo, literal, print_json, safe, styled

MAX_SHOWN_VALUE = 200
MAX_SHOWN_CUTS = 10

_Prefix = Annotated[
    str, typer.Option("--prefix", "-p", help="Only keys that start with this.", autocompletion=complete_key)
]


def tree_lines(objects: dict[str, Any]) -> Iterator[str]:
    return _lines(tree.grow(objects), None)


def _lines(branch: tree.Branch, indent: str | None) -> Iterator[str]:
    for number, segment in enumerate(sorted(branch) if branch.is_list else branch, 1):
        stem, below = (
            ("", "")
            if indent is None
            else (f"{indent}└─ ", f"{indent}   ")
            if number == len(branch)
            else (f"{indent}├─ ", f"{indent}│  ")
        )
        name, item = safe(tree.child("", segment)), branch[segment]
        if isinstance(item, tree.Branch):
            yield stem + styled(name, bold=True)
            yield from _lines(item, below)
        else:
            colour = "green" if isinstance(item, str) else "cyan"
            yield f"{stem}{name}: {styled(literal(item, MAX_SHOWN_VALUE), colour)}"


def heading(found: SubstrateState) -> str:
    facts = (
        found.app_id,
        f"pid {found.pid}",
        f"confidence {found.confidence:.2f}",
        f"{len(found.objects):,} keys",
        found.context.view,
        found.context.url,
    )
    return f"{styled(safe(found.app_name), bold=True)}  {styled(safe('  '.join(filter(None, facts))), dim=True)}"


def change_lines(event: StateChange) -> Iterator[str]:
    moment = styled(f"{event.captured_at.astimezone():%H:%M:%S.%f}"[:-3] + f" #{event.sequence}", dim=True)
    for key, value in event.values.items():
        yield f"{moment} {safe(key)} = {literal(value, MAX_SHOWN_VALUE)}"
    for key in event.removed_keys:
        yield f"{moment} {safe(key)} {styled('removed', 'red')}"
    if not event.changed_keys:
        yield f"{moment} {heading(event.state)}"


def state(
    app: App,
    prefix: _Prefix = "",
    fresh: Annotated[bool, typer.Option("--fresh", help="Capture now; else it may be up to 250 ms old.")] = False,
    flat: Annotated[bool, typer.Option("--flat", help="One whole key and value a line, instead of a tree.")] = False,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Show an app's state."""
    with connected() as client:
        found = client.get_state(app, fresh=fresh, prefix=prefix, window_id=window)
    if as_json:
        print_json(found)
        return
    flat_lines = (f"{safe(key)} = {literal(value)}" for key, value in found.objects.items())
    lines = list(flat_lines) if flat else [heading(found), *tree_lines(found.objects)]
    if lines:
        echo("\n".join(lines))
    for cut in found.truncated[:MAX_SHOWN_CUTS]:
        fate = (
            "is unreadable"
            if cut.reason == "unreadable"
            else f"was cut ({cut.reason}; size {cut.size:,}); --prefix reaches it"
        )
        echo(styled(safe(f"{cut.path} {fate}"), "yellow"), err=True)
    if len(found.truncated) > MAX_SHOWN_CUTS:
        echo(f"…and {len(found.truncated) - MAX_SHOWN_CUTS:,} more, which --json lists", err=True)


def watch(
    app: App,
    prefix: _Prefix = "",
    count: Annotated[int | None, typer.Option("--count", "-n", min=1, help="Stop after this many changes.")] = None,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Print an app's changes as they happen, until Ctrl-C. With --json, one object a line."""
    with connected() as client:
        session = client.attach(app, window_id=window)
    with client, suppress(KeyboardInterrupt), session.watch(prefix=prefix) as stream:
        echo(f"Watching {heading(stream.state)}", err=True)
        for event in islice(stream, count):
            if as_json:
                print_json({name: value for name, value in structs.asdict(event).items() if name != "state"})
            else:
                echo("\n".join(change_lines(event)))
