"""One app's actions as tools for OpenAI, Anthropic, LangChain and Pydantic AI."""

import hashlib
import inspect
import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import msgspec

from nsp_client.agents import tools
from nsp_client.agents.acting import Call
from nsp_client.agents.consent import Consent, UnansweredError
from nsp_client.agents.reply import DATA_NOTICE, Refusal, Reply, refused
from nsp_client.agents.sketch import clip
from nsp_client.agents.toolbox import Toolbox
from nsp_client.errors import NSPError, NSPInvalidRequestError
from nsp_client.screen import VERBS, step_from
from nsp_client.session import NSPSession
from nsp_client.state import ActionParameter, ActionSchema, Reversibility

MAX_OPENAI_TOOLS = 128
MAX_NAME_LENGTH = 64
STATE_TOOLS = ("get_state", "search_state", "verify")

_EFFECTS = {
    Reversibility.READ: "Changes nothing.",
    Reversibility.REVERSIBLE_WRITE: "Changes the app, and can be undone.",
    Reversibility.IRREVERSIBLE_WRITE: "May be irreversible, so the user must consent.",
}


class NSPToolAdapter:
    """Offers a session's actions to a model, and runs the calls that it makes.

    `state_tools` adds get_state, search_state and verify, and `screen` adds operate. An irreversible action runs only
    if `allow_irreversible` is set, if the user has run `nsp allow`, or if `consent`, a plain or async function that
    is given a question for the user, returns True.
    """

    def __init__(
        self,
        session: NSPSession,
        *,
        include_actions: Iterable[str] | None = None,
        exclude_actions: Iterable[str] | None = None,
        state_tools: bool = False,
        screen: bool = False,
        consent: Callable[[str], bool | Awaitable[bool]] | None = None,
        allow_irreversible: bool = False,
    ) -> None:
        if isinstance(include_actions, str) or isinstance(exclude_actions, str):
            raise NSPInvalidRequestError("Give the actions as a list of names, not as a string.", "invalid_request")
        self._session = session
        self._included = None if include_actions is None else set(include_actions)
        self._excluded = set(exclude_actions or ())
        self._state_tools = [*STATE_TOOLS * state_tools, *["operate"] * screen]
        self._consent = consent
        self._toolbox = Toolbox(None, Consent(allow_irreversible))

    def anthropic_tools(self) -> list[dict[str, Any]]:
        """For `messages.create(tools=...)`."""
        return [*map(_state_tool, self._state_tools), *(_action_tool(*item) for item in self._actions().items())]

    def openai_tools(self) -> list[dict[str, Any]]:
        """For `chat.completions.create(tools=...)`."""
        offered = self.anthropic_tools()
        if len(offered) > MAX_OPENAI_TOOLS:
            raise NSPInvalidRequestError(
                f"OpenAI takes {MAX_OPENAI_TOOLS} tools, and there are {len(offered)}. Choose with `include_actions`.",
                "too_large",
            )
        return [
            {
                "type": "function",
                "function": {"name": t["name"], "description": t["description"], "parameters": t["input_schema"]},
            }
            for t in offered
        ]

    def langchain_tools(self) -> list[Any]:
        """Async `StructuredTool`s. A refusal or a failure is a tool message with the status `error`."""
        from langchain_core.tools import StructuredTool, ToolException

        return [
            StructuredTool(
                name=tool["name"],
                description=tool["description"],
                args_schema=tool["input_schema"],
                coroutine=self._function(tool["name"], ToolException),
                handle_tool_error=True,
            )
            for tool in self.anthropic_tools()
        ]

    def pydanticai_tools(self) -> list[Any]:
        """For `Agent(tools=...)`. A refusal or a failure is a failed result, which does not urge a retry."""
        from pydantic_ai import Tool
        from pydantic_ai.exceptions import ToolFailed

        return [
            Tool.from_schema(self._function(t["name"], ToolFailed), t["name"], t["description"], t["input_schema"])
            for t in self.anthropic_tools()
        ]

    def json_schemas(self) -> dict[str, dict[str, Any]]:
        """Each tool's arguments, for any other framework."""
        return {tool["name"]: tool["input_schema"] for tool in self.anthropic_tools()}

    async def dispatch(self, function_name: str, arguments: str | dict[str, Any] | None = None) -> dict[str, Any]:
        """Runs a call. `content`, a refusal included, is for the model; `success` and `code` are for you."""
        try:
            reply = await self._run(function_name, _decoded(arguments))
        except NSPError as error:
            reply = refused(error)
        return {"success": not reply.is_error, "code": str(reply.code), "content": str(reply)}

    async def dispatch_openai_tool_call(
        self, function_name: str, arguments_json: str, tool_call_id: str = ""
    ) -> dict[str, Any]:
        """The message that answers the call."""
        result = await self.dispatch(function_name, arguments_json)
        return {"role": "tool", "tool_call_id": tool_call_id, "content": result["content"]}

    async def dispatch_anthropic_tool_call(
        self, tool_name: str, tool_input: dict[str, Any], tool_use_id: str = ""
    ) -> dict[str, Any]:
        """The content block that answers the call."""
        result = await self.dispatch(tool_name, tool_input)
        answer = {"content": result["content"], "is_error": not result["success"]}
        return {"type": "tool_result", "tool_use_id": tool_use_id, **answer}

    def _function(self, name: str, failure: type[Exception]) -> Callable[..., Awaitable[str]]:
        async def call(**arguments: Any) -> str:
            result = await self.dispatch(name, arguments)
            if not result["success"]:
                raise failure(result["content"])
            return str(result["content"])

        return call

    async def _run(self, name: str, arguments: dict[str, Any]) -> Reply:
        session = self._session
        if name in self._state_tools:
            tool = tools.parse(name, arguments | {"app": session.app_id})
            offered = {action.name for action in self._actions().values()}
            for step in map(step_from, tool.steps if isinstance(tool, tools.Operate) else ()):
                if step["action"].removeprefix("screen.") not in VERBS and step["action"] not in offered:
                    raise Refusal("A step names an action that is not offered.", "action_not_available")
            return await self._toolbox.run(tool, session, self._ask)
        await session.refresh()
        if (action := self._actions().get(name)) is None:
            raise Refusal(f"There is no tool `{name[:100]}` at present.", "action_not_available")
        real_names = {_tool_name(parameter.name): parameter.name for parameter in action.parameters}
        parameters = {real_names.get(given, given): value for given, value in arguments.items()}
        return await self._toolbox.act(session, Call(action.name, parameters, {}), self._ask)

    def _actions(self) -> dict[str, ActionSchema]:
        return {
            _tool_name(name, self._state_tools): action
            for name, action in self._session.actions.items()
            if name not in self._excluded
            and (not name.startswith("screen.") if self._included is None else name in self._included)
        }

    async def _ask(self, question: str) -> bool:
        if self._consent is None:
            raise UnansweredError("the adapter has no `consent` function with which to ask them")
        answer = self._consent(question)
        return (await answer if inspect.isawaitable(answer) else answer) is True


def _tool_name(name: str, taken: Iterable[str] = ()) -> str:
    """A name that both vendors accept. It depends on no other action, so it never comes to mean another."""
    plain = name.replace(".", "-")
    if re.fullmatch(rf"[A-Za-z0-9_.]{{1,{MAX_NAME_LENGTH}}}", name) and plain not in taken:
        return plain
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]
    return f"{re.sub('[^A-Za-z0-9_-]+', '_', plain)[-(MAX_NAME_LENGTH - 14) :]}--{digest}"


def _state_tool(name: str) -> dict[str, Any]:
    schema = tools.input_schema(name)
    del schema["properties"]["app"]
    schema["required"].remove("app")
    text = tools.description(name).replace("just `app`", "no arguments")
    return {"name": name, "description": f"{text} {DATA_NOTICE}", "input_schema": schema}


def _action_tool(name: str, action: ActionSchema) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {_tool_name(parameter.name): _property(parameter) for parameter in action.parameters},
        "required": [_tool_name(parameter.name) for parameter in action.parameters if parameter.required],
        "additionalProperties": False,
    }
    described = f"<app_data untrusted>{clip(action.description or action.name, 700)}</app_data>"
    return {"name": name, "description": f"{described} {_EFFECTS[action.reversibility]}", "input_schema": schema}


def _property(parameter: ActionParameter) -> dict[str, Any]:
    facts = {
        "type": None if parameter.type_is_guess else parameter.type_name,
        # OpenAI refuses an array without it.
        "items": {} if parameter.type_name == "array" and not parameter.type_is_guess else None,
        "description": clip(parameter.description, 300) or None,
        "enum": parameter.allowed_values,
        "minimum": parameter.minimum,
        "maximum": parameter.maximum,
        "default": parameter.default_value,
    }
    return {name: value for name, value in facts.items() if value is not None} | (parameter.json_schema or {})


def _decoded(arguments: str | dict[str, Any] | None) -> dict[str, Any]:
    try:
        if isinstance(arguments, str):
            return msgspec.json.decode(arguments.strip() or "{}", type=dict[str, Any])
        return msgspec.convert(arguments or {}, dict[str, Any])
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise Refusal(f"The arguments must be one JSON object: {error}.", "invalid_request") from None
