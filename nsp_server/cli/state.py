"""`nsp state`, `nsp find` and `nsp watch`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any

import typer
from msgspec import structs

from nsp_client import BlockingSession, StateChange, SubstrateState, tree
from nsp_client.agents import tools
from nsp_client.agents.pages import no_such_key
from nsp_client.agents.toolbox import evaluate
from nsp_client.blocking import finish
from nsp_server.cli.apps import connected
from nsp_server.cli.completion import complete_key
from nsp_server.cli.output import App, Exit, Json, Window, echo, is_terminal, literal, print_json, safe, styled
from nsp_server.cli.replies import Brief, Page, answer, print_reply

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
    whole: Annotated[bool, typer.Option("--all", help="The whole tree, even at a terminal.")] = False,
    expression: Annotated[
        str | None, typer.Option("--eval", metavar="EXPRESSION", help="Only the value of this JavaScript.")
    ] = None,
    why: Annotated[str | None, typer.Option(metavar="KEY", help="Say why this key is in the state.")] = None,
    brief: Brief = False,
    page: Page = 1,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Show an app's state. A terminal gets an outline of the screen and the data; a pipe gets the whole tree."""
    is_bounded = brief or page > 1 or (is_terminal() and not (whole or flat))
    with connected() as client:
        if why is not None:
            _print_reasons(client.attach(app, window_id=window), why, as_json)
            return
        if expression is None and (as_json or not is_bounded):
            found = client.get_state(app, fresh=fresh, prefix=prefix, window_id=window)
        else:
            session = client.attach(app, window_id=window, model=False)
            if expression is not None and as_json:
                print_json(finish(evaluate(session.twin, expression))[0])
                return
            if fresh:
                session.refresh(fresh_probe=True)
            tool = tools.GetState(session.app_id, prefix, page, expression or "")
            print_reply(answer(client, session, tool), for_model=brief)
            return
    if as_json:
        print_json(found)
    else:
        _print_whole(found, flat)


def _print_reasons(session: BlockingSession, key: str, as_json: bool) -> None:
    path = tree.split(key)
    reasons = {
        root: reason
        for root, reason in session.schema().reasons.items()
        if all(a == b for a, b in zip(tree.split(root), path, strict=False))
    }
    if not reasons and not session.read(key).objects:
        raise no_such_key(session.state, key)
    if as_json:
        print_json(reasons)
    else:
        lines = (f"{styled(safe(root), bold=True)}: {safe(reason)}" for root, reason in reasons.items())
        echo("\n".join(lines) or "No reason is on record, as for a key that a signature names.")


def _print_whole(found: SubstrateState, flat: bool) -> None:
    flat_lines = (f"{safe(key)} = {literal(value)}" for key, value in found.objects.items())
    lines = list(flat_lines) if flat else [heading(found), *tree_lines(found.objects)]
    if lines:
        echo("\n".join(lines))
    cuts = [cut for cut in found.truncated if cut.reason != "machinery"]
    if machinery := [cut.path for cut in found.truncated if cut.reason == "machinery"]:
        names = ", ".join(machinery[:MAX_SHOWN_CUTS] + ["…"] * (len(machinery) > MAX_SHOWN_CUTS))
        echo(styled(safe(f"Left out as machinery, which --prefix reaches: {names}"), dim=True), err=True)
    for unread in found.unread[:MAX_SHOWN_CUTS]:
        echo(styled(safe(f"Not read: {unread.what}. {unread.why}"), "yellow"), err=True)
    for cut in cuts[:MAX_SHOWN_CUTS]:
        fate = (
            "is unreadable"
            if cut.reason == "unreadable"
            else "is not read whole: NSP cannot read its type, or tell its length"
            if cut.reason == "unsupported"
            else f"was cut ({cut.reason}; size {cut.size:,}); --prefix reaches it"
        )
        echo(styled(safe(f"{cut.path} {fate}"), "yellow"), err=True)
    if len(cuts) > MAX_SHOWN_CUTS:
        echo(f"…and {len(cuts) - MAX_SHOWN_CUTS:,} more, which --json lists", err=True)


def find(
    app: App,
    text: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Words, in any case.")],
    prefix: _Prefix = "",
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many hits --json gives.")] = 20,
    brief: Brief = False,
    page: Page = 1,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Search an app's controls, keys, values and actions, best first. Exits with 1 if nothing is found."""
    with connected() as client:
        session = client.attach(app, window_id=window, model=False)
        if as_json:
            print_json(found := session.search(" ".join(text), prefix=prefix, limit=limit))
            is_found = bool(found.hits)
        else:
            reply = answer(client, session, tools.SearchState(session.app_id, " ".join(text), prefix, page))
            print_reply(reply, for_model=brief)
            is_found = bool(reply.lines)
    if not is_found:
        raise typer.Exit(Exit.NEGATIVE)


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
