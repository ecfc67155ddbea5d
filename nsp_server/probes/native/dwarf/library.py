"""Recognises the C++ standard library's types, so that they read as their contents."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from nsp_server.probes.native import containers, scalars
from nsp_server.probes.native.dwarf import inspect
from nsp_server.probes.native.dwarf.entries import Entry
from nsp_server.probes.native.links import Pointer
from nsp_server.probes.native.shapes import Hidden, Link, Member, Record, Scalar, Shape, Unsupported, inside, word

_CHARACTER_SIZES = {"char": 1, "char8_t": 1, "char16_t": 2, "char32_t": 4, "wchar_t": ctypes.sizeof(ctypes.c_wchar)}
# These hold none of the app's data.
_MACHINERY = re.compile(
    r".*(mutex|stream|buf|_engine|_distribution|allocator|condition_variable|_iterator|semaphore).*"
    r"|j?thread|id|function|move_only_function|once_flag|locale|stop_\w+|latch|barrier|unique_lock|random_device|Init"
)
_MAX_BITS = 4096


class Shapes(Protocol):
    def of(self, entry: Entry | None) -> Shape: ...

    def pointer(self, entry: Entry) -> Pointer: ...


class _Type(NamedTuple):
    shapes: Shapes
    entry: Entry
    path: tuple[str, ...]
    size: int

    @property
    def is_llvm(self) -> bool:
        return self.path[1] == "__1"

    def members(self, *names: str) -> list[tuple[int, Entry]]:
        """Those with one of these names, at any depth, by offset."""
        return sorted(inspect.search(self.entry, names), key=lambda found: found[0])

    def member(self, *names: str) -> tuple[int, Entry]:
        return self.members(*names)[0]

    def argument(self, index: int = 0) -> Entry:
        return inspect.arguments(self.entry)[index]

    def sized(self, shape: Shape, offset: int = 0) -> Shape:
        """A type that stands for something inside it."""
        return inside(self.size, offset, shape)


def owns(path: tuple[str, ...]) -> bool:
    return len(path) > 1 and path[0] in ("std", "__gnu_cxx")


def shape_of(shapes: Shapes, entry: Entry, path: tuple[str, ...]) -> Shape | None:
    """None for a type whose members are its meaning. One that is not known is never guessed at."""
    template, size = path[-1].partition("<")[0], entry.number("byte_size") or 0
    if template == "pair":
        return None
    try:
        shape = _READERS[template](_Type(shapes, entry, path, size))
    except LookupError:
        return Hidden(size) if size == 1 or _MACHINERY.fullmatch(template) else Unsupported(size)
    return shape if size in (0, shape.size) else Unsupported(size)


def _string(type_: _Type) -> Shape:
    # By name, since clang leaves the definition to the library's own debug information.
    size = _CHARACTER_SIZES[type_.path[-1].partition("<")[2].partition(",")[0]]
    kind = {"__cxx11": containers.String, "__1": containers.LlvmString}[type_.path[1]]
    return kind(scalars.integer(size, signed=False, is_character=True))


def _view(type_: _Type) -> Shape:
    start_at, start = type_.member("_M_str", "_M_ptr", "__data", "__data_")
    length_at, _ = type_.member("_M_len", "_M_extent_value", "__size", "__size_")
    view = containers.View(type_.shapes.of(inspect.type_of(start)), start_at, length_at)
    view.is_text = isinstance(view.item, Scalar) and bool(view.item.encoding)
    return view


def _vector(type_: _Type) -> Shape:
    if type_.path[-1].startswith("vector<bool,"):
        return containers.BitVector()
    offset, start = type_.member("_M_start", "__begin_")
    item = type_.shapes.of(inspect.type_of(start))
    return Hidden(type_.size) if isinstance(item, Hidden) else type_.sized(containers.Vector(item), offset)


def _deque(type_: _Type) -> Shape:
    return containers.Deque(type_.shapes.of(inspect.type_of(type_.member("_M_cur")[1])))


def _unique_pointer(type_: _Type) -> Shape:
    held = type_.members("_M_head_impl", "__value_") or type_.members("__ptr_")
    # A deleter may be a pointer too, or hold one, and the two libraries put it on opposite sides.
    pointers = [(at, t) for at, member in held if (t := inspect.type_of(member)) and t.tag == "pointer_type"]
    offset, pointer = pointers[0 if type_.is_llvm else -1]
    return type_.sized(_owned(type_, pointer), offset)


def _owned(type_: _Type, pointer: Entry) -> Pointer:
    """Nothing records the length of an array that a smart pointer owns."""
    argument = inspect.type_of(type_.argument())
    return (
        Pointer(Hidden, is_opaque=True) if argument and argument.tag == "array_type" else type_.shapes.pointer(pointer)
    )


def _shared_pointer(type_: _Type) -> Shape:
    pointer = _type_of(type_.member("_M_ptr", "__ptr_")[1])
    expired = b"" if type_.path[-1].startswith("shared") else b"\xff" * 8 if type_.is_llvm else bytes(4)
    return containers.SharedPointer(_owned(type_, pointer), expired)


def _optional(type_: _Type) -> Shape:
    # The value comes first, and may itself hold an optional.
    offset, _ = type_.members("_M_engaged", "__engaged_")[-1]
    return containers.Choice(type_.size, scalars.boolean(), offset, [None, type_.shapes.of(type_.argument())])


def _variant(type_: _Type) -> Shape:
    offset, index = type_.members("_M_index", "__index", "__index_")[-1]
    alternatives = [type_.shapes.of(argument) for argument in _pack(type_.entry)]
    selector = scalars.integer(type_.shapes.of(index).size, signed=False)
    return containers.Choice(type_.size, selector, offset, [None if _is_empty(s) else s for s in alternatives])


def _is_empty(alternative: Shape) -> bool:
    """`monostate`."""
    return isinstance(alternative, Hidden) and alternative.size <= 1


def _pack(record: Entry | None) -> list[Entry]:
    """GCC leaves a variadic template's arguments empty on some classes, and then a base has them."""
    if record is None:
        raise LookupError
    bases = record.children("inheritance")
    return inspect.arguments(record) or _pack(inspect.type_of(bases[0]))


def _holder(*names: str) -> Callable[[_Type], Shape]:
    def read(type_: _Type) -> Shape:
        offset, held = type_.member(*names)
        return type_.sized(type_.shapes.of(held), offset)

    return read


def _time_point(type_: _Type) -> Shape:
    """The system clock's as a date. Other clocks have no calendar, so theirs stay counts of ticks."""
    _, ticks = type_.member("__r", "__rep_")
    count, duration = type_.shapes.of(ticks), inspect.type_of(type_.argument(1))
    if "system_clock" not in type_.path[-1] or not isinstance(count, Scalar) or duration is None:
        return count
    period = inspect.type_of(inspect.arguments(duration)[1])
    terms = period.children("template_value_param") if period else []
    numerator, denominator = (terms[index].number("const_value") or 1 for index in (0, 1))

    return scalars.converted(count, lambda ticks: scalars.date(ticks * numerator * 1_000_000 // denominator) or ticks)


def _list(type_: _Type) -> Shape:
    count_at, _ = type_.member("_M_size")
    item = type_.argument()
    return containers.Nodes(
        type_.size,
        count_at,
        lambda reader, header, address: containers.chain(reader, word(header), address),
        type_.shapes.of(item),
        _aligned(16, item),
    )


def _forward_list(type_: _Type) -> Shape:
    item = type_.argument()
    return containers.ForwardList(type_.shapes.of(item), _aligned(8, item))


def _tuple(type_: _Type) -> Shape:
    """Each item is in a base class that is numbered by its place."""

    def items(record: Entry, at: int) -> Iterator[Member]:
        for part in inspect.parts(record):
            offset, place = at + inspect.offset_of(part), re.match(r"(_Head_base|__tuple_leaf)<(\d+)", record.name)
            if part.tag == "inheritance" or not place:
                yield from items(_type_of(part), offset)
            else:
                yield Member(f"item{place[2]}", offset, type_.shapes.of(part))

    members = sorted(items(type_.entry, 0), key=lambda member: (len(member.name), member.name))
    return Record(type_.path[-1], type_.size, lambda: members)


def _bit_set(type_: _Type) -> Shape:
    """As `to_string` gives it."""
    width = int(re.findall(r"\d+", type_.path[-1])[0])
    if not 0 < width <= _MAX_BITS:
        return Unsupported(type_.size)
    return Scalar(type_.size, lambda data: f"{int.from_bytes(data, 'little'):0{width}b}"[-width:])


def _tree(type_: _Type) -> Shape:
    count_at, root_at = type_.member("_M_node_count")[0], type_.member("_M_parent")[0]
    item = inspect.arguments(_type_of(type_.member("_M_t")[1]))[1]
    return _keyed(
        type_,
        containers.Nodes(
            type_.size,
            count_at,
            lambda reader, header, _: containers.tree(reader, word(header, root_at), 16, 24),
            type_.shapes.of(item),
            _aligned(32, item),
        ),
    )


def _hash_table(type_: _Type) -> Shape:
    count_at, first_at = type_.member("_M_element_count")[0], type_.member("_M_before_begin")[0]
    item = inspect.arguments(_type_of(type_.member("_M_h")[1]))[1]
    return _keyed(
        type_,
        containers.Nodes(
            type_.size,
            count_at,
            lambda reader, header, _: containers.chain(reader, word(header, first_at), 0),
            type_.shapes.of(item),
            _aligned(8, item),
        ),
    )


def _has_own_comparer(name: str) -> bool:
    """It is the template's last argument but one, before the allocator."""
    arguments, removed = name.partition("<")[2], 1
    while removed:
        arguments, removed = re.subn(r"<[^<>]*>|\([^()]*\)", "", arguments)
    comparer = arguments.split(",")[-2:-1]
    return "allocator" in arguments and not re.search(r"std::(\w+::)*(less|greater|equal_to)\b", "".join(comparer))


def _keyed(type_: _Type, nodes: containers.Nodes) -> Shape:
    """A map with text or number keys is a map. Any other is a list of `{key, value}`."""
    template, pair = type_.path[-1].partition("<")[0], nodes.item
    if "multi" not in template:
        nodes.mark = "map" if template.endswith("map") else "set"
        nodes.lookup = "own" if _has_own_comparer(type_.path[-1]) else None
    if template.endswith("map") and isinstance(pair, Record):
        named = {member.name: member for member in pair.members}
        key, value = named["first"], named["second"]
        is_plain = isinstance(key.shape, Scalar) or (isinstance(key.shape, Link) and key.shape.is_text)
        if is_plain and "multi" not in template:
            nodes.key = (key.shape, nodes.item_at + key.offset)
            if isinstance(key.shape, Scalar) and type(key.shape.decode(bytes(key.shape.size))) in (int, float):
                nodes.mark = "number_map"
            nodes.item, nodes.item_at = value.shape, nodes.item_at + value.offset
        else:
            members = [Member("key", *key[1:]), Member("value", *value[1:])]
            nodes.item = Record(pair.name, pair.size, lambda: members)
    return nodes


def _type_of(entry: Entry) -> Entry:
    if (type_ := inspect.type_of(entry)) is None:
        raise LookupError
    return type_


def _aligned(offset: int, item: Entry) -> int:
    return offset + -offset % inspect.alignment(inspect.type_of(item))


_READERS: dict[str, Callable[[_Type], Shape]] = {
    "basic_string": _string,
    "vector": _vector,
    "deque": _deque,
    "array": _holder("_M_elems", "__elems_"),
    "list": _list,
    "forward_list": _forward_list,
    "tuple": _tuple,
    "bitset": _bit_set,
    "unique_ptr": _unique_pointer,
    "optional": _optional,
    "variant": _variant,
    "atomic": _holder("_M_i", "_M_p", "_M_fp", "__a_value"),
    "time_point": _time_point,
    "duration": _holder("__r", "__rep_"),
    "reference_wrapper": _holder("_M_data", "__f_"),
    "path": _holder("_M_pathname", "__pn_"),
    **dict.fromkeys(("basic_string_view", "span"), _view),
    **dict.fromkeys(("shared_ptr", "weak_ptr"), _shared_pointer),
    **dict.fromkeys(("queue", "stack", "priority_queue"), _holder("c")),
    **dict.fromkeys(("map", "set", "multimap", "multiset"), _tree),
    **dict.fromkeys(("unordered_map", "unordered_set", "unordered_multimap", "unordered_multiset"), _hash_table),
}
