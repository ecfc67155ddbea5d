"""Captures as differences. While only plain values change, nothing is walked."""

import time
from operator import is_not
from typing import Any

from ..find.homes import choose
from ..find.model import Model
from ..wire.listener import allocate_lock, start_new_thread
from .walk import Json, Limits, Walk, grouped

# The last walk holds the app's objects, which puts off their `__del__` and their weak references' end. So between
# captures it is checked this often, within this share of the time, and let go once the app has dropped anything.
CHECK_S = 0.02
CHECK_SHARE = 0.02
MAX_HELD_S = 10


class Shadow:
    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self.walk = Walk(model, limits)
        # Of the last capture: whether it walked, and the keys whose values, marks or cuts it changed.
        self.has_walked = False
        self.changed: list[str] = []
        # For a capture and for what is then asked of `walk`.
        self.lock = allocate_lock()
        # None while nothing of the app's is held.
        self._landmarks: list[object] | None = None
        self._captured_at = 0.0
        self._is_forgotten = True

    def forget(self) -> None:
        self._is_forgotten = True

    def capture(self) -> Json:
        began = time.perf_counter()
        landmarks = self._model.landmarks()
        values = None if self._has_moved(landmarks) else self._plain_changes()
        if self._landmarks is None:
            start_new_thread(self._let_go_in_time, ())
        self._landmarks, self.has_walked = landmarks, values is None
        capture = self._walk_again() if values is None else {"full": False, "values": values}
        if values is not None:
            self.changed = [*values]
        self._captured_at = time.perf_counter()
        walk_ms = (self._captured_at - began) * 1000
        return capture | {"fixed_fields": True, "visited": len(self.walk.values), "walk_ms": walk_ms}

    def _has_moved(self, landmarks: list[object]) -> bool:
        was = self._landmarks
        return self._is_forgotten or was is None or len(landmarks) != len(was) or any(map(is_not, landmarks, was))

    def _let_go_in_time(self) -> None:
        # `time.sleep` may be gevent's.
        never, pause = allocate_lock(), CHECK_S
        never.acquire()
        while not never.acquire(timeout=pause):
            with self.lock:
                began = time.perf_counter()
                # A watch's own captures let go soon enough.
                if (idle := began - self._captured_at) < 2 * pause:
                    continue
                if idle > MAX_HELD_S or not self._is_intact():
                    self._landmarks = None
                    self.walk.let_go()
                    return
                pause = min(max(CHECK_S, (time.perf_counter() - began) / CHECK_SHARE), MAX_HELD_S)

    def _is_intact(self) -> bool:
        try:
            has_moved = self._has_moved(self._model.landmarks())
            return not has_moved and self.walk.watchlist.replaced(takes_note=False) is not None
        except Exception:
            return False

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
