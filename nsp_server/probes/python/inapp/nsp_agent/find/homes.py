"""Chooses the key of each object that several paths reach: the shortest, and one that will last."""

import heapq
import time
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from ..read import keys
from .model import Model, Namespace

# A number that keys a map is mostly a pid, a socket or a time, and will soon be another.
NUMBERED_COST = 8
PRIVATE_COST = 2


def choose(model: Model, most: int, seconds: float) -> dict[int, tuple[object, str]]:
    homes: dict[int, tuple[object, str]] = {}
    order, deadline = count(), time.perf_counter() + seconds
    queue = [(0, next(order), key, value) for key, value in model.roots().items()]
    while queue and len(homes) < most and time.perf_counter() < deadline:
        cost, _, key, value = heapq.heappop(queue)
        if id(value) not in homes:
            homes[id(value)] = value, key
            for step, child, price in islice(_children(model, value), most):
                if (kind := model.kinds.of(child)).name != "scalar" and (kind.is_data or type(child) is Namespace):
                    heapq.heappush(queue, (cost + price, next(order), key + step, child))
    return homes


def _children(model: Model, value: Any) -> Iterator[tuple[str, Any, int]]:
    kind = model.kinds.of(value)
    if kind.name == "list":
        yield from ((f"[{index}]", item, 1) for index, item in enumerate([*kind.base.__iter__(value)]))
    elif kind.name == "map":
        items = [*kind.base.items(value)]
        for name, (_, item) in zip(model.map_names([name for name, _ in items]) or (), items, strict=False):
            yield keys.step(name), item, NUMBERED_COST if name.isdigit() else 1
    elif kind.name == "object":
        fields = model.entries(value) if type(value) is Namespace else model.fields(value, kind)
        for name, item in fields.items():
            # A list's items belong to it, though a field beside it may be nearer.
            is_collection = model.kinds.of(item).name in ("list", "map") or type(item) is Namespace
            yield keys.step(name), item, PRIVATE_COST * name.startswith("_") + (0 if is_collection else 2)
