"""Tells the requests that a page sends by itself, again and again, from those that an action causes."""

import re
from collections import OrderedDict
from dataclasses import dataclass
from itertools import pairwise

_MAX_ADDRESSES = 500
_MAX_SIGHTINGS = 6
# A long poll is sent again this soon after its answer, which took at least `_LONG_S`.
_AT_ONCE_S = 0.15
_LONG_S = 0.05
_JITTER_S = 0.03
# Cursors, times and nonces.
_VARYING = re.compile(r"[\w.-]*\d[\w.-]*")


@dataclass
class Sighting:
    """Times are Unix seconds. The page's own timings, from before NSP listened, lack the method and the body."""

    url: str
    began: float
    ended: float | None = None
    method: str | None = None
    body: str = ""
    # It began during an action. Only the requests before it tell whether that was a coincidence.
    action_began: float | None = None


class Polling:
    def __init__(self) -> None:
        self._seen = OrderedDict[str, list[Sighting]]()

    def note(self, sighting: Sighting) -> None:
        """The sighting is one of the page's own."""
        address = _address(sighting.url)
        seen = self._seen.pop(address, [])
        self._seen[address] = sorted([*seen, sighting], key=lambda each: each.began)[-_MAX_SIGHTINGS:]
        if len(self._seen) > _MAX_ADDRESSES:
            self._seen.popitem(last=False)

    def explains(self, request: Sighting, *, is_write: bool) -> bool:
        """A write must keep strict time: to take an action's for a poll would hide its failure."""
        body = _VARYING.sub("", request.body)
        before = [
            each
            for each in self._seen.get(_address(request.url), ())
            if each.began < request.began
            and (each.method is None or (each.method == request.method and _VARYING.sub("", each.body) == body))
        ]
        if not before:
            return False
        last = before[-1]
        follows = last.ended is not None and -_JITTER_S < request.began - last.ended < _AT_ONCE_S
        if last.ended and follows and last.ended - last.began > _LONG_S and not is_write:
            return last.action_began is not None or last.ended > (request.action_began or 0)
        gaps = [later.began - earlier.began for earlier, later in pairwise(before)]
        gap = request.began - last.began
        if is_write:
            return len(gaps) >= 2 and all(abs(each - gap) < 0.15 * gap + _JITTER_S for each in gaps[-2:])
        return bool(gaps) and min(gaps) / 2 - _JITTER_S < gap < 2 * max(gaps) + _AT_ONCE_S


def _address(url: str) -> str:
    path, _, query = url.partition("#")[0].partition("?")
    return f"{path}?{_VARYING.sub('', query)}"
