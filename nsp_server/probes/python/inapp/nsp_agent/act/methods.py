"""The functions that can be called, and their schemas."""

import inspect
import types
from collections import deque
from typing import Any

from ..find import modules, wrappers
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
    is_there = any(name == wanted for name, *_ in _functions(model, owner, inherited=True))
    return getattr(owner, wanted) if is_there else None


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
            (name, layers[0], False)
            for name, value in namespace.copy().items()
            if (layers := _layers(name, value, is_listed=not inherited))
            and name != "main"
            and any(layer.__module__ == namespace.get("__name__") for layer in layers)
        ]
    if type(type(owner)) is type and type(owner) in _CONTAINER_METHODS:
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
        if layers := _layers(name, function, is_listed=not inherited):
            is_bound = any("__get__" in members(base) for base in lineage(type(member)))
            found.append((name, layers[0], is_bound and type(member) is not staticmethod))
    return found


def _layers(name: str, value: Any, *, is_listed: bool) -> list[types.FunctionType]:
    """Nothing unless it is a public function. A decorated generator runs by its path, as the decorator may iterate."""
    if not callable(value) or type(value) is types.MethodType or name.startswith("_") or keys.step(name)[0] != ".":
        return []
    layers = wrappers.layers(value, name)
    is_generator = any(layer.__code__.co_flags & _NOT_CALLED_BY_HAND for layer in layers[: None if is_listed else 1])
    return [] if is_generator else layers
