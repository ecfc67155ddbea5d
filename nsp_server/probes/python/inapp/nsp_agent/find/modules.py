"""Which modules are the app's own, and which of their globals are its data."""

import os
import sys
import types
from typing import Any

from ..read.types import Kinds, lineage, members, module_of

# These run an app that is named on their command line, and are none themselves.
_HOSTS = frozenset(
    "flask uvicorn gunicorn django hypercorn daphne waitress granian celery fastapi fastapi_cli multiprocessing "  # noqa: SIM905
    "click typer pytest _pytest".split()
)
_STANDARD = os.path.dirname(os.__file__) + os.sep
_AGENT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))) + os.sep
_GLOBALS = members(types.ModuleType)["__dict__"].__get__
_MAINS = ("__main__", "__mp_main__")


def globals_of(module: Any) -> dict[str, Any]:
    found: dict[str, Any] = _GLOBALS(module) if issubclass(type(module), types.ModuleType) else {}
    return found


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path or path.startswith((_STANDARD, _AGENT, "<"))


class Modules:
    def __init__(self, packages: list[str]) -> None:
        self._named = set(packages)
        self._packages: set[str] = set()
        self._count = 0
        self._own: dict[str, Any] = {}

    def current(self) -> dict[str, Any]:
        """By name, with those that others import first. It stays the same dict until a module is imported."""
        if len(sys.modules) != self._count:
            loaded = sys.modules.copy()
            self._count, self._packages = len(loaded), self._named | _entry_packages(loaded)
            names = sorted(filter(self.is_own, loaded), key=lambda name: name in _MAINS)
            self._own = {_label(name, loaded[name]): loaded[name] for name in names}
        return self._own

    def is_own(self, name: str) -> bool:
        found = globals_of(sys.modules.get(name))
        path = found.get("__file__")
        if name in _MAINS:
            spec = found.get("__spec__")
            is_tool = type(path) is str and os.path.basename(os.path.dirname(path)) in ("bin", "Scripts")
            top = spec.name.partition(".")[0] if spec else ""
            return not (is_tool and not str(path).endswith(".py")) and top not in _HOSTS
        if ".migrations." in name or type(path) is not str:
            return False
        return name.partition(".")[0] in self._packages or not is_installed(path)


def is_data(name: str, value: object, namespace: dict[str, Any], kinds: Kinds) -> bool:
    """Of a module's global."""
    kind = kinds.of(value)
    if name.startswith("__") or kind.name in ("code", "module"):
        return False
    if kind.name == "class":
        return (
            isinstance(value, type) and module_of(value) == namespace.get("__name__") and bool(class_data(value, kinds))
        )
    # A published package has thousands of constants and tables, and they never change.
    is_fixed = kind.name in ("scalar", "bytes") or kind.base in (tuple, frozenset) or kind.name == "record"
    return not (name.isupper() and is_fixed and is_installed(str(namespace.get("__file__"))))


def class_data(cls: type, kinds: Kinds) -> dict[str, Any]:
    """What a plain class keeps for all its instances, such as a registry or a counter."""
    if type(cls) is not type or any(module_of(base) not in (module_of(cls), "builtins") for base in lineage(cls)):
        return {}
    fields = members(cls).get("__dataclass_fields__", ())
    # In a published package, a number there is nearly always the default of a field.
    is_published = is_installed(str(globals_of(sys.modules.get(module_of(cls))).get("__file__")))
    shown = (list, dict, set) if is_published else (list, dict, set, int)
    return {
        name: value
        for name, value in members(cls).copy().items()  # type: ignore[attr-defined]
        if not (name.startswith("__") or name in fields or name.isupper())
        and (any(type(value) is each for each in shown) or kinds.of(value).is_own)
    }


def _label(name: str, module: Any) -> str:
    """A script has the name that importing it would give, so that its keys are the same however it is run."""
    found = globals_of(module)
    if name not in _MAINS:
        return name
    if spec := found.get("__spec__"):
        return str(spec.name).replace("__main__", "main")
    return os.path.splitext(os.path.basename(found.get("__file__") or "main"))[0].replace(".", "_")


def _entry_packages(loaded: dict[str, Any]) -> set[str]:
    """An installed program's own: what `-m` names, what its command's script imports, or `package.module:app`."""
    main = globals_of(loaded.get("__main__"))
    spec, path = main.get("__spec__"), str(main.get("__file__"))
    names = {word.partition(":")[0] for word in sys.argv[1:] if type(word) is str and ":" in word}
    if spec:
        names.add(spec.name)
    elif os.path.basename(os.path.dirname(path)) in ("bin", "Scripts"):
        for value in [*main.values()]:
            # A command that click has made keeps its function as `callback`.
            held = (
                getattr(value, "__dict__", {}).get("callback") if module_of(type(value)).startswith("click") else value
            )
            if type(held) is types.FunctionType:
                names.add(held.__module__)
    return {name.partition(".")[0] for name in names} - _HOSTS - (set() if spec else sys.stdlib_module_names)
