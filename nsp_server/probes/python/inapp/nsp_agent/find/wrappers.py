"""What lies under a decorator. Nothing here runs the app's code."""

import inspect
import types
from contextlib import suppress
from typing import Any

MAX_LAYERS = 20


def layers(value: Any, name: str = "") -> list[types.FunctionType]:
    """The plain functions, outermost first. With its `name`, one is found under a decorator that does not name it."""
    found = []
    for _ in range(MAX_LAYERS):
        if type(value) is types.MethodType:
            value = value.__func__
        if type(value) is types.FunctionType:
            found.append(value)
            held = cells(value).values() if name and value.__name__ != name else ()
            inner = (each for each in map(content, held) if type(each) is types.FunctionType and each.__name__ == name)
            value = value.__dict__.get("__wrapped__") or next(inner, None)
        elif callable(value) and not issubclass(type(value), type):
            value = inspect.getattr_static(value, "__wrapped__", None)
        else:
            break
    return found


def cells(function: types.FunctionType) -> dict[str, types.CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def content(cell: types.CellType) -> Any:
    """The cell itself while it is empty."""
    with suppress(ValueError):
        return cell.cell_contents
    return cell
