"""Fetches what an evaluation needs and the state lacks, a value at a time while that is enough."""

from collections import Counter

from nsp_server.engine.sources.model import ModelSource
from nsp_server.expression.messages import Patch, Wanted
from nsp_server.model import keys
from nsp_server.model.marks import grouped

MAX_FETCHES = 16
# An expression that wants more items of one cut list or map than this is going through all of it.
MAX_SINGLE_ITEMS = 3


class Fetches:
    """Those of one evaluation."""

    def __init__(self, model: ModelSource) -> None:
        self.patches: list[Patch] = []
        # For `Guard.fetched`.
        self.digests: dict[str, str] = {}
        self._model = model
        self._tried: set[str] = set()
        self._items: Counter[str | None] = Counter()

    async def get(self, wanted: Wanted) -> bool:
        """Says whether it got anything new."""
        self._items[wanted.within] += 1
        is_one_of_many = wanted.within is not None and self._items[wanted.within] > MAX_SINGLE_ITEMS
        # Only the whole can show that a name is absent.
        return (not is_one_of_many and await self._fetch(wanted.key)) or await self._fetch(wanted.within or "")

    async def _fetch(self, key: str) -> bool:
        if key in self._tried or len(self._tried) >= MAX_FETCHES or not keys.is_valid(key):
            return False
        self._tried.add(key)
        found = await self._model.fetch_for_condition(key)
        self.digests |= found.digests
        own = found.marks.get(key)
        if not (found.values or found.cuts or (own and own.kind not in ("undefined", "unread"))):
            return False
        self.patches.append(Patch([key], values=found.values, cuts=list(found.cuts), marks=grouped(found.marks)))
        return True
