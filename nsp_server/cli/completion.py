"""What the shell offers at Tab. It attaches to nothing, and stays silent when there is no daemon."""

import re
from collections.abc import Callable, Iterable

import typer

from nsp_client import BlockingClient, NSPError, SubstrateState

TIMEOUT_S = 2
MOST = 500

# Shells expand what they are offered, so an app's text is offered only if it is this plain.
_PLAIN = re.compile(r"\w[\w.=-]*(\[\d+\][\w.]*)*", re.ASCII)
_STEP = re.compile(r"[.\[]?[^.\[]*")


def _offer(incomplete: str, find: Callable[[BlockingClient], Iterable[str]]) -> list[str]:
    try:
        with BlockingClient(timeout=TIMEOUT_S) as client:
            words = dict.fromkeys(find(client))
    except NSPError:
        return []
    return [word for word in words if word.startswith(incomplete) and _PLAIN.fullmatch(word)][:MOST]


def _state(client: BlockingClient, context: typer.Context) -> list[SubstrateState]:
    """That of the app on the command line, if it is attached already."""
    app = str(context.params.get("app") or next(iter(context.args), ""))
    named = [
        found
        for found in client.list_apps()
        if app in (found.app_id, str(found.pid)) or (app and app.casefold() in found.app_name.casefold())
    ]
    return [client.get_state(found.app_id) for found in named if len(named) == 1 and found.probe_status == "active"]


def complete_app(incomplete: str) -> list[str]:
    return _offer(
        incomplete, lambda client: (word for app in client.list_apps() for word in (app.app_id, app.app_name))
    )


def complete_action(context: typer.Context, incomplete: str) -> list[str]:
    return _offer(incomplete, lambda client: (name for state in _state(client, context) for name in state.actions))


def complete_parameter(context: typer.Context, incomplete: str) -> list[str]:
    def find(client: BlockingClient) -> Iterable[str]:
        actions = (state.action(context.params.get("action") or "") for state in _state(client, context))
        return (f"{parameter.name}=" for action in actions if action for parameter in action.parameters)

    return _offer(incomplete, find)


def complete_key(context: typer.Context, incomplete: str) -> list[str]:
    """One step further than what has been typed."""

    def find(client: BlockingClient) -> Iterable[str]:
        keys = (key for state in _state(client, context) for key in state.get_keys_with_prefix(incomplete))
        return (key[: step.end()] for key in keys if (step := _STEP.match(key, len(incomplete))))

    return _offer(incomplete, find)
