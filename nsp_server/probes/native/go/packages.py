"""Which packages are the app's, which its dependencies' and which Go's own, by the program's build information."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote

from nsp_server.probes.native.binary import Binary

# A module, its version, and the start of the folder that replaces it.
_MODULE = re.compile(r"^(mod|dep)\t(\S+)\t(\S*).*(\n=>\t[./])?", re.MULTILINE)
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")


def package_of(name: str) -> str:
    """Of a variable or a named type. Empty for a type that is written out, such as `struct { a b.C }`."""
    head = name.partition("[")[0]
    return "" if " " in head else unquote(head.rpartition(".")[0])


class Packages:
    def __init__(self, binary: Binary) -> None:
        text = binary.section(".go.buildinfo")[32:].decode(errors="replace")
        version = re.search(r"go1\.(\d+)", text[:64])
        # The N of Go 1.N.
        self.release = int(version[1]) if version else 0
        modules = _MODULE.findall(text)
        self._is_own = {"main": True} | {
            path: kind == "mod" or version == "(devel)" or bool(folder) for kind, path, version, folder in modules
        }

    def is_own(self, package: str) -> bool:
        return self._is_own.get(self._module(package), False)

    def is_standard(self, package: str) -> bool:
        return bool(package) and "." not in package.partition("/")[0] and not self._module(package)

    def short_names(self, packages: Iterable[str]) -> dict[str, str]:
        """The last part of each import path, or as many as tell it from the others. The app's own choose first."""
        names: dict[str, str] = {}
        parts = {package: _MAJOR_VERSION.sub("", package).split("/") for package in packages}
        for is_own in (True, False):
            waiting = [package for package in parts if self.is_own(package) == is_own]
            for length in range(1, max(map(len, parts.values()), default=0) + 1):
                tried = {package: "_".join(parts[package][-length:]) for package in waiting}
                uses = Counter([*tried.values(), *names.values()])
                names |= {package: name for package, name in tried.items() if uses[name] == 1 or name == package}
                waiting = [package for package in waiting if package not in names]
            names |= {package: package for package in waiting}
        return names

    def _module(self, package: str) -> str:
        while package and package not in self._is_own:
            package = package.rpartition("/")[0]
        return package
