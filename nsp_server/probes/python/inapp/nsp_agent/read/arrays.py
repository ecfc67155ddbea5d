"""Bounded views of arrays, series and data frames, as plain lists."""

from typing import Any

# Of each array in the default state. A read by prefix gets more.
HEAD_VALUES = 1000


class Head(list[Any]):
    """The first items of a longer list."""

    size = 0


def head(array: Any, most: int) -> Head | dict[str, Any]:
    if hasattr(array, "columns"):
        columns = [*array.items()]
        return {str(name): head(column, max(1, most // len(columns))) for name, column in columns}
    values = array.to_numpy() if hasattr(array, "to_numpy") else array
    shape = getattr(values, "shape", None) or (
        len(values := values.reshape(1) if hasattr(values, "shape") else values),
    )
    if len(shape) > 1:
        rows = values[: max(1, most // max(1, values[0].size if shape[0] else 1))]
        found = Head(head(row, most) for row in rows)
    elif getattr(getattr(values, "dtype", None), "kind", "") in ("M", "m"):
        found = Head(map(str, values[:most]))
    else:
        found = Head(values[:most].tolist())
    found.size = shape[0]
    return found


def item(array: Any, name: str | int) -> Any:
    """Raises `LookupError`."""
    if hasattr(array, "columns"):
        return {str(label): column for label, column in array.items()}[str(name)]
    if type(name) is not int:
        raise LookupError(name)
    found = (array.to_numpy() if hasattr(array, "to_numpy") else array)[name]
    return str(found) if getattr(getattr(found, "dtype", None), "kind", "") in ("M", "m") and not found.shape else found
