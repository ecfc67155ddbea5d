"""What a condition must know beyond a plan's values: which keys are maps and sets, and which are one object."""

from collections.abc import Iterator

from nsp_server.model.capture import Mark, Marked
from nsp_server.probes.native.tree import Block

_NONE = Mark()


class Marks:
    def __init__(self) -> None:
        self._marks: dict[str, Mark] = {}
        self._before: dict[str, Mark] = {}
        # The keys of each record, by its address and type. The first is its home.
        self._keys: dict[tuple[int, object], dict[str, None]] = {}

    def put(self, key: str, mark: Mark = _NONE) -> None:
        self._before.setdefault(key, self._marks.pop(key, _NONE))
        if mark != _NONE:
            self._marks[key] = mark

    def add(self, block: Block) -> None:
        for place, key in _records(block):
            known = self._keys.setdefault(place, {})
            if known and key not in known:
                self.put(key, Mark(same=next(iter(known))))
            known[key] = None

    def drop(self, block: Block) -> None:
        for place, key in _records(block):
            known = self._keys.get(place, {})
            was_home = key == next(iter(known), None)
            if known.pop(key, True) is None and key in self._marks:
                self.put(key)
            if not known:
                self._keys.pop(place, None)
            elif was_home:
                home = next(iter(known))
                for other in known:
                    self.put(other, _NONE if other == home else Mark(same=home))

    def hand_over(self, *, full: bool) -> list[Marked]:
        groups: dict[Mark, list[str]] = {}
        for key in self._marks if full else self._before:
            if (mark := self._marks.get(key, _NONE)) != (_NONE if full else self._before[key]):
                groups.setdefault(mark, []).append(key)
        self._before = {}
        return [Marked(keys, mark) for mark, keys in groups.items()]


def _records(block: Block) -> Iterator[tuple[tuple[int, object], str]]:
    """The records that a pointer can lead to: the block, and those inside it. A copy is marked at its top alone."""
    if block.original is None:
        for (offset, identity), suffix in block.layout.inner.items():
            if suffix or block.layout.is_record:
                yield (block.address + offset, identity), block.key + suffix
