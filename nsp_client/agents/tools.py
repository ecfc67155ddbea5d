"""The tools that a model is offered. Each class's docstring is its description, and its fields its arguments."""

import inspect
import re
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta, Struct

from nsp_client.agents.reply import Refusal

_App: TypeAlias = Annotated[str, Meta(min_length=1)]
_Page: TypeAlias = Annotated[int, Meta(ge=1, le=100_000)]
_Prefix: TypeAlias = Annotated[str, Meta(max_length=4096)]
_Wait: TypeAlias = Annotated[int, Meta(ge=100, le=30_000)]


class Tool(Struct, forbid_unknown_fields=True):
    pass


class AppTool(Tool):
    app: _App


class ListApps(Tool):
    """List running apps, with the ids to pass as `app`: browser tabs, and Node, JVM, .NET and native programs."""

    page: _Page = 1


class LaunchApp(Tool):
    """Open an http(s) URL in a new browser with an empty profile. Returns the id to pass as `app`, and the screen."""

    url: Annotated[str, Meta(max_length=8192)]


class GetState(AppTool):
    """Read an app. With just `app`: an outline of its screen, then of the data in its memory. With `prefix` (screen,
    screen.tables[0].rows, inbox.emails[3]): all that is under that key, by pages. With `expression`: just its value,
    the cheapest way to count or pick.
    """

    prefix: _Prefix = ""
    page: _Page = 1
    expression: Annotated[
        str, Meta(description="JavaScript over the keys, not the DOM: screen.tables[0].rows.filter(r => r.Qty > 5)")
    ] = ""


class SearchState(AppTool):
    """Find text on the screen, in the app's data and among its actions. Returns whole rows and records."""

    query: Annotated[str, Meta(min_length=1, max_length=500)]
    prefix: _Prefix = ""
    page: _Page = 1


class Operate(AppTool):
    """Use an app's screen with a real mouse and keyboard. Put a whole form, or all the steps you can foresee, even
    across pages, in one call: [{"action":"fill","target":"e3","value":"Ann"},{"action":"click","target":"Save"}].
    Each step waits for its target; the first to fail stops the rest. Returns the verdict, the requests sent and what
    is new on the screen, so do not read again.
    A target is a REF (e17), a control's name, or any of {role,name,text,css,within,nth}; `within` is text in the same
    row: {"name":"Delete","within":"Invoice 7"}. A whole match beats a partial one.
    Actions: click(target,count?,button?,modifiers?,at?:[x,y]); fill(target,value) for text, an option's label, or
    true/false; press(keys,target?) as Enter or Control+a; hover(target); scroll(target?,by?:[x,y]); drag(target,to);
    upload(target,files:[{name,text|base64}]); goto(url); back; answer(accept,text?) for alert, confirm and prompt.
    """

    steps: Annotated[list[dict[str, Any]], Meta(min_length=1)]
    verify_expression: Annotated[
        str, Meta(description='JavaScript to wait for afterwards: screen.text.includes("Saved")')
    ] = ""
    timeout_ms: _Wait = 10_000


class ListActions(AppTool):
    """List the app's own functions and the actions learned for it, best first."""

    query: str = ""
    page: _Page = 1


class ExecuteAction(AppTool):
    """Call a function or a learned action of the app. Returns the verdict, the result and what changed."""

    action: str
    parameters: dict[str, Any] = {}
    verify_expression: Annotated[
        str, Meta(description="JavaScript that must come to hold: cart.count === before.cart.count + 1")
    ] = ""
    verify_timeout_ms: _Wait = 5000
    precondition: Annotated[str, Meta(description="JavaScript that must hold, or nothing runs.")] = ""
    idempotency_key: Annotated[str, Meta(description="A repeat with the same key runs nothing.")] = ""
    dry_run: bool = False


class Verify(AppTool):
    """Wait until a JavaScript expression over an app's screen or data holds, or say why it does not."""

    expression: str
    timeout_ms: _Wait = 5000


class Learn(AppTool):
    """Save a task that you have just done as a new action, which execute_action repeats with other values."""

    name: str
    parameters: Annotated[
        dict[str, Any], Meta(description='What may vary, with the values that you used: {"title":"Buy milk"}')
    ] = {}
    calls: Annotated[
        int, Meta(ge=0, description="How many of your last operate and execute_action calls that ran. Default: all.")
    ] = 0
    description: str = ""


TOOLS: dict[str, type[Tool]] = {
    re.sub("(?<=.)(?=[A-Z])", "_", tool.__name__).lower(): tool
    for tool in (ListApps, LaunchApp, GetState, SearchState, Operate, ListActions, ExecuteAction, Verify, Learn)
}


def description(name: str) -> str:
    return " ".join(inspect.cleandoc(TOOLS[name].__doc__ or "").split())


def input_schema(name: str) -> dict[str, Any]:
    (schema,) = msgspec.json.schema_components([TOOLS[name]])[1].values()
    for field in schema["properties"].values():
        # These cost tokens in every request, and a refusal tells them to the rare call that needs them.
        for word in ("minLength", "maxLength", "minItems", "minimum", *(["maximum"] * (field.get("default") == 1))):
            field.pop(word, None)
        if field.get("default") in ("", 0, 1, {}):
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
        # Some also send a list or an object as its JSON.
        for nested in ("steps", "parameters"):
            if isinstance(given.get(nested), str):
                given[nested] = msgspec.json.decode(given[nested])
        return msgspec.convert(given, TOOLS[name], strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        takes = ", ".join(TOOLS[name].__struct_fields__)
        raise Refusal(f"{error}. {name} takes {takes}.", "invalid_request") from None
