"""Tells, at the speed of C, whether anything that a walk looked at has changed.

Values are compared by identity. `==` would run the app's `__eq__`, and take 1 for True.
"""

import gc
from collections.abc import Callable, Collection
from itertools import chain, compress, count, islice
from operator import call, is_not
from typing import Any


class Watchlist:
    def __init__(self) -> None:
        # Live containers, and end to end what they held. Where that was a plain value, it has its key.
        self._containers: list[Collection[Any]] = []
        self._sizes: list[int] = []
        self._held: list[Any] = []
        self._keys: list[str | None] = []
        # The dicts of objects and modules, and end to end their names.
        self._dicts: list[dict[str, Any]] = []
        self._names: list[str] = []
        # An object's dict can be replaced as a whole, as Pydantic does on assignment.
        self._instances: list[object] = []
        self._getters: list[Callable[[Any], object]] = []
        self._own_dicts: list[object] = []
        # Objects with slots, and end to end all that they refer to.
        self._slotted: list[object] = []
        self._references: list[object] = []
        self._polls: list[tuple[Callable[[], object], object, object]] = []

    def items(self, live: Collection[Any], held: list[Any], keys: list[str | None], size: int) -> None:
        if len(held) < size:
            read = held[: len(keys) or len(held)]
            self.poll(lambda: (len(live), [*map(id, islice(live, len(read)))]), (size, [*map(id, read)]), keeping=read)
            return
        self._containers.append(live)
        self._sizes.append(size)
        self._held += held
        self._keys += keys
        self._keys += [None] * (size - len(keys))

    def fields(self, live: dict[str, Any], seen: dict[str, Any], keys: list[str | None]) -> None:
        self.items(live.values(), [*seen.values()], keys, len(seen))
        self._dicts.append(live)
        self._names += seen

    def instance(self, value: object, dict_of: Callable[[Any], object] | None, *, has_slots: bool) -> None:
        if has_slots:
            self._slotted.append(value)
            self._references += gc.get_referents(value)
        elif dict_of:
            self._getters.append(dict_of)
            self._instances.append(value)
            self._own_dicts.append(dict_of(value))

    def poll(self, read: Callable[[], object], was: object, *, keeping: object = None) -> None:
        """`keeping` holds the objects whose ids are in `was`, so that no others can get them."""
        self._polls.append((read, was, keeping))

    def size(self) -> list[int]:
        return [*map(len, vars(self).values())]

    def shrink(self, size: list[int]) -> None:
        for found, length in zip(vars(self).values(), size, strict=True):
            del found[length:]

    def replaced(self, *, takes_note: bool = True) -> dict[str, Any] | None:
        """What now stands in the place of plain values, by key. None if anything else has changed."""
        try:
            held = [*chain.from_iterable(self._containers)]
            references = gc.get_referents(*self._slotted)
            if (
                [*map(len, self._containers)] != self._sizes
                or len(held) != len(self._held)
                or [*chain.from_iterable(self._dicts)] != self._names
                or len(references) != len(self._references)
                or any(map(is_not, references, self._references))
                or any(map(is_not, map(call, self._getters, self._instances), self._own_dicts))
                or any(read() != was for read, was, _ in self._polls)
            ):
                return None
        except RuntimeError:
            return None
        found = {self._keys[place]: held[place] for place in compress(count(), map(is_not, held, self._held))}
        if takes_note:
            self._held = held
        return None if None in found else found  # type: ignore[return-value]
