"""The only actions that a native program has: assignments that a signature declares."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from nsp_server.model import keys
from nsp_server.model.errors import Code, NspError
from nsp_server.model.values import Value
from nsp_server.probes.native import paths
from nsp_server.probes.native.declarations import DeclarationError
from nsp_server.probes.native.shapes import MissingError, Reader, Scalar, UnreadableError
from nsp_server.signatures.model import DeclaredAction

_RIGHT_SIDE = re.compile(r'\s*(?:=\s*(?:\$(\w+)|("(?:[^"\\]|\\.)*"|[\w.+-]+)))?\s*(?:;\s*|$)')


class Assignment(NamedTuple):
    target: str
    # The parameter that gives the value, or else the value.
    parameter: str | None
    constant: Value = None


class Write(NamedTuple):
    target: str
    address: int
    data: bytes
    previous: Value


def assignments(name: str, action: DeclaredAction) -> list[Assignment]:
    """`call` is `variable`, which takes the only parameter, or a list such as `a = $level; b.on = true`."""
    parameters = [parameter.name for parameter in action.schema.parameters]
    found: list[Assignment] = []
    rest = action.call.strip()
    while rest or not found:
        target = keys.leading(rest)
        right = _RIGHT_SIDE.match(rest, len(target))
        if not keys.is_valid(target) or right is None:
            raise DeclarationError(f"the call of `{name}` must be a variable, or assignments such as `a.b = $value`")
        rest = rest[right.end() :]
        if right[2]:
            try:
                found.append(Assignment(target, None, json.loads(right[2])))
            except ValueError:
                raise DeclarationError(f"{right[2]} in the call of `{name}` is neither JSON nor a $parameter") from None
        elif right[1] in parameters or (right[1] is None and len(parameters) == 1):
            found.append(Assignment(target, right[1] or parameters[0]))
        else:
            raise DeclarationError(f"the call of `{name}` must say which of its parameters `{target}` takes")
    return found


def prepare(
    assignment: Assignment,
    arguments: Mapping[str, Value],
    variables: Mapping[str, paths.Path],
    reader: Reader,
    *,
    through_pointers: bool,
) -> Write:
    """Finds the place and checks the value against its type. Nothing is written."""
    target = assignment.target
    try:
        if (path := paths.find(variables, target)) is None:
            raise MissingError
        shape, address, is_indirect = path.locate(reader)
        if not isinstance(shape, Scalar) or shape.encode is None:
            raise _unavailable(
                f"`{target}` cannot be written. Name a number, boolean, enum or small char array that is no bit field."
            )
        previous = shape.decode(reader.read(address, shape.size))
    except (MissingError, UnreadableError):
        raise _unavailable(f"`{target}` does not exist in the program now. Check the signature's `call`.") from None
    if is_indirect and not through_pointers:
        raise _unavailable(
            f"`{target}` lies behind a pointer, so the app could free it just as it is written. If the app never does, "
            "set `write_through_pointers = true` under [probe] in the signature."
        )
    try:
        value = arguments.get(assignment.parameter) if assignment.parameter else assignment.constant
        return Write(target, address, shape.encode(value), previous)
    except ValueError as error:
        raise NspError(Code.INVALID_REQUEST, f"Nothing was written, because `{target}` must be {error}.") from None


def _unavailable(message: str) -> NspError:
    return NspError(Code.ACTION_NOT_AVAILABLE, message)
