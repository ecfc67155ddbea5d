"""A function's parameters, and JSON arguments turned into what its annotations ask for."""

import dataclasses
import datetime
import decimal
import enum
import inspect
import pathlib
import re
import sys
import types
import typing
import uuid
from collections.abc import Callable
from typing import Any

from ..wire.refusal import RefusalError

_TYPE_NAMES = {
    **dict.fromkeys(("str", "date", "datetime", "time", "UUID", "Path"), "string"),
    **dict.fromkeys(("int", "float"), "number"),
    **dict.fromkeys(("list", "List", "set", "tuple", "Sequence", "Iterable"), "array"),
    **dict.fromkeys(("dict", "Dict", "Mapping"), "object"),
    "bool": "boolean",
}
# FastAPI and Typer put instructions where a default would be. Passing one on as the value would be wrong.
_MARKER_MODULES = ("fastapi", "pydantic", "typer")
_EMPTY = inspect.Parameter.empty
_Kind = inspect.Parameter


def _signature(function: Any) -> inspect.Signature:
    try:
        # From 3.14 on, evaluating an annotation would run code.
        if sys.version_info >= (3, 14):
            import annotationlib

            return inspect.signature(function, annotation_format=annotationlib.Format.STRING)
        return inspect.signature(function)
    except (ValueError, TypeError):
        owner = [_Kind("self", _Kind.POSITIONAL_ONLY)] if type(function) is types.MethodDescriptorType else []
        return inspect.Signature([*owner, _Kind("args", _Kind.VAR_POSITIONAL)])


def describe(function: Any, takes_owner: bool) -> tuple[list[dict[str, Any]], str]:
    signature, described = _signature(function), []
    for parameter in [*signature.parameters.values()][takes_owner:]:
        is_rest = parameter.kind in (_Kind.VAR_POSITIONAL, _Kind.VAR_KEYWORD)
        default, choices = parameter.default, _choices(parameter.annotation, function)
        kind = "string" if choices else _type_name(parameter.annotation)
        if is_rest:
            kind = "array" if parameter.kind is _Kind.VAR_POSITIONAL else "object"
        is_marker = type(default).__module__.startswith(_MARKER_MODULES)
        is_plain = type(default) in (str, bool) or (type(default) in (int, float) and abs(default) < 2**53)
        described.append(
            {
                "name": parameter.name,
                "type_name": kind or "string",
                "type_is_guess": kind is None,
                "required": not is_rest and (default is _EMPTY or is_marker),
                "default_value": default if is_plain else None,
                "allowed_values": choices,
            }
        )
    is_none = signature.return_annotation in (None, "None")
    return described, "null" if is_none else _type_name(signature.return_annotation) or "unknown"


def _spelt(annotation: Any) -> str:
    text = annotation if type(annotation) is str else inspect.formatannotation(annotation)
    return re.sub(r"^Optional\[(.*)\]$|^(.*?) \| None$", lambda found: found[1] or found[2], text)


def _type_name(annotation: Any) -> str | None:
    found = re.fullmatch(r"(?:\w+\.)*(\w+)(?:\[.*\])?", _spelt(annotation))
    return _TYPE_NAMES.get(found[1]) if found else None


def _choices(annotation: Any, function: Any) -> list[str] | None:
    text = _spelt(annotation)
    if literal := re.fullmatch(r"(?:typing\.)?Literal\[('[^'\\]*'(?:, '[^'\\]*')*)\]", text):
        return re.findall(r"'([^']*)'", literal[1])
    named: Any = getattr(function, "__globals__", {}).get(text.rpartition(".")[2])
    return [*named.__members__] if issubclass(type(named), enum.EnumType) else None


def bind(function: Any, given: dict[str, Any], resolve: Callable[[str], Any]) -> tuple[list[Any], dict[str, Any]]:
    """Positional and keyword arguments. One that is left out keeps its default."""
    try:
        hints = typing.get_type_hints(inspect.unwrap(function))
    except Exception:
        hints = {}
    signature = _signature(function)
    bound = signature.bind_partial()
    for name in signature.parameters.keys() & given.keys():
        is_rest = signature.parameters[name].kind in (_Kind.VAR_POSITIONAL, _Kind.VAR_KEYWORD)
        try:
            bound.arguments[name] = _converted(given[name], None if is_rest else hints.get(name), resolve)
        except (ValueError, TypeError, LookupError, ArithmeticError) as error:
            raise RefusalError(f"`{name}` does not fit: {str(error)[:300]}. Correct it.") from None
    try:
        signature.bind(*bound.args, **bound.kwargs)
    except TypeError as error:
        raise RefusalError(f"The arguments do not fit: {error}. Correct them.") from None
    return [*bound.args], bound.kwargs


def by_position(function: Any, values: list[Any]) -> dict[str, Any]:
    """A signature file lists its parameters in the function's order, under names of its own."""
    named: dict[str, Any] = {}
    for place, parameter in enumerate(_signature(function).parameters.values()):
        if parameter.kind is _Kind.VAR_POSITIONAL:
            return named | {parameter.name: [value for value in values[place:] if value is not _EMPTY]}
        if place < len(values) and values[place] is not _EMPTY:
            named[parameter.name] = values[place]
    return named


def _converted(value: Any, hint: Any, resolve: Callable[[str], Any]) -> Any:
    if type(value) is dict and len(value) == 1:
        if "$double" in value:
            return float(value["$double"])
        if "$key" in value:
            return resolve(value["$key"])
    origin, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        others = [each for each in inner if each is not type(None)]
        return _converted(value, others[0] if len(others) == 1 and value is not None else None, resolve)
    if type(value) is list:
        items = [_converted(item, inner[0] if inner and origin is not tuple else None, resolve) for item in value]
        return origin(items) if origin in (tuple, set, frozenset) else items
    if not isinstance(origin, type) or origin in (Any, object):
        origin = None
    if type(value) is dict:
        is_record = origin is not None and (dataclasses.is_dataclass(origin) or hasattr(origin, "__attrs_attrs__"))
        hints = typing.get_type_hints(origin) if is_record else dict.fromkeys(value, inner[1] if inner[1:] else None)
        fields = {name: _converted(item, hints.get(name), resolve) for name, item in value.items()}
        if origin and hasattr(origin, "model_validate"):
            return origin.model_validate(fields)
        value = origin(**fields) if origin and is_record else fields
        if type(value) is dict and inner[:1] == (int,):
            return {int(name): item for name, item in value.items()}
    return value if origin is None or value is None else _as(origin, value)


def _as(cls: Any, value: Any) -> Any:
    if issubclass(cls, enum.Enum):
        return cls[value] if value in cls.__members__ else cls(value)
    if cls is int and type(value) is float and value.is_integer():
        return int(value)
    if cls is float and type(value) is int:
        return float(value)
    if issubclass(cls, datetime.date | datetime.time):
        return cls.fromisoformat(value)
    if issubclass(cls, decimal.Decimal | uuid.UUID | pathlib.PurePath):
        return cls(str(value))
    if cls is bytes and type(value) is str:
        return value.encode()
    if typing.is_typeddict(cls) or getattr(cls, "_is_protocol", False) or isinstance(value, cls):
        return value
    raise TypeError(f'it must be a {cls.__name__}; one of the app\'s own is given as {{"$key": KEY}}')
