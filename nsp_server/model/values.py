"""The values that state, parameters and results are made of."""

import math
from typing import Any, TypeAlias

# None, bool, int, float, str, or lists and string-keyed dicts of these. In state, containers are empty.
Value: TypeAlias = Any

MAX_NESTING = 24
INT64_MIN = -(2**63)
UINT64_MAX = 2**64 - 1


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


ABSENT: Value = _Absent()
"""Stands for a key that does not exist, as distinct from one that holds null."""


def same(a: Value, b: Value) -> bool:
    """Equality as a watcher sees it: `True` is not `1`, and NaN is NaN."""
    return type(a) is type(b) and (a == b or (a != a and b != b))


def nested_too_deep(value: Value, allowed: int = MAX_NESTING) -> bool:
    if not isinstance(value, list | dict):
        return False
    children = value.values() if isinstance(value, dict) else value
    return allowed == 0 or any(nested_too_deep(child, allowed - 1) for child in children)


def float_name(number: float) -> str:
    """How JavaScript spells a number that JSON cannot hold."""
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def json_safe(value: Value) -> Value:
    """The value with NaN and the infinities as strings."""
    if isinstance(value, float):
        return value if math.isfinite(value) else float_name(value)
    if isinstance(value, list):
        return [json_safe(item) for item in value]
    if isinstance(value, dict):
        return {name: json_safe(item) for name, item in value.items()}
    return value


def type_name(value: Value) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int | float):
        return "number"
    if isinstance(value, str):
        return "string"
    return "array" if isinstance(value, list) else "object"
