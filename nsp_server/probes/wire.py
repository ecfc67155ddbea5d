"""The JSON that code inside an app sends back. The app is untrusted, so all of it is checked here.

A capture is an object with the fields of `Capture`. Integers travel as plain JSON integers of any size.
`{"$double": "NaN"}` carries a double that JSON would lose: NaN, an infinity, or a whole number past 2^53.
"""

from typing import TypeVar

import msgspec

from nsp_server.model.capture import Capture
from nsp_server.model.errors import Code, NspError
from nsp_server.model.values import INT64_MIN, MAX_NESTING, UINT64_MAX, Value

MAX_MESSAGE_BYTES = 256 * 1024 * 1024
# Parsed, `[[],[],…]` takes twenty times the memory of its text. The widest read has a million values.
MAX_PARTS = 2_500_000

_T = TypeVar("_T")


def has_too_many_parts(text: bytes) -> bool:
    def marks(text: bytes) -> int:
        return sum(map(text.count, (b",", b"[", b"{")))

    if marks(text) <= MAX_PARTS:
        return False
    # With the escapes gone, every second stretch between quotes is a string, whose marks do not count.
    stretches = text.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', 2 * MAX_PARTS)
    return len(stretches) > 2 * MAX_PARTS or marks(b"".join(stretches[::2])) > MAX_PARTS


def decode(message: bytes | str, shape: type[_T]) -> _T:
    try:
        if len(message) > MAX_PARTS and has_too_many_parts(
            message.encode() if isinstance(message, str) else bytes(message)
        ):
            raise msgspec.DecodeError("it has too many parts")
        return msgspec.json.decode(message, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise NspError(Code.PROBE_DETACHED, f"The app sent a malformed reply ({error}). Attach again.") from error


def decode_capture(message: bytes | str) -> Capture:
    capture = decode(message, Capture)
    values = capture.values
    for key, value in values.items():
        kind = type(value)
        if kind is dict or kind is list:
            untagged = decode_value(value, 1)
            values[key] = untagged if type(untagged) is float else kind()
        elif kind is int and not INT64_MIN <= value <= UINT64_MAX:
            values[key] = str(value)
    return capture


def decode_value(value: Value, depth: int = MAX_NESTING) -> Value:
    """A parsed value with its tags undone. Integers past 64 bits become decimal strings."""
    if isinstance(value, int):
        return value if INT64_MIN <= value <= UINT64_MAX else str(value)
    if not isinstance(value, list | dict):
        return value
    if depth == 0:
        return "[too deep]"
    if isinstance(value, list):
        return [decode_value(item, depth - 1) for item in value]
    if len(value) == 1 and isinstance(text := value.get("$double"), str):
        try:
            return float(text)
        except ValueError:
            return value
    return {name: decode_value(item, depth - 1) for name, item in value.items()}


def encode_value(value: Value, tags_big_integers: bool = False) -> Value:
    """A value as JSON can carry it into an app. JavaScript would round a bare integer past 2^53."""
    if tags_big_integers and type(value) is int and abs(value) > 2**53:
        return {"$bigint": str(value)}
    if isinstance(value, float) and not abs(value) < 2**53:
        return {"$double": repr(value).replace("inf", "Infinity").replace("nan", "NaN")}
    if isinstance(value, list):
        return [encode_value(item, tags_big_integers) for item in value]
    if isinstance(value, dict):
        return {name: encode_value(item, tags_big_integers) for name, item in value.items()}
    return value
