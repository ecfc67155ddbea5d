"""Parses a heap snapshot piece by piece while V8 is still writing it, and keeps only the columns that are used."""

import json
from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Indexes: TypeAlias = NDArray[Any]

_MAX_HEADER_BYTES = 1 << 16
_MAX_NUMBER_BYTES = 64
_MAX_ITEMS = 16_000_000


class Tables(NamedTuple):
    meta: dict[str, Any]
    nodes: dict[str, Indexes]
    edges: dict[str, Indexes]
    strings: list[str]


class Reader:
    """`feed` never raises. `finish` raises `ValueError` if the text was no snapshot, or was over the limit."""

    def __init__(self, limit: int) -> None:
        self.size = 0
        self._limit = limit
        self._text = bytearray()
        self._error: Exception | None = None
        self._tables: list[dict[str, list[Indexes]]] = []
        self._steps = self._parse()

    def feed(self, text: str) -> None:
        self.size += len(text)
        if self.size > self._limit:
            self._error = ValueError("it is far larger than the heap")
        if self._error is None:
            self._text += text.encode()
            try:
                next(self._steps, None)
            except (ValueError, LookupError, TypeError, RecursionError) as error:
                self._error = error

    def finish(self) -> Tables:
        if self._error or next(self._steps, True) is None:
            raise ValueError(f"the heap snapshot is malformed: {self._error or 'it ends early'}")
        nodes, edges = ({name: np.concatenate(parts) for name, parts in table.items()} for table in self._tables)
        self._tables.clear()
        return Tables(self._meta, nodes, edges, self._strings())

    def _parse(self) -> Generator[None, None, None]:
        """Yields when it needs more text."""
        header = bytearray()

        def keep(part: bytes) -> None:
            header.extend(part)
            if len(header) > _MAX_HEADER_BYTES:
                raise ValueError("its header is too long")

        yield from self._until(b'"nodes":[', keep)
        self._meta: dict[str, Any] = json.loads(header.rstrip(b", \n") + b"}")["snapshot"]["meta"]
        yield from self._table(self._meta["node_fields"], ("type", "name", "id", "edge_count"))
        yield from self._until(b'"edges":[')
        yield from self._table(self._meta["edge_fields"], ("type", "name_or_index", "to_node"))
        yield from self._until(b'"strings":')

    def _until(self, mark: bytes, take: Callable[[bytes], None] = lambda _: None) -> Generator[None, None, None]:
        while (end := self._text.find(mark)) < 0:
            take(self._cut(max(0, len(self._text) - len(mark))))
            yield
        take(self._cut(end))
        self._cut(len(mark))

    def _table(self, fields: list[str], wanted: tuple[str, ...]) -> Generator[None, None, None]:
        columns: dict[str, list[Indexes]] = {name: [] for name in wanted}
        self._tables.append(columns)
        numbers = np.empty(0, np.uint32)
        while True:
            end = self._text.find(b"]")
            text = self._cut(end if end >= 0 else self._text.rfind(b",") + 1).strip(b",\n")
            numbers = np.concatenate([numbers, np.fromstring(text, np.uint32, sep=",")])
            whole = len(numbers) - len(numbers) % len(fields)
            for name, parts in columns.items():
                column = numbers[fields.index(name) : whole : len(fields)]
                parts.append(column.astype(np.uint8 if name == "type" else np.uint32))
            numbers = numbers[whole:]
            if end >= 0:
                return
            if len(self._text) > _MAX_NUMBER_BYTES:
                raise ValueError("it has a number with no end")
            yield

    def _strings(self) -> list[str]:
        text = self._cut(self._text.rfind(b"]") + 1)
        # Parsed, a list of tiny items takes many times the room of its text.
        if sum(map(text.count, (b",", b"[", b"{"))) > _MAX_ITEMS:
            raise ValueError("the heap snapshot has too many strings")
        # Not msgspec, which refuses the lone surrogates that JavaScript's strings may hold.
        return list[str](json.loads(text))

    def _cut(self, length: int) -> bytes:
        part = bytes(self._text[:length])
        del self._text[:length]
        return part
