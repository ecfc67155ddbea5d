"""A plan's values and cuts, and how they differ from those last handed over."""

from itertools import islice

from nsp_server.model.capture import Capture, Cut
from nsp_server.model.values import ABSENT, Value, same


class Output:
    def __init__(self) -> None:
        self._values: dict[str, Value] = {}
        self._cuts: dict[str, Cut] = {}
        self._before: dict[str, Value] = {}
        self._cuts_before: dict[str, Cut | None] = {}
        # Cuts beside a value that is whole as far as it goes. Another cut at the key hides one.
        self._doubts: dict[str, Cut] = {}
        self._doubts_before: dict[str, Cut | None] = {}
        # Characters held in keys and strings.
        self.text = 0

    def put(self, key: str, value: Value) -> None:
        """`ABSENT` removes the key."""
        old = self._values.get(key, ABSENT)
        self._before.setdefault(key, old)
        if old is not ABSENT:
            self.text -= len(key) + (len(old) if type(old) is str else 0)
        if value is ABSENT:
            self._values.pop(key, None)
        else:
            self._values[key] = value
            self.text += len(key) + (len(value) if type(value) is str else 0)

    def cut(self, cut: Cut) -> None:
        self._cuts_before.setdefault(cut.path, self._cuts.get(cut.path))
        self._cuts[cut.path] = cut

    def doubt(self, key: str, cut: Cut | None) -> None:
        self._doubts_before.setdefault(key, self._doubts.pop(key, None))
        if cut:
            self._doubts[key] = cut

    def clear(self, key: str) -> None:
        self.put(key, ABSENT)
        if key in self._cuts:
            self._cuts_before.setdefault(key, self._cuts.pop(key))

    def hand_over(self, *, full: bool, max_cuts: int) -> Capture:
        values, before = self._values, self._before
        capture = Capture(full=full, visited=len(values) + len(self._cuts))
        if full:
            capture.values = values.copy()
        else:
            capture.values = {k: values[k] for k, old in before.items() if k in values and not same(old, values[k])}
            capture.removed = [key for key, old in before.items() if old is not ABSENT and key not in values]
        kinds = ((self._cuts, self._cuts_before), (self._doubts, self._doubts_before))
        if full or any(now.get(key) != old for now, earlier in kinds for key, old in earlier.items()):
            capture.cuts = list(islice((self._doubts | self._cuts).values(), max_cuts))
        self._before, self._cuts_before, self._doubts_before = {}, {}, {}
        return capture
