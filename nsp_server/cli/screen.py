"""`nsp screen`, and a command for each kind of input."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from nsp_client.agents import screen_views
from nsp_client.agents.acting import advice_on
from nsp_client.agents.outline import identity
from nsp_client.agents.reply import DATA_BYTES, Reply
from nsp_client.agents.toolbox import call_of
from nsp_client.screen import Options, files_at
from nsp_server.cli import replies
from nsp_server.cli.apps import connected
from nsp_server.cli.arguments import DryRun, IdempotencyKey, Precondition, Verify, VerifyTimeout, from_json
from nsp_server.cli.output import App, Json, Window, print_json, usage_error

_ABOUT_TARGET = "A REF such as e17, a control's name, or JSON with any of role, name, text, css, within and nth."
_Target: TypeAlias = Annotated[str, typer.Argument(metavar="TARGET", help=_ABOUT_TARGET)]
_AnyTarget: TypeAlias = Annotated[str | None, typer.Argument(metavar="[TARGET]", help=_ABOUT_TARGET)]
_Point: TypeAlias = tuple[float, float] | None
_Step: TypeAlias = dict[str, Any]


def screen(
    app: App,
    page: Annotated[int | None, typer.Option(min=1, help="Page through all of it, with nothing left out.")] = None,
    window: Window = None,
    as_json: Json = False,
) -> None:
    """Show what a person sees of an app, with a REF for each control."""
    with connected() as client:
        found = client.attach(app, window_id=window, model=False).screen.read()
    if as_json:
        print_json(found.state)
    elif screen_views.is_blank(found):
        replies.print_reply(Reply("The app shows nothing, or has no screen. `nsp state` reads its data."))
    elif page:
        replies.print_reply(screen_views.page(found, page))
    else:
        head = identity(found.state)
        shown = screen_views.outline(found, DATA_BYTES - screen_views.total([head]))
        replies.print_reply(Reply("", [head, *shown], advice_on(found, shown)))


def _run(
    steps: list[Any],
    app: App,
    *,
    within: Annotated[str | None, typer.Option(help="Text in the target's row, to tell it from namesakes.")] = None,
    role: Annotated[str | None, typer.Option(help="The target's role, such as button.")] = None,
    nth: Annotated[int | None, typer.Option(min=0, help="Which of the matches, from 0.")] = None,
    verify: Verify = None,
    verify_timeout_ms: VerifyTimeout = 5000,
    precondition: Precondition = None,
    idempotency_key: IdempotencyKey = None,
    dry_run: DryRun = False,
    timeout_ms: Annotated[int, typer.Option(help="How long to wait for the target, and for the app.")] = 10_000,
    window: Window = None,
    as_json: Json = False,
) -> None:
    narrowing = {name: value for name, value in (("within", within), ("role", role), ("nth", nth)) if value is not None}
    options = Options(
        verify_expression=verify,
        verify_timeout_ms=verify_timeout_ms,
        precondition=precondition,
        idempotency_key=idempotency_key,
        dry_run=dry_run,
        timeout_ms=timeout_ms,
    )
    call = call_of([step | narrowing for step in steps], options)
    with connected() as client:
        replies.act(client, client.attach(app, window_id=window, model=False), call, as_json=as_json)


def _command(make: Callable[..., _Step | list[_Step]]) -> Callable[..., None]:
    """The command that takes APP, then the arguments of `make`, then the options of `_run`, and runs what it makes."""
    own = inspect.signature(make).parameters
    _, app, *shared = inspect.signature(_run).parameters.values()
    shared = shared if "target" in own else [p for p in shared if p.name not in ("within", "role", "nth")]

    def command(**given: Any) -> None:
        made = make(**{name: given.pop(name) for name in own})
        _run(made if isinstance(made, list) else [{"action": make.__name__, **made}], **given)

    parameters = [app, *own.values(), *shared]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = make.__doc__
    return command


def _target(text: str | None) -> Any:
    if text and re.match(r'\{\s*"', text):
        return from_json(text, dict[str, Any], "The target begins like JSON, but is not")
    return text


@_command
def click(
    target: _Target,
    button: Annotated[str | None, typer.Option(help="left, right or middle.")] = None,
    count: Annotated[int | None, typer.Option(help="2 for a double click.")] = None,
    modifier: Annotated[list[str] | None, typer.Option(help="Alt, Control, Meta or Shift. Repeatable.")] = None,
    at: Annotated[_Point, typer.Option(metavar="X Y", help="A point inside the target.")] = None,
) -> _Step:
    """Click a control, with a real mouse."""
    return {"target": _target(target), "button": button, "count": count, "modifiers": modifier or None, "at": at}


@_command
def fill(
    target: _Target, value: Annotated[str, typer.Argument(help="Text, an option's label, true or false.")]
) -> _Step:
    """Set a field of any kind, and read it back."""
    return {"target": _target(target), "value": value}


@_command
def press(keys: Annotated[str, typer.Argument(help="Such as Enter or Control+a.")], target: _AnyTarget = None) -> _Step:
    """Press keys, in the target or else wherever the focus is."""
    return {"keys": keys, "target": _target(target)}


@_command
def hover(target: _Target) -> _Step:
    """Move the pointer over something."""
    return {"target": _target(target)}


@_command
def scroll(
    target: _AnyTarget = None, by: Annotated[_Point, typer.Option(metavar="X Y", help="In pixels.")] = None
) -> _Step:
    """Scroll the page, or a target."""
    return {"target": _target(target), "by": by}


@_command
def drag(target: _Target, to: Annotated[str, typer.Argument(metavar="TO", help="Another target.")]) -> _Step:
    """Drag one thing onto another."""
    return {"target": _target(target), "to": _target(to)}


@_command
def upload(target: _Target, files: Annotated[list[Path], typer.Argument(metavar="FILE...")]) -> _Step:
    """Give files to a file field, or to the button that asks for them."""
    return {"target": _target(target), "files": files_at(files)}


@_command
def goto(url: Annotated[str, typer.Argument(help="http(s), absolute or relative.")]) -> _Step:
    """Load a page in the app's tab."""
    return {"url": url}


@_command
def back() -> _Step:
    """Go back one page."""
    return {}


@_command
def answer(
    choice: Annotated[str, typer.Argument(metavar="accept|dismiss")],
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="For a prompt.")] = None,
) -> _Step:
    """Answer the browser's own dialog."""
    if choice not in ("accept", "dismiss"):
        raise usage_error(f"Answer with `accept` or `dismiss`, not `{choice}`.")
    return {"accept": choice == "accept", "text": text}


@_command
def steps(
    listed: Annotated[str, typer.Argument(metavar="JSON", help='Such as [{"action": "click", "target": "Save"}].')],
) -> list[_Step]:
    """Run several steps as one action, which stops at the first that fails."""
    return from_json(listed, list[dict[str, Any]], "The steps must be a JSON list of objects")
