"""Follows a key through a running program's data, to the one place that it names."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from nsp_server.model import keys
from nsp_server.probes.native.layout import members_of
from nsp_server.probes.native.shapes import Items, Leaf, Link, MissingError, Reader, Record, Shape, Target, unwrapped

# The most entries that are passed in search of one.
MAX_SEARCH = 1_000_000

_MAX_HOPS = 16


class Place(NamedTuple):
    shape: Shape
    address: int
    # It was reached through a pointer or a container, so the app may free it at any moment.
    is_indirect: bool = False


class Path(Link):
    """A variable, or something under one. It is followed anew whenever a pointer on the way changes."""

    size = 0

    def __init__(self, start: Place, steps: Sequence[keys.Segment] = (), guard: tuple[int, bytes] = (0, b"")) -> None:
        """`guard` is an address and what it holds for as long as the variable's library stays loaded."""
        self.start, self._steps, self._guard = start, steps, guard
        # A read or a binding names it, so it is read even if it is machinery.
        self.is_asked_for = False

    def extended(self, steps: Sequence[keys.Segment]) -> "Path":
        path = Path(self.start, [*self._steps, *steps], self._guard)
        path.is_asked_for = True
        return path

    def locate(self, reader: Reader) -> Place:
        """Raises `MissingError` or `UnreadableError`."""
        address, expected = self._guard
        if expected and reader.read(address, len(expected)) != expected:
            raise MissingError
        place = self.start
        for step in self._steps:
            place = _step(place, step, reader, _MAX_HOPS)
        return Place(*unwrapped(place.shape, place.address), place.is_indirect)

    def open(self, header: bytes, address: int, reader: Reader) -> Target:
        place = self.locate(reader)
        return Target(place.shape, place.address)


def find(roots: Mapping[str, Path], key: str) -> Path | None:
    """The path of a key that lies at or under one of the roots."""
    segments = keys.split(key)
    for length in range(len(segments), 0, -1):
        if root := roots.get(keys.join(segments[:length])):
            return root.extended(segments[length:])
    return None


def _step(place: Place, step: keys.Segment, reader: Reader, hops: int) -> Place:
    (shape, address), is_indirect = unwrapped(place.shape, place.address), place.is_indirect
    if isinstance(shape, Record):
        # Named members first, then those of virtual bases.
        for name, offset, member in sorted(members_of(shape), key=lambda member: not member.name):
            inner = Place(member, address + offset, is_indirect)
            try:
                if name == step or not name:
                    return inner if name else _step(inner, step, reader, hops)
            except MissingError:
                continue
    elif isinstance(shape, Link) and hops:
        opened = shape.open_at(address, reader)
        is_indirect |= bool(shape.anchor.stop)
        if isinstance(opened, Target):
            return _step(Place(opened.shape, opened.address, is_indirect), step, reader, hops - 1)
        if not isinstance(opened, Leaf):
            return Place(opened.shape, _item(opened, step), is_indirect)
    raise MissingError


def _item(items: Items, step: keys.Segment) -> int:
    found = None
    if isinstance(step, str) and items.name_at:
        found = next((at for at in islice(items.addresses, MAX_SEARCH) if items.name_at(at) == step), None)
    elif isinstance(step, int) and items.kind == "list" and step < items.size:
        if isinstance(items.addresses, range):
            return items.addresses[step]
        found = next(islice(items.addresses, step, None), None) if step < MAX_SEARCH else None
    if found is None:
        raise MissingError
    return found
