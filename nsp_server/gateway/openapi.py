"""The OpenAPI document, made from the table of routes and the types that they take and give."""

from functools import cache
from typing import Any

from msgspec import json

from nsp_server import VERSION
from nsp_server.gateway import shapes
from nsp_server.gateway.errors import STATUS
from nsp_server.gateway.routing import BASE, KEY_HEADER, Route
from nsp_server.model.keys import MAX_KEY_LENGTH
from nsp_server.model.requests import MAX_EXPRESSION_LENGTH, MAX_NAME_LENGTH, AppRequest
from nsp_server.model.steps import MAX_STEPS

_NAME = {"maxLength": MAX_NAME_LENGTH}
_EXPRESSION = {"maxLength": MAX_EXPRESSION_LENGTH}
_WAIT = {"minimum": 100, "maximum": 30_000}

# Each request field's meaning and bounds. One that differs from route to route is named `route.field`.
_FIELDS: dict[str, tuple[str, dict[str, Any]]] = {
    "app": ("A pid or an `app_id`.", _NAME | {"minLength": 1}),
    "pid": ("The app's pid. Give this or `app_id`.", {"minimum": 1, "maximum": 2**31 - 1}),
    "app_id": ("The app's id, from `/apps`.", _NAME),
    "list_journal.app_id": ("Only this app's entries.", {}),
    "window_id": ("Picks one of several tabs.", _NAME),
    "fresh": ("Waits for a capture that begins after this request.", {}),
    "prefix": ("Only keys that start with this.", {"maxLength": MAX_KEY_LENGTH}),
    "cursor": ("Resumes from a state's or a message's cursor. So does a `Last-Event-ID` header.", _NAME),
    "state": ("Whether each message carries the whole state too, while that fits.", {}),
    "snapshot": ("Starts with a snapshot, and not with the first change.", {}),
    "signal": ("Consents to opening a Node inspector by SIGUSR1.", {}),
    "trial_signature": ("A signature's TOML to try on the app. Needs the `invoke` scope.", {}),
    "expression": ("One JavaScript expression over the state's roots and `context`.", _EXPRESSION | {"minLength": 1}),
    "verify.timeout_ms": ("How long to wait for the expression to hold.", _WAIT),
    "action": ("The action's name.", _NAME | {"minLength": 1}),
    "parameters": ("The action's parameters, by name.", {}),
    "verify": ("Left out, it is on for irreversible actions and whenever an expression is given.", {}),
    "verify_expression": ("Must hold after the action. `before` is the state before dispatch.", _EXPRESSION),
    "verify_timeout_ms": ("How long to wait for `verify_expression` to hold.", _WAIT),
    "fresh_state": ("Captures before a `read` action too.", {}),
    "precondition": ("Must hold at the moment of the call.", _EXPRESSION),
    "idempotency_key": ("A repeat with the same key returns the first outcome and runs nothing.", _NAME),
    "dry_run": ("Makes every check, and dispatches nothing.", {}),
    "execute.timeout_ms": ("How long to wait for the app's turn, and for its answer.", _WAIT | {"maximum": 120_000}),
    "q": ("The words to look for, in any case.", _NAME | {"minLength": 1}),
    "limit": ("The most hits.", {"minimum": 1, "maximum": 500}),
    "recording_id": ("From `/record`, which begins a new recording when this is left out.", {}),
    "discard": ("Ends the recording, and forgets it.", {}),
    "name": ("The new action's name.", {"pattern": "^[A-Za-z][A-Za-z0-9_-]{0,63}$"}),
    "action_ids": ("From the journal, in order. Give this or `recording_id`.", {"maxItems": MAX_STEPS}),
    "learn.parameters": ("Each parameter's name, with the value that it had in those actions.", {}),
    "description": ("What the action does.", _EXPRESSION),
    "page_size": ("The most entries in a page.", {"minimum": 1, "maximum": 1000}),
    "page_token": ("The `next_page_token` of the page before.", {"pattern": "^[0-9]{0,18}$"}),
}
_WATCH = (
    "With `Upgrade: websocket`, each text message is a Change; without it, each server-sent event's data is. "
    "A stream that the daemon ends has an Error as its last message."
)
_NAMES_AN_APP = [
    {"required": ["pid"], "properties": {"pid": {"type": "integer"}}},
    {"required": ["app_id"], "properties": {"app_id": {"type": "string", "minLength": 1}}},
]
_LENIENCE = "Null means left out. A number or a flag is also accepted in quotes, and a flag as 1 or 0."
_REFERENCE = "#/components/schemas/{name}"


@cache
def document(routes: tuple[Route, ...]) -> bytes:
    answers = [shapes.Error, shapes.Health, *(route.answers for route in routes if route.answers)]
    _, schemas = json.schema_components(answers, ref_template=_REFERENCE)
    health = {
        "operationId": "health",
        "summary": "Whether the daemon is up, and its gRPC port",
        "security": [],
        "responses": {"200": _response("OK", _schema_of(shapes.Health)), "403": _refusal(403), "429": _refusal(429)},
    }
    return json.encode(
        {
            "openapi": "3.1.0",
            "info": {"title": "NSP", "version": VERSION, "description": "Read, drive and watch running apps."},
            "servers": [{"url": BASE}],
            "security": [{"key": []}],
            "paths": {"/health": {"get": health}} | {r.path: {r.method.lower(): _operation(r)} for r in routes},
            "components": {
                "schemas": schemas,
                "responses": {str(status): _describe_refusal(status) for status in STATUS.values()},
                "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": KEY_HEADER}},
            },
        }
    )


def _operation(route: Route) -> dict[str, Any]:
    names_an_app = issubclass(route.asks, AppRequest)
    statuses = STATUS.values() if names_an_app else (400, 401, 403, 429, 500, 507)
    is_json = route.content_type == "application/json"
    answer = _schema_of(route.answers) if route.answers and is_json else {"type": "object" if is_json else "string"}
    operation: dict[str, Any] = {
        "operationId": route.name,
        "summary": route.summary,
        "responses": {"200": _response("OK", answer, route.content_type)} | {str(s): _refusal(s) for s in statuses},
    }
    if route.answers is shapes.Change:
        operation["description"] = _WATCH
        operation["responses"]["101"] = {"description": "A WebSocket."}
    asked = json.schema_components([route.asks])[1][route.asks.__name__]
    fields = {name: _described(route, name, schema) for name, schema in asked["properties"].items()}
    if route.method == "POST":
        for name in fields.keys() - asked.get("required", ()):
            fields[name]["type"] = [fields[name]["type"], "null"]
        body = asked | {"properties": fields, "anyOf": _NAMES_AN_APP, "description": _LENIENCE}
        return operation | {"requestBody": {"required": True, "content": {"application/json": {"schema": body}}}}
    parameters: list[dict[str, Any]] = []
    if "{app}" in route.path:
        del fields["pid"], fields["app_id"]
        app = _described(route, "app", {"type": "string"})
        parameters.append({"name": "app", "in": "path", "required": True, "schema": app})
    parameters += ({"name": name, "in": "query", "schema": schema} for name, schema in fields.items())
    return operation | {"parameters": parameters}


def _described(route: Route, name: str, schema: dict[str, Any]) -> dict[str, Any]:
    description, bounds = _FIELDS.get(f"{route.name}.{name}") or _FIELDS[name]
    plain: dict[str, Any] = schema["anyOf"][0] if "anyOf" in schema else schema
    return plain | bounds | {"description": description}


def _schema_of(shape: type) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(name=shape.__name__)}


def _response(description: str, schema: dict[str, str], content_type: str = "application/json") -> dict[str, Any]:
    return {"description": description, "content": {content_type: {"schema": schema}}}


def _refusal(status: int) -> dict[str, str]:
    return {"$ref": f"#/components/responses/{status}"}


def _describe_refusal(status: int) -> dict[str, Any]:
    codes = " or ".join(f"`{code}`" for code in STATUS if STATUS[code] == status)
    response = _response(codes, _schema_of(shapes.Error))
    if status == 429:
        response["headers"] = {"Retry-After": {"required": True, "schema": {"type": "integer"}}}
    return response
