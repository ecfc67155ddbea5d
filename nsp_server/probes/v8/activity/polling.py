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
# A busy page sends a poll late. This much is allowed for each time that it has been seen to repeat.
_STALL_S = 0.5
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
        if not is_write and _renews(last, request):
            return True
        gaps = [later.began - earlier.began for earlier, later in pairwise(before)]
        gap = request.began - last.began
        if is_write:
            return len(gaps) >= 2 and all(abs(each - gap) < 0.15 * gap + _JITTER_S for each in gaps[-2:])
        return bool(gaps) and min(gaps) / 2 - _AT_ONCE_S < gap < 2 * max(gaps) + _STALL_S * len(gaps)


def _renews(last: Sighting, request: Sighting) -> bool:
    """Whether it was sent at once on the answer to a long poll, which came during the action."""
    return (
        last.ended is not None
        and last.ended - last.began > _LONG_S
        and -_JITTER_S < request.began - last.ended < _AT_ONCE_S
        and (last.action_began is not None or last.ended > (request.action_began or 0))
    )


def _address(url: str) -> str:
    path, _, query = url.partition("#")[0].partition("?")
    return f"{path}?{_VARYING.sub('', query)}"
