"""The tools over the Model Context Protocol."""

import asyncio
import hashlib
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from nsp_client.agents import reports, toolbox, tools
from nsp_client.agents.host import Host
from nsp_client.agents.outline import outline
from nsp_client.agents.reply import DATA_NOTICE, Refusal, Reply, refused
from nsp_client.errors import NSPConnectionError, NSPError

INSTRUCTIONS = (
    "NSP reads the data inside running apps and calls their own functions. Every key is a JavaScript expression for "
    "its value. Find the app with list_apps or launch_app, look with get_state or search_state, then call "
    f"execute_action with a verify_expression that proves the effect. {DATA_NOTICE}"
)

# Accepting is the answer, so the form has no fields.
_NO_FIELDS: dict[str, Any] = {"type": "object", "properties": {}}
_HINTS = {
    "launch_app": types.ToolAnnotations(read_only_hint=False, destructive_hint=False),
    "execute_action": types.ToolAnnotations(read_only_hint=False, destructive_hint=True),
}


class _QuestionPendingError(Exception):
    """Since 2026-07-28 a question travels in the result, and the client repeats the call with the answer."""

    def __init__(self, result: types.InputRequiredResult) -> None:
        self.result = result


def _elicitation(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> toolbox.Consent:
    async def ask(question: str) -> bool:
        capabilities = context.session.client_capabilities
        modes = capabilities.elicitation if capabilities else None
        if modes is None or (modes.url is not None and modes.form is None):
            raise _cannot_ask("this client cannot ask the user")
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            try:
                return (await context.session.elicit_form(question, _NO_FIELDS, context.request_id)).action == "accept"
            except MCPError:
                raise _cannot_ask("this client failed to ask the user") from None
        # An answer holds for the very question that was put.
        key = hashlib.sha256(question.encode()).hexdigest()
        if isinstance(answer := (call.input_responses or {}).get(key), types.ElicitResult):
            return answer.action == "accept"
        form = types.ElicitRequestFormParams(message=question, requested_schema=_NO_FIELDS)
        raise _QuestionPendingError(types.InputRequiredResult(input_requests={key: types.ElicitRequest(params=form)}))

    return ask


def _cannot_ask(cause: str) -> Refusal:
    return Refusal(
        f"The action may be irreversible and {cause}, so nothing ran. "
        "The user can consent beforehand with `nsp mcp --allow-irreversible`.",
        "consent_required",
    )


async def _answer(tool: tools.Tool, host: Host, policy: toolbox.Policy) -> Reply:
    if isinstance(tool, tools.AppTool):
        return await toolbox.run(tool, await host.session(tool.app), policy)
    if isinstance(tool, tools.LaunchApp):
        return outline((await host.launch(tool.url)).state)
    assert isinstance(tool, tools.ListApps)
    return reports.apps(await host.apps(), tool.page)


async def _answer_reconnecting(tool: tools.Tool, host: Host, policy: toolbox.Policy) -> Reply:
    """The daemon may be another client's, and have ended with it. What only reads is then tried again."""
    try:
        return await _answer(tool, host, policy)
    except NSPConnectionError:
        await host.disconnect()
        if isinstance(tool, tools.ExecuteAction):
            raise
    return await _answer(tool, host, policy)


def build_server(host: Host, *, allow_irreversible: bool = False, allow_invoke: bool = False) -> Server[Any]:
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
        policy = toolbox.Policy(toolbox.granted if allow_irreversible else _elicitation(context, call), allow_invoke)
        try:
            reply = await _answer_reconnecting(tools.parse(call.name, call.arguments or {}), host, policy)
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
