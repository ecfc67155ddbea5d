"""Tools that a page declares through WebMCP. The browser lists them and runs them."""

import asyncio
from contextlib import suppress
from typing import get_args

import msgspec

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility, TypeName
from nsp_server.model.errors import Code, NspError
from nsp_server.model.values import json_safe
from nsp_server.probes import wire
from nsp_server.probes.interface import Call, NoAnswerError, Returned, Threw
from nsp_server.probes.v8.devtools import DevToolsError, Json, Session

MAX_TOOLS = 500


class Tools:
    """Only the top frame's, as a frame inside it may be another app."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._frame = ""
        self._schemas: dict[str, ActionSchema] = {}
        self._names: dict[str, str] = {}
        self._has_changed = False

    async def enable(self) -> None:
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("WebMCP.toolsAdded", self._added)
        self._session.on("WebMCP.toolsRemoved", self._removed)
        # An older browser has no such domain.
        with suppress(DevToolsError):
            await self._session.send("WebMCP.enable")

    def has(self, action: str) -> bool:
        return action in self._schemas

    def schemas(self) -> list[ActionSchema]:
        return list(self._schemas.values())

    def take_change(self) -> bool:
        changed, self._has_changed = self._has_changed, False
        return changed

    def clear(self) -> None:
        self._schemas, self._names, self._has_changed = {}, {}, True

    async def invoke(self, call: Call) -> Returned | Threw:
        if call.dry_run:
            return Returned()
        responses = asyncio.Queue[Json]()
        stop_hearing = self._session.on("WebMCP.toolResponded", responses.put_nowait)
        stop_minding = self._session.on_close(lambda _: responses.put_nowait({}))
        asked = {"frameId": self._frame, "toolName": self._names[call.action], "input": json_safe(call.arguments)}
        try:
            started = await self._session.send("WebMCP.invokeTool", asked)
            while (response := await responses.get()) and response["invocationId"] != started["invocationId"]:
                pass
        except DevToolsError as error:
            raise NspError(
                Code.ACTION_NOT_AVAILABLE, f"The browser refused ({error}). List the actions again."
            ) from None
        finally:
            stop_hearing()
            stop_minding()
        if response.get("status") == "Completed":
            return Returned(wire.decode_value(response.get("output")))
        if response.get("status") == "Error":
            thrown = response.get("exception", {}).get("description", "The tool failed.")
            return Threw(response.get("errorText") or thrown.partition("\n")[0])
        raise NoAnswerError("The tool was cancelled, or its page went away.")

    def _added(self, event: Json) -> None:
        for tool in event["tools"]:
            if tool["frameId"] == self._frame and len(self._schemas) < MAX_TOOLS:
                # The page wrote the schema, and it may be anything.
                with suppress(msgspec.ValidationError, AttributeError, TypeError):
                    schema = _schema_of(tool)
                    self._schemas[schema.name], self._names[schema.name] = schema, tool["name"]
                    self._has_changed = True

    def _removed(self, event: Json) -> None:
        for tool in event["tools"]:
            if tool["frameId"] == self._frame and self._schemas.pop(name := keys.child("tools", tool["name"]), None):
                del self._names[name]
                self._has_changed = True


def _schema_of(tool: Json) -> ActionSchema:
    """A tool that is not marked `consequential` has not thereby said that it can be undone."""
    inputs, notes = tool.get("inputSchema") or {}, tool.get("annotations") or {}
    only_reads = notes.get("readOnly") and not notes.get("consequential")
    return ActionSchema(
        keys.child("tools", tool["name"]),
        tuple(
            _parameter_of(name, schema, required=name in inputs.get("required", ()))
            for name, schema in inputs.get("properties", {}).items()
        ),
        Reversibility.READ if only_reads else Reversibility.IRREVERSIBLE_WRITE,
        tool["description"][:2000],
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
    }
    return msgspec.convert(fields, Parameter)
