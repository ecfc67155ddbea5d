"""The flat keys of a state, put back together as a tree."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

from nsp_client.state import Truncation

Segment: TypeAlias = str | int

_NAME = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*+")
_STEP = re.compile(
    rf'(?:^|\.)({_NAME.pattern})|\[([0-9]{{1,10}})\]|\[("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{{4}})*")\]'
)


class Branch(dict[Segment, Any]):
    """A list or a map, of which the app may hold more than the state does."""

    is_list = False
    true_size = 0
    # Why it was cut, if it was.
    cut = ""
    # How many values lie under it, once `weight` has counted them.
    counted: int | None = None


class CutText(str):
    true_size = 0


def split(key: str) -> list[Segment]:
    return [name or (int(index) if index else json.loads(quoted)) for name, index, quoted in _STEP.findall(key)]


def is_name(segment: Segment) -> bool:
    return isinstance(segment, str) and _NAME.fullmatch(segment) is not None


def child(parent: str, segment: Segment) -> str:
    if is_name(segment):
        return f"{parent}.{segment}" if parent else str(segment)
    # Half a surrogate pair stays an escape, as it cannot be encoded.
    return f"{parent}[{json.dumps(segment, ensure_ascii=False).encode(errors='backslashreplace').decode()}]"


def join(segments: Iterable[Segment]) -> str:
    key = ""
    for segment in segments:
        key = child(key, segment)
    return key


def grow(objects: Mapping[str, Any], cuts: Iterable[Truncation] = ()) -> Branch:
    root = Branch()
    # Most keys end in `.name` and share a parent with the key before, which spares parsing them.
    parents = {"": root}
    for key, value in objects.items():
        path, _, name = key.rpartition(".")
        if key.endswith("]"):
            *steps, last = split(key)
            _put(_reach(root, steps), last, value)
        else:
            if (parent := parents.get(path)) is None:
                parent = parents[path] = _reach(root, split(path))
            if name not in parent:
                parent[name] = value
    for cut in cuts:
        _mark(root, cut)
    return root


def update(root: Branch, values: Mapping[str, Any], removed: Iterable[str], cuts: Iterable[Truncation]) -> None:
    """Applies a delta to a tree that `grow` made with the same cuts."""
    for key in removed:
        _remove(root, _segments(key))
    for key, value in values.items():
        *steps, last = _segments(key)
        parent = _reach(root, steps)
        if last not in parent:
            _forget_counts(root, steps)
        _put(parent, last, value)
    for cut in cuts:
        if cut.path in values or removed:
            _mark(root, cut)


def weight(value: Any) -> int:
    """How many values lie under it."""
    if not isinstance(value, Branch):
        return 1
    # Parents come before their children, and no depth can overflow the stack.
    uncounted = [value] if value.counted is None else []
    for branch in uncounted:
        uncounted += (item for item in branch.values() if isinstance(item, Branch) and item.counted is None)
    for branch in reversed(uncounted):
        branch.counted = sum((item.counted or 0) if isinstance(item, Branch) else 1 for item in branch.values())
    return value.counted or 0


def plain(node: Any) -> Any:
    """As lists and dicts."""
    if not isinstance(node, Branch):
        return node
    return [plain(node[i]) for i in sorted(node)] if node.is_list else {k: plain(v) for k, v in node.items()}


def find(root: Branch, segments: Iterable[Segment]) -> Any:
    """Raises `KeyError` if there is nothing there."""
    node: Any = root
    for segment in segments:
        if not isinstance(node, Branch):
            raise KeyError(segment)
        node = node[segment]
    return node


# What changes once tends to change again.
_segments = lru_cache(maxsize=20_000)(split)


def _remove(root: Branch, segments: list[Segment]) -> None:
    _forget_counts(root, segments)
    for length in range(len(segments), 0, -1):
        with suppress(KeyError):
            parent, last = find(root, segments[: length - 1]), segments[length - 1]
            if not isinstance(parent, Branch) or (isinstance(parent[last], Branch) and parent[last]):
                return
            del parent[last]


def _forget_counts(node: Any, segments: Iterable[Segment]) -> None:
    for segment in (*segments, ""):
        if not isinstance(node, Branch):
            return
        node.counted, node = None, node.get(segment)


def _put(parent: Branch, segment: Segment, value: Any) -> None:
    parent.is_list = isinstance(segment, int)
    if not isinstance(parent.get(segment), Branch):
        parent[segment] = value


def _reach(node: Branch, segments: Iterable[Segment]) -> Branch:
    for segment in segments:
        if not isinstance(node.get(segment), Branch):
            _put(node, segment, Branch())
        node = node[segment]
    return node


def _mark(root: Branch, cut: Truncation) -> None:
    if not (segments := split(cut.path)):
        return
    if cut.kind == "string":
        parent = _reach(root, segments[:-1])
        held = parent.get(segments[-1])
        text = CutText(held if isinstance(held, str) else "")
        text.true_size = cut.size
        _put(parent, segments[-1], text)
    else:
        branch = _reach(root, segments)
        branch.is_list, branch.true_size, branch.cut = cut.kind == "list", cut.size, cut.reason
