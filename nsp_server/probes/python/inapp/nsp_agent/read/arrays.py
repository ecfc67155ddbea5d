"""Bounded views of arrays, series and data frames, as plain lists and maps."""

from typing import Any

# Of each array in the default state. A read by prefix gets more.
HEAD_VALUES = 1000
# The labels that are searched for one key.
MAX_SEARCHED = 100_000


class Head(list[Any]):
    """The first items of a longer list."""

    size = 0


class Labelled(Head):
    """The first `(label, value)` pairs of a frame's columns or of a series. Labels may repeat."""


def is_labelled(array: Any) -> bool:
    """A series that is numbered from 0 is a list."""
    if not hasattr(array, "to_numpy"):
        return False
    if hasattr(array, "columns"):
        return True
    index = array.index
    if type(index).__name__ == "RangeIndex":
        return range(index.start, index.stop, index.step) != range(len(index))
    # pandas remembers both answers.
    is_rising = index.dtype.kind in "iu" and index.is_monotonic_increasing and index.is_unique
    return len(index) > 0 and not (is_rising and index[0] == 0 and index[-1] == len(index) - 1)


def labelled(array: Any, most: int) -> Labelled:
    is_frame = hasattr(array, "columns")
    found = Labelled(
        array.items() if is_frame else zip(array.index[:most], _items(array.to_numpy(), most), strict=True)
    )
    found.size = len(found if is_frame else array)
    return found


def head(array: Any, most: int) -> Head:
    if is_labelled(array):
        pairs = labelled(array, most)
        if hasattr(array, "columns"):
            pairs[:] = [(name, head(column, max(1, most // len(pairs)))) for name, column in pairs]
        return pairs
    values = array.to_numpy() if hasattr(array, "to_numpy") else array
    shape = getattr(values, "shape", None) or (
        len(values := values.reshape(1) if hasattr(values, "shape") else values),
    )
    if len(shape) > 1:
        rows = values[: max(1, most // max(1, values[0].size if shape[0] else 1))]
        found = Head(head(row, most) for row in rows)
    else:
        found = Head(_items(values, most))
    found.size = shape[0]
    return found


def item(array: Any, name: str | int) -> Any:
    """Of one that has no labels. Raises `LookupError`."""
    if type(name) is not int:
        raise LookupError(name)
    return (array.to_numpy() if hasattr(array, "to_numpy") else array)[name]


def _items(values: Any, most: int) -> list[Any]:
    """`tolist` would make integers of fine times."""
    is_time = getattr(getattr(values, "dtype", None), "kind", "") in ("M", "m")
    return [*values[:most]] if is_time else values[:most].tolist()
