"""Finds the entries of Go's maps. The linker describes each map's own tables, but not what their control bytes mean."""

from nsp_server.probes.native.dwarf import inspect
from nsp_server.probes.native.dwarf.entries import Entry
from nsp_server.probes.native.shapes import Reader, require, word, word_at
from nsp_server.probes.native.tables import MAX_SLOTS, Entries

_SLOTS = 8
_FREE = 0x80
# Lower values mark a slot as empty or as moved to the new buckets.
_LEAST_HASH = 5
_SAME_SIZE_GROWTH = 8
# A `sync.Map` keeps no count, so it has to be walked to its end.
_MAX_UNCOUNTED = 20_000


class Swiss:
    """From Go 1.24: a directory of tables, each a run of groups of eight slots. A small map is one group."""

    def __init__(self, map_: Entry) -> None:
        self._count_at, self._length_at = inspect.offset(map_, "used"), inspect.offset(map_, "dirLen")
        self._directory_at, directory = inspect.field(map_, "dirPtr")
        table = inspect.target(inspect.target(directory))
        self._mask_at = inspect.offset(table, "groups", "lengthMask")
        self._groups_at, groups = inspect.field(table, "groups", "data")
        group = inspect.target(groups)
        self._control_at, self._group_size = inspect.offset(group, "ctrl"), inspect.size(group)
        slots_at, slots = inspect.field(group, "slots")
        slot = inspect.target(slots)
        self.key, self.value = inspect.member(slot, "key"), inspect.member(slot, "elem")
        places = [slots_at + index * inspect.size(slot) for index in range(_SLOTS)]
        self._slots = [(at + inspect.offset_of(self.key), at + inspect.offset_of(self.value)) for at in places]

    def __call__(self, header: bytes, address: int, reader: Reader) -> tuple[int, Entries]:
        return word(header) and word_at(reader, word(header) + self._count_at), self._entries(word(header), reader)

    def _entries(self, map_: int, reader: Reader) -> Entries:
        directory, length = (word_at(reader, map_ + at) for at in (self._directory_at, self._length_at))
        require(length * _SLOTS <= MAX_SLOTS)
        if not length:
            yield from self._groups(directory, 1, reader)
        # A table that has not split yet is in the directory several times over.
        previous = 0
        for index in range(length):
            if (table := word_at(reader, directory + 8 * index)) != previous:
                count = word_at(reader, table + self._mask_at) + 1
                yield from self._groups(word_at(reader, table + self._groups_at), count, reader)
            previous = table

    def _groups(self, start: int, count: int, reader: Reader) -> Entries:
        require(count * _SLOTS <= MAX_SLOTS)
        for group in range(start, start + count * self._group_size, self._group_size):
            for control, (key, value) in zip(reader.read(group + self._control_at, _SLOTS), self._slots, strict=True):
                if control < _FREE:
                    yield group + key, group + value


class Buckets:
    """Before Go 1.24: chains of buckets. While the map grows, some entries are still in the old ones."""

    def __init__(self, map_: Entry) -> None:
        self._at = {name: inspect.offset(map_, name) for name in ("count", "flags", "B", "buckets", "oldbuckets")}
        bucket = inspect.target(inspect.field(map_, "buckets")[1])
        self._size, self._next_at = inspect.size(bucket), inspect.offset(bucket, "overflow")
        self._hashes_at = inspect.offset(bucket, "tophash")
        (keys_at, self.key), (values_at, self.value) = inspect.field(bucket, "keys"), inspect.field(bucket, "values")
        key_size, value_size = ((end - at) // _SLOTS for at, end in ((keys_at, values_at), (values_at, self._next_at)))
        self._slots = [(keys_at + index * key_size, values_at + index * value_size) for index in range(_SLOTS)]

    def __call__(self, header: bytes, address: int, reader: Reader) -> tuple[int, Entries]:
        return word(header) and word_at(reader, word(header) + self._at["count"]), self._entries(word(header), reader)

    def _entries(self, map_: int, reader: Reader) -> Entries:
        count = 1 << reader.read(map_ + self._at["B"], 1)[0]
        require(count * _SLOTS <= MAX_SLOTS)
        yield from self._chains(word_at(reader, map_ + self._at["buckets"]), count, reader)
        if old := word_at(reader, map_ + self._at["oldbuckets"]):
            is_same_size = reader.read(map_ + self._at["flags"], 1)[0] & _SAME_SIZE_GROWTH
            yield from self._chains(old, count if is_same_size else count // 2, reader)

    def _chains(self, start: int, count: int, reader: Reader) -> Entries:
        seen = set()
        for bucket in range(start, start + count * self._size, self._size):
            while bucket:
                require(bucket not in seen)
                seen.add(bucket)
                for top, (key, value) in zip(reader.read(bucket + self._hashes_at, _SLOTS), self._slots, strict=True):
                    if top >= _LEAST_HASH:
                        yield bucket + key, bucket + value
                bucket = word_at(reader, bucket + self._next_at)


class Trie:
    """`sync.Map` from Go 1.24: a tree of nodes, whose leaves are chains of entries."""

    def __init__(self, map_: Entry) -> None:
        self._root_at, root = inspect.field(map_, "m", "root")
        branch = inspect.target(inspect.target(inspect.field(root, "_")[1]))
        self._children_at, children = inspect.field(branch, "children")
        self._children_size, self._flag_at = inspect.size(children), inspect.offset(branch, "node", "isEntry")
        (entry,) = map_.unit.dwarf.definitions((branch.name.replace(".indirect[", ".entry["),))
        self._root_at += inspect.offset(root, "v")
        self._next_at = inspect.offset(entry, "overflow", "v")
        self.key, self.value = inspect.member(entry, "key"), inspect.member(entry, "value")

    def __call__(self, header: bytes, address: int, reader: Reader) -> tuple[int, Entries]:
        found: list[int] = []
        seen, waiting = set[int](), [word(header, self._root_at)]
        while waiting:
            if node := waiting.pop():
                require(node not in seen and len(found) < _MAX_UNCOUNTED and len(seen) < 2 * _MAX_UNCOUNTED)
                seen.add(node)
                if reader.read(node + self._flag_at, 1)[0]:
                    found.append(node)
                    waiting.append(word_at(reader, node + self._next_at))
                else:
                    waiting += memoryview(reader.read(node + self._children_at, self._children_size)).cast("Q")
        key_at, value_at = inspect.offset_of(self.key), inspect.offset_of(self.value)
        return len(found), ((node + key_at, node + value_at) for node in found)
