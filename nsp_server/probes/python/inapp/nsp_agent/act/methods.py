"""The functions that can be called, and their schemas."""

import inspect
import types
from collections import deque
from typing import Any

from ..find import modules
from ..find.model import ABSENT, Model, Namespace
from ..read import keys
from ..read.types import lineage, members, module_of
from . import parameters

# An action's name, its function, and whether that takes its owner first.
Offer = tuple[str, Any, bool]

_CONTAINER_METHODS: dict[type, tuple[str, ...]] = {
    list: ("append", "extend", "insert", "remove", "pop", "clear", "reverse"),
    deque: ("append", "appendleft", "pop", "popleft", "remove", "clear"),
    set: ("add", "discard", "clear"),
    dict: ("update", "pop", "clear"),
}
_NOT_CALLED_BY_HAND = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR


def offers(model: Model, owners: list[tuple[str, object]]) -> list[Offer]:
    """Those that are listed: what the app itself defines. A published package's many helpers run by their paths."""
    found: list[Offer] = []
    for key, owner in owners if model.discovers else ():
        is_published = modules.is_installed(str(modules.globals_of(owner).get("__file__", "")))
        if not is_published:
            found += _under(key, _functions(model, owner, inherited=False))
    return found


def at(model: Model, key: str) -> list[Offer]:
    return _under(key, _functions(model, _owner(model, key), inherited=True))


def find(model: Model, path: str, *, bound: bool) -> Any:
    """The function at this path, bound to its owner; or None."""
    key, _, wanted = path.rpartition(".")
    owner = _owner(model, key, bound=bound)
    for name, function, takes_owner in _functions(model, owner, inherited=True):
        if name == wanted:
            return getattr(owner, name) if takes_owner else function
    return None


def schema(name: str, function: Any, takes_owner: bool) -> dict[str, Any]:
    described, returns = parameters.describe(function, takes_owner)
    summary = " ".join((function.__doc__ or "").strip().partition("\n\n")[0].split())[:300]
    origin = "model" if type(function) is types.FunctionType else "library"
    return {"name": name[:512], "parameters": described, "description": summary, "returns": returns, "origin": origin}


def _under(key: str, found: list[Offer]) -> list[Offer]:
    return [(f"{key}.{name}", function, takes_owner) for name, function, takes_owner in found]


def _owner(model: Model, key: str, *, bound: bool = True) -> Any:
    owner = model.resolve(key, bound=bound)
    return owner.module if type(owner) is Namespace else owner


def _functions(model: Model, owner: Any, *, inherited: bool) -> list[Offer]:
    if namespace := modules.globals_of(owner):
        return [
            (name, value, False)
            for name, value in namespace.copy().items()
            if _is_function(name, value) and name != "main" and value.__module__ == namespace.get("__name__")
        ]
    if type(owner) in _CONTAINER_METHODS:
        return [(name, getattr(type(owner), name), True) for name in _CONTAINER_METHODS[type(owner)]]
    if owner is ABSENT or not model.kinds.of(owner).is_own:
        return []
    merged: dict[str, Any] = {}
    for base in reversed(lineage(type(owner))):
        is_offered = inherited or model.modules.is_own(module_of(base))
        merged |= {name: member if is_offered else None for name, member in members(base).items()}
    found = []
    for name, member in merged.items():
        function = member.__func__ if type(member) in (staticmethod, classmethod) else member
        if _is_function(name, function):
            found.append((name, function, type(member) is not staticmethod))
    return found


def _is_function(name: str, value: Any) -> bool:
    is_public = not name.startswith("_") and keys.step(name).startswith(".")
    return is_public and type(value) is types.FunctionType and not value.__code__.co_flags & _NOT_CALLED_BY_HAND
