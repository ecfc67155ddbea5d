"""A shape laid flat, once: the bytes to fetch, and the key and meaning of each slice of them."""

from collections.abc import Iterator
from typing import NamedTuple

from nsp_server.model import keys
from nsp_server.probes.native.links import Counted, Pointer
from nsp_server.probes.native.pages import Span
from nsp_server.probes.native.scalars import ADDRESS
from nsp_server.probes.native.shapes import Array, Hidden, Link, Member, Record, Scalar, Shape, Unsupported, unwrapped

# Longer arrays are walked like containers, so that they can be cut.
_INLINE_BYTES = 128
_MAX_GAP = 256
_MAX_NESTING = 64
_EMPTY = Scalar(0, lambda _: {})


class Slot(NamedTuple):
    suffix: str
    # The number of steps in `suffix`.
    depth: int
    offset: int
    shape: Scalar | Link
    # Its bytes among those fetched.
    where: slice


def members_of(record: Record, *, in_union: bool = False) -> list[Member]:
    """With inherited members in place, except for virtual bases, which stay as links with no name."""
    found: dict[object, Member] = {}

    def add(part: Record, base: int, in_union: bool, nesting: int) -> None:
        in_union |= part.is_union
        own = {member.name for member in part.members}
        for name, offset, shape in part.members if nesting < _MAX_NESTING else ():
            shape = _inert(shape) if in_union else shape
            if isinstance(shape, Hidden):
                continue
            if name:
                # A member that a nearer one hides stays in reach under its class's name.
                is_hidden = nesting and (name in taken or name in found)
                name = f"{part.name}::{name}" if is_hidden else name
                found.setdefault(name, Member(name, base + offset, shape))
            elif isinstance(shape, Record):
                taken.update(own)
                add(shape, base + offset, in_union, nesting + 1)
            else:
                found.setdefault(shape, Member(name, base + offset, shape))

    taken: set[str] = set()
    add(record, 0, in_union, 0)
    return list(found.values())


def _inert(shape: Shape) -> Shape:
    """Nothing says which member of a union is in use, so no pointer in one is followed."""
    if isinstance(shape, Record):
        return Record(shape.name, shape.size, lambda: shape.members, is_union=True)
    if isinstance(shape, Array):
        return Hidden() if isinstance(item := _inert(shape.item), Hidden) else Array(item, shape.count)
    if isinstance(shape, Pointer | Counted):
        return ADDRESS
    is_in_place = isinstance(shape, Link) and shape.is_text and shape.size and not shape.header_size
    return Unsupported(shape.size) if isinstance(shape, Link) and not is_in_place else shape


def identity(shape: Shape) -> object:
    """Each compilation unit has its own copy of a type, so records are told apart by name."""
    return (shape.name, shape.size) if isinstance(shape, Record) else (type(shape), shape.size)


class Layout:
    def __init__(self, shape: Shape) -> None:
        held, inset = unwrapped(shape, 0)
        self.identity, self.is_record = identity(shape), isinstance(held, Record)
        # The records inside it, by offset and identity, so that a pointer back to one is known as such.
        self.inner: dict[tuple[int, object], str] = {(inset, identity(held)): ""}
        self.spans: list[Span] = []
        flat = list(self._flatten(shape, "", 0, 0))
        places: dict[int, slice] = {}
        packed = 0
        for index, (_, _, offset, part) in sorted(enumerate(flat), key=lambda item: item[1][2]):
            size = part.header_size if isinstance(part, Link) else part.size
            if size and (not self.spans or offset > sum(self.spans[-1]) + _MAX_GAP):
                packed += self.spans[-1][1] if self.spans else 0
                self.spans.append((offset, 0))
            if size:
                start, length = self.spans[-1]
                self.spans[-1] = (start, max(length, offset + size - start))
                places[index] = slice(packed + offset - start, packed + offset - start + size)
        self.slots = [Slot(*item, places.get(index, slice(0, 0))) for index, item in enumerate(flat)]

    def _flatten(self, shape: Shape, suffix: str, depth: int, at: int) -> Iterator[tuple[str, int, int, Scalar | Link]]:
        shape, at = unwrapped(shape, at)
        if isinstance(shape, Record):
            self.inner.setdefault((at, identity(shape)), suffix)
            if not (members := members_of(shape) if depth < _MAX_NESTING else []):
                yield suffix, depth, at, _EMPTY
            for name, offset, part in members:
                yield from self._flatten(
                    part, keys.child(suffix, name) if name else suffix, depth + bool(name), at + offset
                )
        elif isinstance(shape, Array) and 0 < shape.size <= _INLINE_BYTES:
            for index in range(shape.count):
                yield from self._flatten(shape.item, keys.child(suffix, index), depth + 1, at + index * shape.item.size)
        elif isinstance(shape, Scalar | Link):
            yield suffix, depth, at, shape
        else:
            yield suffix, depth, at, _EMPTY


class Layouts(dict[Shape, Layout]):
    def __missing__(self, shape: Shape) -> Layout:
        layout = self[shape] = Layout(shape)
        return layout
