"""Tools that a page declares through WebMCP. The browser lists them and runs them."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, get_args

import msgspec

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility, TypeName
from nsp_server.model.errors import Code, NspError
from nsp_server.model.values import Value, json_safe
from nsp_server.probes import wire
from nsp_server.probes.interface import Call, NoAnswerError, Returned, Threw
from nsp_server.probes.v8.devtools import ClosedError, DevToolsError, Json, Session
from nsp_server.tasks import Tasks

MAX_TOOLS = 500
MAX_SCHEMA_BYTES = 16_384
_MAX_SCHEMA_DEPTH = 16
# A form is given up on at this share of the call's time, which leaves the rest to say so.
_FORM_SHARE = 0.9
_FOR_THE_USER = " It fills in a form, and waits for the user to send it."
_NOT_SENT = (
    "The form was filled in, and the user did not send it in time, so the call was cancelled. "
    "To send it for them, click its button with `screen.click`."
)
_SUBMITTED = "function () { return new Promise((done) => this.addEventListener('submit', () => done(), {once: true})) }"


class PageTools:
    """Only the top frame's, as a frame inside it may be another app."""

    def __init__(self, session: Session, frame: str) -> None:
        self.schemas: Mapping[str, ActionSchema] = {}
        self.on_change: Callable[[], None] = lambda: None
        self._session = session
        self._frame = frame
        self._tools: dict[str, Json] = {}
        session.on("WebMCP.toolsAdded", self._added)
        session.on("WebMCP.toolsRemoved", self._removed)
        session.on("Page.frameNavigated", self._navigated)

    def enable(self) -> None:
        """An older browser has no such domain, and so no tools."""
        self._session.post("WebMCP.enable")

    async def run(self, call: Call) -> Returned | Threw:
        if (tool := self._tools.get(call.action)) is None:
            raise NspError(Code.ACTION_NOT_AVAILABLE, "The page has withdrawn that tool. List the actions again.")
        if call.dry_run:
            return Returned()
        try:
            response = await self._respond(tool, call)
        except DevToolsError as error:
            raise NspError(
                Code.ACTION_NOT_AVAILABLE, f"The browser refused ({error}). List the actions again."
            ) from None
        except ClosedError as error:
            raise NoAnswerError(error.reason) if error.sent else NspError(Code.PROBE_DETACHED, error.reason) from None
        if response is None:
            return Threw(_NOT_SENT)
        if response.get("status") == "Completed":
            return Returned(wire.decode_result(response.get("output"))[0])
        if response.get("status") == "Error":
            thrown = response.get("exception", {}).get("description", "The tool failed.")
            return Threw(response.get("errorText") or thrown.partition("\n")[0])
        raise NoAnswerError("The tool was cancelled, or its page went away.")

    async def _respond(self, tool: Json, call: Call) -> Json | None:
        """None if it is a form that nobody has sent. A call that is given up on is cancelled in the page too."""
        session, responses, tasks = self._session, asyncio.Queue[Json](), Tasks()
        submitted = None
        if _waits_for_user(tool):
            form = (await session.send("DOM.resolveNode", {"backendNodeId": tool["backendNodeId"]}))["object"]
            waiting = {"objectId": form["objectId"], "functionDeclaration": _SUBMITTED, "awaitPromise": True}
            submitted = tasks.start(session.send("Runtime.callFunctionOn", waiting))
        stops = [
            session.on("WebMCP.toolResponded", responses.put_nowait),
            session.on_close(lambda _: responses.put_nowait({})),
        ]
        unanswered = None
        try:
            asked = {"frameId": self._frame, "toolName": tool["name"], "input": json_safe(call.arguments)}
            unanswered = (await session.send("WebMCP.invokeTool", asked))["invocationId"]
            async with asyncio.timeout(_FORM_SHARE * call.timeout_ms / 1000 if submitted else None):
                while (response := await responses.get()) and response["invocationId"] != unanswered:
                    pass
            unanswered = None
            return response
        except TimeoutError:
            return {} if submitted and submitted.done() else None
        finally:
            if unanswered:
                session.post("WebMCP.cancelInvocation", {"invocationId": unanswered})
            tasks.cancel()
            for stop in stops:
                stop()

    def _added(self, event: Json) -> None:
        schemas = dict(self.schemas)
        for tool in event["tools"]:
            if tool["frameId"] == self._frame and len(schemas) < MAX_TOOLS:
                # The page wrote the schema, and it may be anything.
                with suppress(msgspec.ValidationError, AttributeError, TypeError):
                    schema = _schema_of(tool)
                    schemas[schema.name], self._tools[schema.name] = schema, tool
        self._list(schemas)

    def _removed(self, event: Json) -> None:
        gone = {keys.child("tools", tool["name"]) for tool in event["tools"] if tool["frameId"] == self._frame}
        self._list({name: schema for name, schema in self.schemas.items() if name not in gone})

    def _navigated(self, event: Json) -> None:
        if event["frame"]["id"] == self._frame:
            self._list({})
            if event.get("type") == "BackForwardCacheRestore":
                # A restored page does not declare its tools again. Enabling lists them.
                self._session.post("WebMCP.disable")
                self.enable()

    def _list(self, schemas: dict[str, ActionSchema]) -> None:
        self._tools = {name: self._tools[name] for name in schemas}
        if schemas != self.schemas:
            self.schemas = schemas
            self.on_change()


def _waits_for_user(tool: Json) -> bool:
    return "backendNodeId" in tool and not (tool.get("annotations") or {}).get("autosubmit")


def _schema_of(tool: Json) -> ActionSchema:
    """A tool that is not marked `consequential` has not thereby said that it can be undone."""
    inputs, notes = tool.get("inputSchema") or {}, tool.get("annotations") or {}
    definitions = inputs.get("$defs") or inputs.get("definitions") or {}
    properties: Any = _inlined(inputs.get("properties", {}), definitions, [MAX_SCHEMA_BYTES])
    only_reads = notes.get("readOnly") and not notes.get("consequential")
    return ActionSchema(
        keys.child("tools", tool["name"]),
        tuple(
            _parameter_of(name, schema, required=name in inputs.get("required", ()))
            for name, schema in properties.items()
        ),
        Reversibility.READ if only_reads else Reversibility.IRREVERSIBLE_WRITE,
        tool["description"][:2000] + _FOR_THE_USER * _waits_for_user(tool),
    )


def _parameter_of(name: str, schema: Json, *, required: bool) -> Parameter:
    kind = "number" if schema.get("type") == "integer" else schema.get("type")
    is_known = kind in get_args(TypeName)
    fields = {
        "name": name,
        "type_name": kind if is_known else "string",
        "type_is_guess": not is_known,
        "required": required,
        "description": schema.get("description", ""),
        "allowed_values": schema.get("enum"),
        "default_value": schema.get("default"),
        "minimum": schema.get("minimum"),
        "maximum": schema.get("maximum"),
        "json_schema": schema if schema.keys() & {"properties", "items", "anyOf", "oneOf", "allOf"} else None,
    }
    return msgspec.convert(fields, Parameter)


def _inlined(schema: Value, definitions: Json, room: list[int], depth: int = _MAX_SCHEMA_DEPTH) -> Value:
    """With each `$ref` replaced by what it names, as the parameter is shown apart from its tool."""
    room[0] -= len(schema) + 4 if isinstance(schema, str) else 4
    if isinstance(schema, list | dict) and (depth == 0 or room[0] < 0):
        return type(schema)()
    if isinstance(schema, list):
        return [_inlined(part, definitions, room, depth - 1) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if isinstance(reference := schema.get("$ref"), str):
        rest = {name: part for name, part in schema.items() if name != "$ref"}
        return _inlined({**definitions.get(reference.rpartition("/")[2], {}), **rest}, definitions, room, depth - 1)
    room[0] -= sum(map(len, schema))
    return {name: _inlined(part, definitions, room, depth - 1) for name, part in schema.items()}
