"""A copy of the pages that the state lies on, and who depends on which of their bytes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, Protocol, TypeAlias, TypeVar

from nsp_server.probes.native.shapes import UnreadableError
from nsp_server.system import PAGE

# An address and a size.
Span: TypeAlias = tuple[int, int]

_Watcher = TypeVar("_Watcher")


class Memory(Protocol):
    def read_pages(self, numbers: Sequence[int]) -> list[bytes | None]:
        """None for a page that cannot be read. Raises `ProcessLookupError` once the program is gone."""


def _parts(spans: Iterable[Span]) -> Iterator[tuple[int, int, int]]:
    for address, size in spans:
        number, start = divmod(address, PAGE)
        while size > 0:
            end = min(PAGE, start + size)
            yield number, start, end
            number, start, size = number + 1, 0, size - (end - start)


class Pages(Generic[_Watcher]):
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._copies: dict[int, bytes | None] = {}
        self._watchers: dict[int, dict[tuple[_Watcher, int, int], None]] = {}

    def __len__(self) -> int:
        return len(self._watchers)

    def read(self, address: int, size: int) -> bytes:
        number, start = divmod(address, PAGE)
        if start + size <= PAGE and (page := self._copies.get(number)):
            return page[start : start + size]
        parts = list(_parts([(address, size)]))
        self.load(number for number, _, _ in parts)
        chunks = []
        for number, start, end in parts:
            if (page := self._copies[number]) is None:
                raise UnreadableError
            chunks.append(page[start:end])
        return b"".join(chunks)

    def load(self, numbers: Iterable[int]) -> None:
        """Copies those of these pages that are not held yet, all at once."""
        if lacking := [number for number in dict.fromkeys(numbers) if number not in self._copies]:
            self._copies.update(zip(lacking, self._memory.read_pages(lacking), strict=True))

    def watch(self, watcher: _Watcher, spans: Iterable[Span]) -> None:
        for number, start, end in _parts(spans):
            self._watchers.setdefault(number, {})[watcher, start, end] = None

    def unwatch(self, watcher: _Watcher, spans: Iterable[Span]) -> None:
        for number, start, end in _parts(spans):
            if watchers := self._watchers.get(number):
                watchers.pop((watcher, start, end), None)
                if not watchers:
                    del self._watchers[number]

    def refresh(self) -> list[_Watcher]:
        """Copies the watched pages anew, forgets the rest, and says whose bytes have changed."""
        before, numbers = self._copies, list(self._watchers)
        self._copies = dict(zip(numbers, self._memory.read_pages(numbers), strict=True))
        changed: list[_Watcher] = []
        for number, new in self._copies.items():
            if (old := before.get(number)) != new:
                old, new = old or b"", new or b""
                changed += [who for who, start, end in self._watchers[number] if old[start:end] != new[start:end]]
        return list(dict.fromkeys(changed))


class Tracing:
    """A `Reader` that remembers what it was asked for, read or not."""

    def __init__(self, pages: Pages[_Watcher], string_length: int) -> None:
        self._read = pages.read
        self.string_length = string_length
        self.spans: list[Span] = []

    def read(self, address: int, size: int) -> bytes:
        self.spans.append((address, size))
        return self._read(address, size)
