"""Values that read as one number, boolean or text."""

import math
from collections.abc import Callable
from typing import Any

# JSON has no spelling for more digits than `int` will print.
_MAX_BITS = 4000


def number(value: float) -> object:
    if abs(value) < 2**53:
        return value
    name = "NaN" if math.isnan(value) else repr(value).replace("inf", "Infinity")
    return {"$double": name}


def typed(kind: str, shown: object, *equals: object) -> object:
    """A leaf that shows as text or as a double, with what it is to the app."""
    return {"$typed": [kind, shown, *equals]} if type(shown) is str or type(shown) is float else shown


def shown(leaf: Any) -> Any:
    return leaf["$typed"][1] if type(leaf) is dict and "$typed" in leaf else leaf


def _integer(value: int) -> object:
    plain = int.__index__(value)
    return plain if plain.bit_length() <= _MAX_BITS else typed("label", hex(plain))


def _decimal(base: Any) -> Callable[[Any], object]:
    def convert(value: Any) -> object:
        """A number where a double says the same, and else its exact text."""
        text: str = base.__str__(value)
        return typed("decimal", float(text) if text[-1].isdigit() and base(repr(float(text))) == base(text) else text)

    return convert


def member_value(value: Any) -> list[int | str]:
    """What a member of an `IntEnum` or a `StrEnum` equals, if it is one."""
    cls = type(value)
    return [int.__index__(value)] if issubclass(cls, int) else [str.__str__(value)] if issubclass(cls, str) else []


def _member(value: Any) -> object:
    fields = object.__getattribute__(value, "__dict__")
    return typed("label", fields.get("_name_") or fields.get("_value_"), *member_value(value))


def _moment(base: Any, is_own: Callable[[object], bool]) -> Callable[[Any], object]:
    def convert(value: Any) -> object:
        """The offset of the app's own time zone is left out, as only its code knows that."""
        zone = base.tzinfo.__get__(value)
        if zone is not None and is_own(zone):
            return typed("unread", base.isoformat(base.replace(value, tzinfo=None)))
        text = base.isoformat(value)
        return text if "T" in text else typed("label", text)

    return convert


def converter(
    module: str, name: str, base: Any, bases: tuple[type, ...], is_own: Callable[[object], bool]
) -> Callable[[Any], object] | None:
    """For one of the classes that a value's class derives from."""
    if any(type.__repr__(each) == "<class 'enum.Enum'>" for each in bases):
        return _member
    match module.lstrip("_").partition(".")[0], name:
        case "builtins", "NoneType" | "bool":
            return lambda value: value
        case "builtins", "int":
            return _integer
        case "builtins", "float":
            return lambda value: number(float.__float__(value))
        case "builtins", "str":
            return str.__str__
        case "datetime", "datetime" | "time":
            return _moment(base, is_own)
        case "datetime", "date":
            return lambda value: base.isoformat(value)
        case "datetime", "timedelta":
            return lambda value: typed("decimal", base.total_seconds(value))
        case "decimal", "Decimal":
            return _decimal(base)
        case "fractions", "Fraction":
            return lambda value: typed("decimal", base.__str__(value))
        case (
            ("uuid", "UUID")
            | ("pathlib", "PurePath")
            | ("builtins", "complex")
            | ("ipaddress", "IPv4Address" | "IPv6Address")
        ):
            return lambda value: typed("label", base.__str__(value))
        case "numpy", "datetime64":
            return str
        case "numpy", "timedelta64":
            return lambda value: typed("label", str(value))
        case "numpy", "integer" | "bool" | "bool_":
            return lambda value: value.item()
        case "numpy", "floating":
            return lambda value: number(float(value))
    return None
