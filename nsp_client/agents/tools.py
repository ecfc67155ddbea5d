"""The tools that a model is offered. Each class's docstring is its description, and its fields its arguments."""

import inspect
import re
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta, Struct

from nsp_client.agents.reply import Refusal

_App: TypeAlias = Annotated[str, Meta(min_length=1, description="The app's id (quickest), name or pid.")]
_Page: TypeAlias = Annotated[int, Meta(ge=1, le=100_000)]
_Prefix: TypeAlias = Annotated[
    str, Meta(max_length=4096, description="A key, such as inbox.emails or inbox.emails[3].")
]
_Wait: TypeAlias = Annotated[int, Meta(ge=100, le=30_000)]


class Tool(Struct, forbid_unknown_fields=True):
    pass


class AppTool(Tool):
    app: _App


class ListApps(Tool):
    """List the running apps that can be read and driven: browser tabs, and Node, JVM, .NET and native programs."""

    page: _Page = 1


class LaunchApp(Tool):
    """Open an http(s) URL in a new browser with an empty profile. Returns the app's id and an outline of its state."""

    url: Annotated[str, Meta(max_length=8192)]


class GetState(AppTool):
    """Read an app's own data. With just `app`: an outline, with shapes, true lengths, samples and action names.
    With `prefix`: what is under that key, a page at a time. With `expression`: just its value, which is the
    cheapest way to count, filter or pick.
    """

    prefix: _Prefix = ""
    page: _Page = 1
    expression: Annotated[
        str, Meta(description="JavaScript over the keys, such as inbox.emails.filter(e => !e.is_read).map(e => e.id)")
    ] = ""


class SearchState(AppTool):
    """Find text in an app's values and key names, ignoring case. Returns each matching record with its key."""

    query: Annotated[str, Meta(min_length=1, max_length=500, description="Plain text, not a pattern.")]
    prefix: _Prefix = ""
    page: _Page = 1


class ListActions(AppTool):
    """List the app's own functions that can be called, with their parameters and whether they can be undone."""

    query: Annotated[str, Meta(description="Only those whose name or description has this text.")] = ""
    page: _Page = 1


class ExecuteAction(AppTool):
    """Call one of an app's actions. Returns the verdict, the result and what changed, so no further read is needed.
    The user must consent to an irreversible action.
    """

    action: str
    parameters: Annotated[dict[str, Any], Meta(description="By name.")] = {}
    verify_expression: Annotated[
        str,
        Meta(description="JavaScript that must come to hold, such as cart.count === before.cart.count + 1"),
    ] = ""
    verify_timeout_ms: _Wait = 5000
    precondition: Annotated[str, Meta(description="JavaScript that must hold, or nothing runs.")] = ""
    idempotency_key: Annotated[str, Meta(description="A repeat with the same key runs nothing.")] = ""
    dry_run: bool = False


class Verify(AppTool):
    """Wait until a JavaScript expression over an app's state holds. Returns as soon as it does, or says why not."""

    expression: str
    timeout_ms: _Wait = 5000


TOOLS: dict[str, type[Tool]] = {
    re.sub("(?<=.)(?=[A-Z])", "_", tool.__name__).lower(): tool
    for tool in (ListApps, LaunchApp, GetState, SearchState, ListActions, ExecuteAction, Verify)
}


def description(name: str) -> str:
    return " ".join(inspect.cleandoc(TOOLS[name].__doc__ or "").split())


def input_schema(name: str) -> dict[str, Any]:
    (schema,) = msgspec.json.schema_components([TOOLS[name]])[1].values()
    for field in schema["properties"].values():
        # An empty default tells a model nothing, and costs tokens in every request.
        if not field.get("default", True):
            del field["default"]
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


def parse(name: str, arguments: dict[str, Any]) -> Tool:
    if name not in TOOLS:
        raise Refusal(f"There is no tool `{name[:100]}`. Choose from {', '.join(TOOLS)}.", "invalid_request")
    # Models send null for what they mean to leave out, and a pid as a number.
    given = {key: value for key, value in arguments.items() if value is not None}
    if type(given.get("app")) is int:
        given["app"] = str(given["app"])
    try:
        return msgspec.convert(given, TOOLS[name], strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        takes = ", ".join(TOOLS[name].__struct_fields__)
        raise Refusal(f"{error}. {name} takes {takes}.", "invalid_request") from None
