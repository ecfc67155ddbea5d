"""The options that every action takes, and how words become its parameters."""

import json
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec
import typer

from nsp_client import ActionSchema
from nsp_server.cli.output import usage_error

_T = TypeVar("_T")

Verify: TypeAlias = Annotated[
    str | None, typer.Option(metavar="EXPRESSION", help="Must come to hold; `before` is the state before.")
]
VerifyTimeout: TypeAlias = Annotated[int, typer.Option(help="How long to wait for that.")]
Precondition: TypeAlias = Annotated[str | None, typer.Option(metavar="EXPRESSION", help="Must hold, or nothing runs.")]
IdempotencyKey: TypeAlias = Annotated[str | None, typer.Option(help="A repeat with this key runs nothing.")]
DryRun: TypeAlias = Annotated[bool, typer.Option("--dry-run", help="Make every check, and run nothing.")]

# As text, `False` would be true in JavaScript.
_AS_JSON = {"True": "true", "False": "false", "None": "null"}


def from_json(text: str, kind: type[_T], expected: str) -> _T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise usage_error(f"{expected}: {error}.") from error


def named(pairs: list[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for pair in pairs:
        name, has_value, text = pair.partition("=")
        if not has_value or name in texts:
            raise usage_error(f"Give each parameter once, as name=value, not as `{pair}`.")
        texts[name] = text
    return texts


def parameters_from(pairs: list[str], as_object: str | None, schema: ActionSchema | None) -> dict[str, Any]:
    parameters = from_json(as_object or "{}", dict[str, Any], "--params must be a JSON object")
    declared = {p.name: p.type_name for p in schema.parameters if not p.type_is_guess} if schema else {}
    for name, text in named(pairs).items():
        if name in parameters:
            raise usage_error(f"`{name}` is in --params too. Give each parameter once.")
        parameters[name] = _value(name, text, declared.get(name))
    return parameters


def _value(name: str, text: str, declared: str | None) -> Any:
    if declared == "string":
        return text
    try:
        value = msgspec.json.decode(_AS_JSON.get(text, text))
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        if text.startswith(("{", "[")) and text.endswith(("}", "]")):
            raise usage_error(
                f"`{name}` looks like JSON, but is not: {error}. Correct it, or for text write {name}='\"…\"'."
            ) from error
        return text
    if declared or type(value) not in (int, float):
        return value
    # 1.10 may be a version and 12e3 an id, and JavaScript would round 20 digits.
    if json.dumps(value) != text or (isinstance(value, int) and abs(value) > 2**53):
        return text
    return value
