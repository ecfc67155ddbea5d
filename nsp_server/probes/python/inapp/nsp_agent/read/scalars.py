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


def _integer(value: int) -> object:
    plain = int.__index__(value)
    return plain if plain.bit_length() <= _MAX_BITS else hex(plain)


def _decimal(base: Any) -> Callable[[Any], object]:
    def convert(value: Any) -> object:
        """A number where a double says the same, and else its exact text."""
        text: str = base.__str__(value)
        return float(text) if text[-1].isdigit() and base(repr(float(text))) == base(text) else text

    return convert


def _member_name(value: Any) -> object:
    fields = object.__getattribute__(value, "__dict__")
    return fields.get("_name_") or fields.get("_value_")


def converter(module: str, name: str, base: Any, bases: tuple[type, ...]) -> Callable[[Any], object] | None:
    """For one of the classes that a value's class derives from."""
    if any(type.__repr__(each) == "<class 'enum.Enum'>" for each in bases):
        return _member_name
    match module.lstrip("_").partition(".")[0], name:
        case "builtins", "NoneType" | "bool":
            return lambda value: value
        case "builtins", "int":
            return _integer
        case "builtins", "float":
            return lambda value: number(float.__float__(value))
        case "builtins", "str":
            return str.__str__
        case "datetime", "datetime" | "date" | "time":
            return lambda value: base.isoformat(value)
        case "datetime", "timedelta":
            return lambda value: base.total_seconds(value)
        case "decimal", "Decimal":
            return _decimal(base)
        case ("uuid", "UUID") | ("pathlib", "PurePath") | ("fractions", "Fraction") | ("builtins", "complex"):
            return lambda value: base.__str__(value)
        case "ipaddress", "IPv4Address" | "IPv6Address":
            return lambda value: base.__str__(value)
        case "numpy", "integer" | "bool" | "bool_":
            return lambda value: value.item()
        case "numpy", "floating":
            return lambda value: number(float(value))
    return None
