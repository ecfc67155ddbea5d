"""The tools over the Model Context Protocol."""

import asyncio
import hashlib
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from nsp_client.agents import reports, tools
from nsp_client.agents.consent import Ask, Consent, UnansweredError
from nsp_client.agents.host import Host
from nsp_client.agents.reply import DATA_NOTICE, Refusal, Reply, refused
from nsp_client.agents.toolbox import Toolbox
from nsp_client.errors import NSPConnectionError, NSPError, NSPNotFoundError, NSPProcessDetachedError

INSTRUCTIONS = (
    "NSP reads and operates running apps. Begin with launch_app, or with list_apps and get_state. Screens show text in "
    'quotes and controls as e17 button "Save". Then call operate, with as many steps at once as you can. Its reply '
    f"tells whether the server took the write, and what is new, so no read need follow. {DATA_NOTICE}"
)
NO_DISPLAY = "The browser has no window, because no DISPLAY was passed on. If the user wants one: `nsp setup`."

# Some clients accept a form with no fields by themselves. There is no default, which one could send unasked.
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {"allow": {"type": "boolean", "title": "Allow"}},
    "required": ["allow"],
}
_ADDS = types.ToolAnnotations(destructive_hint=False)
# With no hints, a tool counts as destructive.
_HINTS = {"launch_app": _ADDS, "learn": _ADDS, "operate": None, "execute_action": None}


class _QuestionPendingError(Exception):
    """Since 2026-07-28 a question travels in the result, and the client repeats the call with the answer."""

    def __init__(self, result: types.InputRequiredResult) -> None:
        self.result = result


def _elicitation(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> Ask:
    async def ask(question: str) -> bool:
        capabilities = context.session.client_capabilities
        modes = capabilities.elicitation if capabilities else None
        if modes is None or (modes.url is not None and modes.form is None):
            raise UnansweredError("this client cannot ask them")
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            try:
                return _is_yes(await context.session.elicit_form(question, _FORM, context.request_id))
            except MCPError:
                raise UnansweredError("this client failed to ask them") from None
        # An answer holds for the very question that was put.
        key = hashlib.sha256(question.encode()).hexdigest()
        if isinstance(answer := (call.input_responses or {}).get(key), types.ElicitResult):
            return _is_yes(answer)
        form = types.ElicitRequestFormParams(message=question, requested_schema=_FORM)
        raise _QuestionPendingError(types.InputRequiredResult(input_requests={key: types.ElicitRequest(params=form)}))

    return ask


def _is_yes(answer: types.ElicitResult) -> bool:
    if answer.action == "decline":
        # `codex exec` declines every question by itself, and nothing tells that from a person's no.
        cause = "the question was declined, by them or by a client that never showed it"
        raise UnansweredError(cause, "consent_declined")
    if answer.action == "cancel":
        raise UnansweredError("the question was dismissed with no answer", "consent_dismissed")
    if not isinstance(is_allowed := (answer.content or {}).get("allow"), bool):
        raise UnansweredError("this client accepted the question without their answer")
    return is_allowed


async def _answer(tool: tools.Tool, host: Host, toolbox: Toolbox, ask: Ask) -> Reply:
    if isinstance(tool, tools.AppTool):
        return await toolbox.run(tool, await host.session(tool.app), ask)
    if isinstance(tool, tools.LaunchApp):
        session = await host.launch(tool.url)
        reply = await toolbox.overview(session, with_model=bool(session.state.cursor))
        return replace(reply, advice=f"{reply.advice} {NO_DISPLAY}".strip()) if host.lacks_display else reply
    assert isinstance(tool, tools.ListApps)
    return reports.apps(await host.apps(), tool.page)


async def _answer_reconnecting(tool: tools.Tool, host: Host, toolbox: Toolbox, ask: Ask) -> Reply:
    """The daemon may have ended with another client, or the app have restarted. If nothing ran, it is tried again."""
    try:
        return await _answer(tool, host, toolbox, ask)
    except NSPConnectionError as error:
        await host.disconnect()
        if error.may_have_run:
            raise
    except (NSPNotFoundError, NSPProcessDetachedError) as error:
        if not isinstance(tool, tools.AppTool) or error.code not in ("app_not_found", "probe_detached"):
            raise
        if successor := await host.successor(tool.app):
            message = f"That tab has gone to another site, and nothing ran. It is now app `{successor}`."
            raise Refusal(message, error.code) from None
    return await _answer(tool, host, toolbox, ask)


def build_server(host: Host, *, allow_irreversible: bool = False, allow_invoke: bool = False) -> Server[Any]:
    toolbox = Toolbox(host.session, Consent(allow_irreversible, allow_invoke, host.is_own_browser))
    offered = [
        types.Tool(
            name=name,
            description=tools.description(name),
            input_schema=tools.input_schema(name),
            annotations=_HINTS.get(name, types.ToolAnnotations(read_only_hint=True)),
        )
        for name in tools.TOOLS
    ]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=offered)

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            tool = tools.parse(call.name, call.arguments or {})
            reply = await _answer_reconnecting(tool, host, toolbox, _elicitation(context, call))
        except _QuestionPendingError as pending:
            return pending.result
        except NSPError as error:
            reply = refused(error)
        return types.CallToolResult(content=[types.TextContent(type="text", text=str(reply))], is_error=reply.is_error)

    return Server(
        "nsp", version=version("nsp"), instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


async def serve(server: Server[Any], host: Host) -> None:
    """Over standard input and output, until the input ends."""

    async def warm_up() -> None:
        # A tool call meets the same error again, and reports it.
        with suppress(NSPError):
            await host.client()

    async with stdio_server() as (incoming, outgoing):
        warming = asyncio.create_task(warm_up())
        await server.run(incoming, outgoing, server.create_initialization_options())
        await warming
        await host.disconnect()
