"""Types of other languages than C and C++ whose members are not their meaning."""

from nsp_server.probes.native.dwarf import inspect
from nsp_server.probes.native.dwarf.entries import RECORDS, Entry

_GO, _RUST = 0x16, 0x1C
# DW_LANG_ of each edition of C, C++ and Objective-C, and of assembly.
_C_FAMILY = frozenset({0x01, 0x02, 0x04, 0x0C, 0x10, 0x11, 0x19, 0x1A, 0x1D, 0x21, 0x2A, 0x2B, 0x2C, 0x8001})
# Strings, slices, maps, channels and interfaces.
_GO_BUILT_IN = ("[]", "map[", "map<", "hash<", "hchan<", "chan ", "runtime.", "internal/", "sync.Map", "atomic.Value")
_RUST_LIBRARY = ("std", "alloc", "core", "hashbrown")
_RUST_PLAIN = (("core", "cell", "Cell"), ("core", "cell", "UnsafeCell"), ("core", "sync", "atomic"))


def _language(entry: Entry) -> int | None:
    """None for a unit that `dwz` made, which is always C or C++."""
    return entry.root.number("language")


def has_bare_pointers(entry: Entry) -> bool:
    """Whether a pointer of this type may lead to an array."""
    language = _language(entry)
    return entry.name.startswith("*") if language == _RUST else language != _GO and entry.tag == "pointer_type"


def is_unsupported(type_: Entry) -> bool:
    language = _language(type_)
    if language is None or language in _C_FAMILY:
        return False
    if language == _GO:
        target = inspect.type_of(type_) if type_.tag == "pointer_type" else type_
        name = target.name.removeprefix("sync/") if target and target.tag in RECORDS else ""
        return name == "string" or name.startswith(_GO_BUILT_IN)
    if type_.tag == "array_type":
        # Fortran and Ada do not count from 0.
        return not all("count" in bounds for bounds in type_.children("subrange_type"))
    if type_.tag not in RECORDS:
        return False
    if type_.children("variant_part"):
        return True
    path = tuple(part.partition("<")[0] for part in type_.path())
    is_library = len(path) > 1 and path[0] in _RUST_LIBRARY and path[:3] not in _RUST_PLAIN
    # A slice, a `str` or a trait object.
    return is_library or any(part.name in ("data_ptr", "vtable") for part in inspect.parts(type_))
