"""Finds the entries of Rust's hash tables and B-trees."""

from nsp_server.probes.native.dwarf import inspect
from nsp_server.probes.native.dwarf.entries import Entry
from nsp_server.probes.native.shapes import Reader, require, word, word_at
from nsp_server.probes.native.tables import MAX_SLOTS, Entries

_FREE = 0x80
_CONTROLS_AT_ONCE = 512
_MAX_HEIGHT = 32


class Hashed:
    """hashbrown: a control byte for each slot, and the slots themselves before those, in reverse."""

    def __init__(self, map_: Entry) -> None:
        at, table = inspect.first(map_, "table")
        self.pointer_at, self._mask_at, self._count_at = (
            at + inspect.first(table, name)[0] for name in ("ctrl", "bucket_mask", "items")
        )
        pair = inspect.target(inspect.arguments(table)[0])
        self.key, self.value = inspect.member(pair, "__0"), inspect.member(pair, "__1")
        self._stride = inspect.size(pair)

    def __call__(self, header: bytes, address: int, reader: Reader) -> tuple[int, Entries]:
        slots = word(header, self._mask_at) + 1
        require(slots.bit_count() == 1)
        return word(header, self._count_at), self._entries(word(header, self.pointer_at), slots, reader)

    def _entries(self, controls: int, slots: int, reader: Reader) -> Entries:
        key_at, value_at = inspect.offset_of(self.key), inspect.offset_of(self.value)
        for start in range(0, min(slots, MAX_SLOTS), _CONTROLS_AT_ONCE):
            some = reader.read(controls + start, min(_CONTROLS_AT_ONCE, slots - start))
            for number, control in enumerate(some, start + 1):
                if control < _FREE:
                    slot = controls - number * self._stride
                    yield slot + key_at, slot + value_at


class Tree:
    """Each node has its keys and values in two arrays. One that is no leaf has an array of children after them."""

    pointer_at = None

    def __init__(self, map_: Entry) -> None:
        self._count_at = inspect.first(map_, "length")[0]
        at, root = inspect.first(map_, "root")
        reference = inspect.target(inspect.arguments(inspect.variant(root, "Some"))[0])
        node_at, pointer = inspect.first(reference, "pointer")
        self._root_at, self._height_at = at + node_at, at + inspect.offset(reference, "height")
        leaf = inspect.target(pointer)
        parent = inspect.field(inspect.variant(inspect.field(leaf, "parent")[1], "Some"), "__0", "pointer")[1]
        self._children_at, self._length_at = (
            inspect.offset(inspect.target(parent), "edges"),
            inspect.offset(leaf, "len"),
        )
        self.key, self.value = inspect.arguments(leaf)[:2]
        (self._keys_at, keys), (self._values_at, values) = inspect.field(leaf, "keys"), inspect.field(leaf, "vals")
        self._key_size, self._value_size = inspect.size(inspect.target(keys)), inspect.size(inspect.target(values))
        self._capacity = keys.children("subrange_type")[0].number("count") or 0

    def __call__(self, header: bytes, address: int, reader: Reader) -> tuple[int, Entries]:
        return word(header, self._count_at), self._entries(
            word(header, self._root_at), word(header, self._height_at), reader
        )

    def _entries(self, node: int, height: int, reader: Reader) -> Entries:
        length = word(reader.read(node + self._length_at, 2))
        require(height < _MAX_HEIGHT and length <= self._capacity)
        for index in range(length + 1):
            if height:
                yield from self._entries(word_at(reader, node + self._children_at + 8 * index), height - 1, reader)
            if index < length:
                yield node + self._keys_at + index * self._key_size, node + self._values_at + index * self._value_size
