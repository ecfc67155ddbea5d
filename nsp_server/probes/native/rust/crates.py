"""Which statics are the app's, which its dependencies' and which Rust's own, and what the source calls each."""

import re

from nsp_server.probes.native.dwarf import languages
from nsp_server.probes.native.dwarf.entries import Dwarf, Entry

STANDARD = frozenset({"std", "core", "alloc"})

_TOOLCHAIN = re.compile(r"/rustc/|/rust/deps|.*/rustlib/src/|/usr/src/rustc-")
_FETCHED = re.compile(r"/(registry/src|git/checkouts|vendor|cargo/registry)/")
# `lazy_static!` keeps the value inside `deref`, so its name is only in the symbol, which has two manglings.
_LAZY = ("deref", "__stability", "LAZY")
_LAZY_NAME = re.compile(r"\.\.(\w+)\$u20\$as\$u20\$|NtB\w*?_\d+_?([A-Za-z_]\w*?)Nt(?:Nt)*(?:C|B)\w*Deref5deref")


class Crates:
    def __init__(self, dwarf: Dwarf) -> None:
        # A program that `cargo install` built lies among the fetched crates itself.
        is_rust = dwarf.main and languages.of(dwarf.main) == languages.RUST
        self._home = dwarf.main.root.text("comp_dir") if dwarf.main and is_rust else None

    def is_standard(self, entry: Entry, path: tuple[str, ...]) -> bool:
        return path[0] in STANDARD or bool(_TOOLCHAIN.match(entry.root.text("comp_dir")))

    def is_own(self, entry: Entry) -> bool:
        """Also for the C that a crate builds."""
        folder = entry.root.text("comp_dir")
        if self._home is None and languages.of(entry) != languages.RUST:
            return True
        return folder == self._home or not _FETCHED.search(folder)


def source_path(entry: Entry) -> tuple[str, ...]:
    path = entry.path()
    if path[-3:] == _LAZY and (name := _LAZY_NAME.search(entry.text("linkage_name"))):
        path = (*path[:-4], name[1] or name[2])
    # Blocks and closures are scopes with no name in the source.
    return (*(part for part in path[:-1] if not part.startswith("{")), path[-1])
