"""The language of an entry, and what is not read in those that NSP does not know."""

from nsp_server.probes.native.dwarf.entries import RECORDS, Entry

GO, RUST = 0x16, 0x1C
# DW_LANG_ of each edition of C, C++ and Objective-C, and of assembly.
_C_FAMILY = frozenset({0x01, 0x02, 0x04, 0x0C, 0x10, 0x11, 0x19, 0x1A, 0x1D, 0x21, 0x2A, 0x2B, 0x2C, 0x8001})


def of(entry: Entry) -> int | None:
    """None for a unit that `dwz` made, which is taken for C or C++."""
    return entry.root.number("language")


def is_unsupported(type_: Entry) -> bool:
    if of(type_) in (None, *_C_FAMILY):
        return False
    if type_.tag == "array_type":
        # Fortran and Ada do not count from 0.
        return not all("count" in bounds for bounds in type_.children("subrange_type"))
    return type_.tag in RECORDS and bool(type_.children("variant_part"))
