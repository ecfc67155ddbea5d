"""Between Python's values and the `Value` message."""

from typing import Any

from nsp_client.v1.value_pb2 import NULL_VALUE_UNSPECIFIED, Value


def fill(message: Value, value: Any) -> None:
    """Raises `TypeError` or `ValueError` for what a `Value` cannot hold exactly."""
    if isinstance(value, str):
        message.string_value = value
    elif isinstance(value, bool):
        message.bool_value = value
    elif isinstance(value, int):
        if value < 2**63:
            message.int_value = value
        else:
            message.uint_value = value
    elif isinstance(value, float):
        message.double_value = value
    elif value is None:
        message.null_value = NULL_VALUE_UNSPECIFIED
    elif isinstance(value, list | tuple):
        message.list_value.SetInParent()
        for item in value:
            fill(message.list_value.values.add(), item)
    elif isinstance(value, dict):
        message.map_value.SetInParent()
        fill_map(message.map_value.values, value)
    else:
        raise TypeError(f"a {type(value).__name__} is not a string, number, boolean, None, list or dict")


def fill_map(messages: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        fill(messages[name], value)


def to_message(value: Any) -> Value:
    message = Value()
    fill(message, value)
    return message


def from_message(message: Value) -> Any:
    match message.WhichOneof("kind"):
        case None | "null_value":
            return None
        case "list_value":
            return [from_message(item) for item in message.list_value.values]
        case "map_value":
            return from_map(message.map_value.values)
        case kind:
            return getattr(message, kind)


def from_map(messages: Any) -> dict[str, Any]:
    return {name: from_message(messages[name]) for name in sorted(messages)}
