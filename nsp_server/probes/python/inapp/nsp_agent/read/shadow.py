"""Captures as differences. While only plain values change, nothing is walked."""

import time
from operator import is_not
from typing import Any

from ..find.homes import choose
from ..find.model import Model
from .walk import Json, Limits, Walk, grouped


class Shadow:
    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self.walk = Walk(model, limits)
        # Of the last capture: whether it walked, and the keys whose values, marks or cuts it changed.
        self.has_walked = False
        self.changed: list[str] = []
        self._landmarks: list[object] = []
        self._is_forgotten = True

    def forget(self) -> None:
        self._is_forgotten = True

    def capture(self) -> Json:
        began = time.perf_counter()
        landmarks, was = self._model.landmarks(), self._landmarks
        has_moved = self._is_forgotten or len(landmarks) != len(was) or any(map(is_not, landmarks, was))
        values = None if has_moved else self._plain_changes()
        self._landmarks, self.has_walked = landmarks, values is None
        capture = self._walk_again() if values is None else {"full": False, "values": values}
        if values is not None:
            self.changed = [*values]
        walk_ms = (time.perf_counter() - began) * 1000
        return capture | {"fixed_fields": True, "visited": len(self.walk.values), "walk_ms": walk_ms}

    def _plain_changes(self) -> dict[str, Any] | None:
        if (replaced := self.walk.watchlist.replaced()) is None:
            return None
        values = {}
        for key, value in replaced.items():
            if (convert := self._model.kinds.of(value).to_scalar) is None:
                return None
            if type(value := convert(value)) is str and len(value) > self._limits["string_length"]:
                return None
            if not _same(value, self.walk.values[key]):
                values[key] = value
        self.walk.values.update(values)
        return values

    def _walk_again(self) -> Json:
        is_full, homes = self._is_forgotten, self.walk.homes
        old = Walk(self._model, self._limits) if is_full else self.walk
        self.walk = new = Walk(self._model, self._limits, old_homes=homes)
        new.everything()
        if not homes and new.has_shared:
            homes = choose(self._model, self._limits["values"], self._limits["time_ms"] / 1000)
            self.walk = new = Walk(self._model, self._limits, old_homes=homes)
            new.everything()
        self._is_forgotten = False
        for key, text in new.long_texts.items():
            new.cuts[key]["revision"] = old.cuts.get(key, {}).get("revision", 0) + (
                old.long_texts.get(key, text) != text
            )
        values = {k: v for k, v in new.values.items() if k not in old.values or not _same(v, old.values[k])}
        removed = [key for key in old.values if key not in new.values]
        marks = {key: mark for key in old.marks | new.marks if (mark := new.marks.get(key, ())) != old.marks.get(key)}
        recut = [key for key in old.cuts | new.cuts if old.cuts.get(key) != new.cuts.get(key)]
        self.changed = [*values, *removed, *marks, *recut]
        capture = {"full": is_full, "values": values, "removed": removed, "marks": grouped(marks)}
        return capture | ({"cuts": [*new.cuts.values()]} if is_full or recut else {})


def _same(a: object, b: object) -> bool:
    return type(a) is type(b) and a == b
