"""`nsp demo`."""

import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

import typer

from nsp_client import BlockingSession, NSPPreconditionError
from nsp_client.agents import screen_views
from nsp_client.agents.reply import DATA_BYTES
from nsp_client.screen import Match
from nsp_client.state import ranked
from nsp_client.testing import launch
from nsp_server import system
from nsp_server.cli.actions import print_actions, result_lines, verdict_line
from nsp_server.cli.output import Exit, styled
from nsp_server.cli.state import change_lines, heading, tree_lines
from nsp_server.demo import APP, SIGNATURE
from nsp_server.model.errors import SetupError
from nsp_server.probes.v8.browser.installed import GET_A_BROWSER, find_browser

# The page is a file, so the browser has no business on the network.
_OFFLINE = ("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")


def demo(
    stay: Annotated[bool, typer.Option("--stay", help="Afterwards, keep the app and its daemon up to try.")] = False,
) -> None:
    """Start a small mail app and a daemon that sees nothing else; then look, click, call, verify and watch."""
    if find_browser():
        where, command = "a browser", [f"{(APP / 'index.html').as_uri()}#inbox", *_OFFLINE]
    elif shutil.which("node"):
        where, command = "Node", ["node", str(APP / "mailbox.js")]
    else:
        raise SetupError(f"The demo's app needs a browser or Node, and neither was found. {GET_A_BROWSER}")
    # A kill then unwinds like Ctrl-C, and ends what was started.
    system.on_end(_interrupt)
    typer.echo(f"Starting Pigeon, a mail app with no NSP code in it, in {where}.")
    with launch(command, ready="inbox.emails.length > 0", signature=SIGNATURE, headless=False) as app:
        if not ((where == "Node" or _screen_tour(app)) and _model_tour(app)):
            raise typer.Exit(Exit.NEGATIVE)
        if not stay:
            typer.echo(
                "\nNext: `nsp demo --stay` to try it yourself, or `nsp serve` and `nsp launch URL` for your app."
            )
            return
        settings = {"NSP_TARGET": app.daemon.target, "NSP_API_KEY": app.daemon.key, "NSP_HOME": app.daemon.home.path}
        typer.echo(f"\nIn another terminal: {_exports({name: str(value) for name, value in settings.items()})}")
        typer.echo("Then try `nsp state pigeon` or `nsp ui`. Ctrl-C ends the demo.")
        with suppress(KeyboardInterrupt), app.watch() as stream:
            for event in stream:
                _show(change_lines(event))


def _interrupt() -> None:
    raise KeyboardInterrupt


def _exports(settings: dict[str, str]) -> str:
    if sys.platform == "win32":
        return "; ".join("$env:{}='{}'".format(name, value.replace("'", "''")) for name, value in settings.items())
    return " ".join(["export", *(f"{name}={shlex.quote(value)}" for name, value in settings.items())])


def _screen_tour(app: BlockingSession) -> bool:
    _step("See what a person sees", "screen", "pigeon")
    _show(screen_views.outline(app.screen.read(), DATA_BYTES))

    proof = "inbox.unread_count === before.inbox.unread_count - 1"
    _step(
        "Click with a real mouse, and prove it", "click", "pigeon", "Mark read", "--within", "dara", "--verify", proof
    )
    target = Match(name="Mark read", within="dara")
    clicked = app.screen.click(target, verify_expression=proof)
    _show(result_lines(clicked))

    _step("The same again does nothing, and NSP says so", "click", "pigeon", "Mark read", "--within", "dara")
    _show(result_lines(again := app.screen.click(target)))
    return clicked.success and not again.success


def _model_tour(app: BlockingSession) -> bool:
    email = {name: app.get_str(f"inbox.emails[0].{name}") for name in ("id", "thread_id")}

    _step("Read the app's own data", "state", "pigeon")
    first = {key: value for key, value in app.state.objects.items() if "[" not in key or "[0]" in key}
    _show([heading(app.state), *tree_lines(first), "…"])

    _step("See what it can do", "actions", "pigeon")
    print_actions(ranked(app.actions.values()))

    _step(
        "Call one of its functions, and get proof",
        "run",
        "pigeon",
        "send_reply",
        f"thread_id={email['thread_id']}",
        "body=On it!",
    )
    sent = app.execute("send_reply", {"thread_id": email["thread_id"], "body": "On it!"})
    _show(result_lines(sent))

    stale = "inbox.emails[0].is_read === false"
    _step(
        "Act only if nothing has moved", "run", "pigeon", "archive", f"email_id={email['id']}", "--precondition", stale
    )
    try:
        _show(result_lines(app.execute("archive", {"email_id": email["id"]}, precondition=stale)))
    except NSPPreconditionError as refusal:
        _show([f"{styled('refused', 'yellow')}: {refusal}"])

    _step("Watch, while another mail is read", "watch", "pigeon")
    with app.watch() as stream:
        app.execute("mark_read", {"email_id": app.get_str("inbox.emails[1].id")})
        event = stream.next(30)
    _show(change_lines(event) if event else ["No change came."])

    claim = "inbox.emails.filter(email => !email.is_read).length === inbox.unread_count"
    _step("Ask in JavaScript", "verify", "pigeon", claim)
    verdict = app.verify(claim)
    _show([verdict_line(verdict).partition(" — ")[0]])
    return sent.success and event is not None and verdict.passed


def _step(title: str, *command: str) -> None:
    typer.echo(f"\n{styled(title, bold=True)}\n{styled(f'$ nsp {shlex.join(command)}', 'blue')}")


def _show(lines: Iterable[str]) -> None:
    typer.echo("\n".join(lines))
