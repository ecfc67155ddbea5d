"""The bounded replies of the MCP server, for commands."""

from collections.abc import Coroutine
from typing import Annotated, Any, TypeAlias

import typer

from nsp_client import ActionResponse, BlockingClient, BlockingSession, NSPSession, Outcome
from nsp_client.agents.acting import Call
from nsp_client.agents.consent import Consent
from nsp_client.agents.reply import Reply
from nsp_client.agents.toolbox import Toolbox
from nsp_client.agents.tools import Tool
from nsp_client.blocking import finish
from nsp_server.cli.output import Exit, echo, is_terminal, print_json, styled

Brief: TypeAlias = Annotated[bool, typer.Option("--brief", help="At most 4 KiB, as the MCP server would reply.")]
Page: TypeAlias = Annotated[int, typer.Option(min=1, help="A later page of a bounded reply.")]

# The advice is written for tool calls.
_AS_OPTIONS = {
    "pass page=": "pass --page=",
    "page=2 and on": "--page=2 and on",
    "get_state with a prefix or an expression": "--prefix or --eval",
    "page=2, or a prefix": "--page=2, --prefix or --all",
    "search_state": "`nsp find`",
    "search for it, or page through prefix `screen`": "`nsp find` it, or use `nsp screen --page`",
    "launch_app": "`nsp launch`",
}


def toolbox(client: BlockingClient) -> Toolbox:
    """Whoever runs a command needs nobody's consent."""

    def attach(app: str) -> Coroutine[Any, Any, NSPSession]:
        return client.twin.attach(app, model=False)

    return Toolbox(attach, Consent(allow_irreversible=True, allow_invoke=True))


def answer(client: BlockingClient, session: BlockingSession, tool: Tool) -> Reply:
    return finish(toolbox(client).run(tool, session.twin, _never_asked))


def act(client: BlockingClient, session: BlockingSession, call: Call, *, as_json: bool) -> None:
    actor = toolbox(client).actor
    response: ActionResponse | None
    if as_json:
        print_json(response := finish(actor.execute(session.twin, call, _never_asked)))
    else:
        # What is on the screen already is no news.
        finish(actor.look(session.twin))
        reply, response = finish(actor.act(session.twin, call, _never_asked))
        print_reply(reply)
    end_with(response)


def end_with(response: ActionResponse | None) -> None:
    if response is None:
        raise typer.Exit(Exit.REFUSED)
    if not response.success:
        raise typer.Exit(Exit.UNKNOWN if response.outcome == Outcome.UNKNOWN else Exit.NEGATIVE)


def print_reply(reply: Reply, *, for_model: bool = False) -> None:
    """A pipe may lead to a model, which needs the tag around the app's text."""
    advice = reply.advice
    for words, options in _AS_OPTIONS.items():
        advice = advice.replace(words, options)
    if for_model or not is_terminal():
        echo(str(Reply(reply.heading, reply.lines, advice)))
        return
    heading = reply.heading and styled(reply.heading, "red" if reply.is_error else None, bold=True)
    echo("\n".join(filter(None, (heading, *reply.lines, advice and styled(advice, dim=True)))))


async def _never_asked(_: str) -> bool:
    return False
