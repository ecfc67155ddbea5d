"""Recognises the types of Rust's standard library, and of the crates that stand in for parts of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from ipaddress import ip_address
from typing import Protocol

from nsp_server.probes.native import scalars
from nsp_server.probes.native.dwarf import inspect
from nsp_server.probes.native.dwarf.entries import Entry
from nsp_server.probes.native.links import NULL, Pointer
from nsp_server.probes.native.rust import maps
from nsp_server.probes.native.rust.crates import STANDARD
from nsp_server.probes.native.sequences import Run, Text, Variants
from nsp_server.probes.native.shapes import (
    Hidden,
    Items,
    Leaf,
    Link,
    Machinery,
    Reader,
    Scalar,
    Shape,
    Target,
    Unknown,
    Unsupported,
    inside,
    unwrapped,
    word,
    word_at,
)
from nsp_server.probes.native.tables import Table

RELEASES = range(63, 98)
"""The N of each Rust 1.N whose hash tables and `Once` were checked. DWARF does not say how those are encoded."""

# The app would compute it at its first use.
_NOT_YET = Leaf(None, is_unread=True)
_NO_ALLOCATION = (1 << 64) - 1
_LOCKS = re.compile(r"std::sync::.*(Once|Condvar|Barrier)|core::marker::\w+|alloc::alloc::Global|.*::RandomState")
_MACHINERY = re.compile(
    r"std::(thread|fs|io|process|os|sys|net::(tcp|udp)|sync::mp[sm]c)::.*|std::time::Instant"
    r"|(tokio|mio|async_std|futures|rayon|crossbeam|hyper|reqwest|regex|tracing|log|env_logger|r2d2|sqlx)(_\w+)?::.*"
)
# Keys are kept in these as plain numbers, under names that no redaction would know.
_CRYPTOGRAPHY = re.compile(
    r"(ring|aws_lc|rustls|openssl|boring|native_tls|rcgen|rsa|ecdsa|elliptic_curve|[pk]\d{3}|secp256k1|(ed|x|curve)25519"
    r"|aes|x?chacha20\w*|hmac|hkdf|pkcs\d+|ssh_key|age|jsonwebtoken|secrecy|zeroize|sodiumoxide|crypto|cookie::secure)"
    r"(_\w+)?::.*"
)
_PLAIN = re.compile(r"core::(ops::range::Range\w*|time::Duration|net::socket_addr::SocketAddrV[46])")


class Shapes(Protocol):
    @property
    def of(self) -> Callable[[Entry | None], Shape]: ...

    def wide(self, pointer: Entry, target: str, skip: int = 0, item: Entry | None = None) -> Shape: ...

    def struct(self, type_: Entry) -> Shape: ...


def shape_of(shapes: Shapes, type_: Entry) -> Shape | None:
    """None for a type whose fields are its meaning."""
    path, size = [part.partition("<")[0] for part in type_.path()], inspect.size(type_)
    name, is_standard = "::".join(path), len(path) > 1 and path[0] in STANDARD
    if reader := next((reader for pattern, reader in _READERS.items() if re.fullmatch(pattern, name)), None):
        return reader(shapes, type_)
    if _LOCKS.fullmatch(name):
        return Hidden(size)
    if _MACHINERY.fullmatch(name) and type_.tag != "union_type":
        return Machinery(shapes.struct(type_))
    return Unsupported(size) if is_standard and not _PLAIN.fullmatch(name) else None


def may_hold_keys(type_: Entry) -> bool:
    return bool(_CRYPTOGRAPHY.fullmatch("::".join(type_.path())))


def _release(type_: Entry) -> int:
    found = re.search(r"rustc version 1\.(\d+)", type_.root.text("producer"))
    return int(found[1]) if found else 0


def _field(*names: str) -> Callable[[Shapes, Entry], Shape]:
    """For a type that stands for the field with one of these names, or for its only one."""

    def read(shapes: Shapes, type_: Entry) -> Shape:
        (part,) = (part for part in inspect.parts(type_) if part.name in names or not names)
        return inside(inspect.size(type_), inspect.offset_of(part), shapes.of(part))

    return read


def _words(type_: Entry) -> tuple[int, int, int, int]:
    pointer_at, length_at, capacity_at = (inspect.first(type_, name)[0] for name in ("pointer", "len", "cap"))
    return inspect.size(type_), pointer_at, length_at, capacity_at


def _vector(shapes: Shapes, type_: Entry) -> Shape:
    item = inspect.arguments(type_)[0]
    size, pointer_at, length_at, capacity_at = _words(type_)
    head_at = inspect.offset(type_, "head") if type_.name.startswith("VecDeque") else None
    # Items with no size take no room, and the capacity stays 0.
    has_room = inspect.type_of(item) and inspect.target(item).number("byte_size") != 0
    return Run(
        size, pointer_at, length_at, capacity_at if has_room else None, load=partial(shapes.of, item), head_at=head_at
    )


@dataclass(eq=False)
class _Weak(Link):
    """Null once the value has no owner."""

    strong: Link
    pointer_at: int
    count_at: int

    def __post_init__(self) -> None:
        self.size = self.header_size = self.strong.size
        self.anchor = self.strong.anchor

    def open(self, header: bytes, address: int, reader: Reader) -> Leaf | Target | Items:
        start = word(header, self.pointer_at)
        is_gone = start == _NO_ALLOCATION or not word_at(reader, start + self.count_at)
        return NULL if is_gone else self.strong.open(header, address, reader)


def _counted(shapes: Shapes, type_: Entry) -> Shape:
    at, pointer = inspect.first(type_, "pointer")
    is_thin = pointer.tag == "pointer_type"
    start_at, start = (0, pointer) if is_thin else inspect.first(pointer, "data_ptr", "pointer")
    counts = inspect.target(start)
    (value,) = (part for part in inspect.parts(counts) if part.name in ("data", "value"))
    skip = inspect.offset_of(value)
    if is_thin:
        shape: Shape = Pointer(lambda: inside(inspect.size(counts), skip, shapes.of(value)))
    else:
        shape = shapes.wide(pointer, type_.name.partition("<")[2], skip, value)
    if type_.name.startswith("Weak<") and isinstance(shape, Link):
        shape = _Weak(shape, start_at, inspect.offset(counts, "strong"))
    return inside(inspect.size(type_), at, shape)


def _table(kind: type[maps.Hashed | maps.Tree], shapes: Shapes, type_: Entry) -> Shape:
    if kind is maps.Hashed and _release(type_) not in RELEASES:
        return Unknown(inspect.size(type_))
    walk, is_set = kind(type_), type_.name.startswith(("HashSet", "BTreeSet"))

    def load() -> tuple[Shape, Shape | None]:
        return shapes.of(walk.key), None if is_set else shapes.of(walk.value)

    return Table(inspect.size(type_), walk, load, walk.pointer_at)


def _after_once(type_: Entry, once: str, held: Shape, unset: Leaf) -> Shape:
    """What is there only after the `Once` in that field has run."""
    size, release = inspect.size(type_), _release(type_)
    at, state = inspect.field(type_, once)
    if release not in RELEASES or inspect.size(state) != 4:
        return Unknown(size)
    # The number that means it has run changed along with the field's name, and again in 1.90.
    complete = 4 if inspect.search(state, ("state",)) else 3 if release < 90 else 0
    return Hidden(size) if isinstance(held, Hidden) else Variants(size, at, 4, {complete: held, None: unset})


def _held(shapes: Shapes, type_: Entry, field: str) -> Shape:
    """The first type argument, in a field that may not be initialised."""
    return inside(inspect.size(type_), inspect.offset(type_, field), shapes.of(inspect.arguments(type_)[0]))


def _once_lock(shapes: Shapes, type_: Entry) -> Shape:
    return _after_once(type_, "once", _held(shapes, type_, "value"), NULL)


def _lazy_lock(shapes: Shapes, type_: Entry) -> Shape:
    return _after_once(type_, "once", _held(shapes, type_, "data"), _NOT_YET)


def _lazy(shapes: Shapes, type_: Entry) -> Shape:
    """once_cell's and lazy_static's keep an `Option`, except that the latter leaves it to a `Once` from 1.5 on."""
    cell = inspect.parts(type_)[0]
    if "MaybeUninit<" in inspect.target(cell).name.partition(inspect.target(inspect.arguments(type_)[0]).name)[0]:
        return _after_once(type_, "__1", _held(shapes, type_, cell.name), _NOT_YET)
    option, at = unwrapped(shapes.of(cell), inspect.offset_of(cell))
    if not isinstance(option, Variants):
        return Unknown(inspect.size(type_))
    cases = {tag: _NOT_YET if case is NULL else case for tag, case in option.cases.items()}
    return inside(inspect.size(type_), at, replace(option, cases=cases))


def _atomic(shapes: Shapes, type_: Entry) -> Shape:
    size = inspect.size(type_)
    kind = type_.name.removeprefix("Atomic").strip("<>").lower()
    if kind == "bool":
        return scalars.boolean()
    if re.fullmatch(r"[iu](\d+|size)", kind):
        return scalars.integer(size, signed=kind[0] == "i")
    # Nothing says that what a raw pointer leads to is still there.
    return scalars.ADDRESS if size == 8 else Unsupported(size)


def _time(shapes: Shapes, type_: Entry) -> Shape:
    seconds_at, nanoseconds_at = inspect.first(type_, "tv_sec")[0], inspect.first(type_, "tv_nsec")[0]

    def decode(data: bytes) -> str | int:
        seconds = int.from_bytes(data[seconds_at : seconds_at + 8], "little", signed=True)
        return scalars.date(seconds * 1_000_000 + (word(data, nanoseconds_at) & 0xFFFFFFFF) // 1000) or seconds

    return Scalar(inspect.size(type_), decode)


# By a pattern for the path.
_READERS: dict[str, Callable[[Shapes, Entry], Shape]] = {
    r"alloc::string::String|std::path::PathBuf|std::ffi::os_str::OsString": lambda _, type_: Text(*_words(type_)),
    r"alloc::(vec::Vec|collections::vec_deque::VecDeque)": _vector,
    r"alloc::(sync::(Arc|Weak)|rc::(Rc|Weak))": _counted,
    r"(std::collections::hash|hashbrown)::(map::HashMap|set::HashSet)": partial(_table, maps.Hashed),
    r"alloc::collections::btree::(map::BTreeMap|set::BTreeSet)": partial(_table, maps.Tree),
    r"(std::sync|lock_api)::.*::(Mutex|RwLock)|alloc::collections::binary_heap::BinaryHeap": _field("data"),
    r"tokio::sync::(mutex::Mutex|rwlock::RwLock)": _field("c"),
    r"core::cell::RefCell|once_cell::imp::OnceCell": _field("value"),
    r"core::(cell::(once::Once|Unsafe|SyncUnsafe)?Cell|pin::Pin|cmp::Reverse|num::(nonzero|niche_types)::\w+)"
    r"|core::(num::\w+::(Wrapping|Saturating)|mem::\w+::(ManuallyDrop|MaybeDangling)|time::Nanoseconds)": _field(),
    r"std::sync::once_lock::OnceLock": _once_lock,
    r"std::sync::lazy_lock::LazyLock": _lazy_lock,
    r"once_cell::(un)?sync::Lazy|lazy_static::lazy::Lazy": _lazy,
    r"core::sync::atomic::Atomic\w*": _atomic,
    r"std::time::SystemTime": _time,
    r"core::net::ip_addr::Ipv[46]Addr": lambda _, t: scalars.Label(
        inspect.size(t), lambda data: str(ip_address(data)), typed=lambda _: ("label", None)
    ),
}
