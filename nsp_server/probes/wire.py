"""The JSON that code inside an app sends back. The app is untrusted, so all of it is checked here.

A capture is an object with the fields of `Capture`. Integers travel as plain JSON integers of any size.
`{"$double": "NaN"}` carries a double that JSON would lose: NaN, an infinity, or a whole number past 2^53.
`{"$typed": [kind, shown, equals]}` carries a leaf with the mark that goes with its value.
"""

from typing import TypeVar, get_args

import msgspec

from nsp_server.model import keys
from nsp_server.model.capture import Capture, Mark, Marked, Typed
from nsp_server.model.errors import Code, NspError
from nsp_server.model.values import INT64_MIN, MAX_NESTING, UINT64_MAX, Value

MAX_MESSAGE_BYTES = 256 * 1024 * 1024
# Parsed, `[[],[],…]` takes twenty times the memory of its text. The widest read has a million values.
MAX_PARTS = 2_500_000

_T = TypeVar("_T")
_KINDS = get_args(Typed)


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
    untag(capture)
    return capture


def untag(capture: Capture) -> None:
    """Undoes the tags of its values, and adds the marks that they carry."""
    values, typed = capture.values, _Typed()
    for key, value in values.items():
        kind = type(value)
        if kind is dict or kind is list:
            leaf = _leaf(value, key, typed) if value and kind is dict else None
            values[key] = kind() if leaf is None else leaf
        elif kind is int and not INT64_MIN <= value <= UINT64_MAX:
            values[key] = _leaf(value, key, typed)
    capture.marks += typed.groups()


def decode_result(value: Value) -> tuple[Value, list[Marked]]:
    """A nested value with its tags undone, and the marks that they carry."""
    typed = _Typed()

    def decoded(value: Value, path: tuple[str | int, ...]) -> Value:
        if type(value) not in (list, dict) and (type(value) is not int or INT64_MIN <= value <= UINT64_MAX):
            return value
        if (leaf := _leaf(value, path, typed)) is not None:
            return leaf
        if len(path) > MAX_NESTING:
            return "[too deep]"
        if type(value) is list:
            return [decoded(item, (*path, index)) for index, item in enumerate(value)]
        return {name: decoded(item, (*path, name)) for name, item in value.items()}

    return decoded(value, ("$result",)), typed.groups()


class _Typed(dict[tuple[Typed, int | str | None], list[str]]):
    def groups(self) -> list[Marked]:
        return [Marked(found, Mark(kind, equals=equals), True) for (kind, equals), found in self.items()]


def _leaf(value: Value, key: str | tuple[str | int, ...], typed: _Typed) -> Value:
    """What a tag or an integer past 64 bits shows. None for any other list or map."""
    tag: Value = None
    if type(value) is int:
        tag = ["integer", str(value)]
    elif type(value) is dict and len(value) == 1:
        tag = value.get("$typed")
        if type(text := value.get("$double")) is str:
            try:
                return float(text)
            except ValueError:
                return None
    if not (type(tag) is list and len(tag) > 1 and tag[0] in _KINDS and type(tag[1]) in (str, float)):
        return None
    equals = tag[-1] if len(tag) > 2 else None
    is_usable = type(equals) is str or (type(equals) is int and abs(equals) <= 2**53)
    found = typed.setdefault((tag[0], equals if is_usable else None), [])
    found.append(key if isinstance(key, str) else keys.join([*key]))
    return tag[1]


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
