"""What kind of value a class makes. Nothing here asks an object anything: a proxy would answer with the app's code."""

import collections
import types
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from . import arrays, scalars

_MRO = type.__dict__["__mro__"].__get__
_DICT = type.__dict__["__dict__"].__get__
_MODULE = type.__dict__["__module__"].__get__
_NAME = type.__dict__["__name__"].__get__
_CODE = (
    *(types.FunctionType, types.BuiltinFunctionType, types.MethodType, types.MethodDescriptorType, types.CodeType),
    *(types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType, types.FrameType, types.TracebackType),
    *(staticmethod, classmethod, property, types.GenericAlias, types.UnionType, types.MappingProxyType),
)
_CODE_MODULES = ("typing", "typing_extensions", "__future__", "functools", "re", "logging", "_thread")
_CONTAINERS = (
    (dict, "map"),
    (list, "list"),
    (tuple, "list"),
    (collections.deque, "list"),
    (set, "set"),
    (frozenset, "set"),
)
# Library classes that hold nothing but the app's data.
_HOLDERS = {"SimpleNamespace", "Namespace", "UserDict", "UserList", "Queue", "State", "BaseModel"}
_ARRAYS = {"numpy.ndarray", "pandas.DataFrame", "pandas.Series", "array.array"}

Mark = tuple[tuple[str, object], ...]
HAS_MEMBERS: Mark = (("unread", ("*",)),)


@dataclass(frozen=True, eq=False)
class Kind:
    cls: type
    # scalar, map, list, set, record (a named tuple), array, bytes, object, module, class or code.
    name: str
    # The built-in class whose methods read it, since its own may be overridden.
    base: Any = None
    to_scalar: Callable[[Any], object] | None = None
    is_own: bool = False
    is_data: bool = True
    dict_of: Callable[[Any], dict[str, Any]] | None = None
    slots: tuple[tuple[str, Callable[[Any], Any]], ...] = ()
    fields: tuple[str, ...] = ()
    # Of an object: the names that the app reads through code, whatever its fields hold. `*` is all.
    computed: frozenset[str] = frozenset()
    # Of a set or a map: what its class adds to the mark.
    mark: Mark = ()


def module_of(cls: type) -> str:
    try:
        return name if type(name := _MODULE(cls)) is str else ""
    except AttributeError:
        return ""


def lineage(cls: type) -> tuple[type, ...]:
    found: tuple[type, ...] = _MRO(cls)
    return found


def members(cls: type) -> Mapping[str, Any]:
    found: Mapping[str, Any] = _DICT(cls)
    return found


def name_of(cls: type) -> str:
    return str(_NAME(cls))


class Kinds:
    def __init__(self, is_own_module: Callable[[str], bool]) -> None:
        self._is_own_module = is_own_module
        # By id, since a metaclass may define hashing.
        self._known: dict[int, Kind] = {}

    def of(self, value: object) -> Kind:
        cls = type(value)
        if (kind := self._known.get(id(cls))) is None:
            kind = self._known[id(cls)] = self._classify(cls)
        return kind

    def _classify(self, cls: type) -> Kind:
        bases, module = lineage(cls), module_of(cls)
        is_own = self._is_own_module(module)
        merged = {name: member for base in reversed(bases) for name, member in members(base).items()}
        for base in bases:
            if convert := scalars.converter(module_of(base), name_of(base), base, bases, self._is_own):
                return Kind(cls, "scalar", to_scalar=convert)
        for base, name in ((types.ModuleType, "module"), (type, "class"), (bytes, "bytes"), (bytearray, "bytes")):
            if issubclass(cls, base):
                return Kind(cls, name, base)
        if issubclass(cls, _CODE) or module in _CODE_MODULES:
            return Kind(cls, "code")
        if f"{module.partition('.')[0]}.{name_of(cls)}" in _ARRAYS:
            return Kind(cls, "array")
        if issubclass(cls, tuple) and type(fields := merged.get("_fields")) is tuple:
            return Kind(cls, "record", tuple, is_own=is_own, fields=fields)
        for base, name in ((collections.OrderedDict, "map"), *_CONTAINERS):
            if issubclass(cls, base):
                return Kind(
                    cls,
                    name,
                    base,
                    is_own=is_own,
                    is_data=is_own or module in ("builtins", "collections", arrays.__name__),
                    mark=_mark_of(bases, base) if name != "list" else (),
                )
        getters = (members(base).get("__dict__") for base in bases)
        natives = (types.GetSetDescriptorType, types.MemberDescriptorType)
        getter = next((each for each in getters if any(type(each) is native for native in natives)), None)
        slots = tuple(
            (name, member.__get__)
            for name, member in merged.items()
            if type(member) is types.MemberDescriptorType and not name.startswith("__")
        )
        is_record = "__dataclass_fields__" in merged or "__attrs_attrs__" in merged
        is_data = is_own or is_record or any(name_of(base) in _HOLDERS for base in bases)
        computed = frozenset(
            "*" if name == "__getattribute__" else name
            for name, member in merged.items()
            if self._computes(name, member)
        )
        dict_of = getter and getter.__get__
        return Kind(cls, "object", is_own=is_own, is_data=is_data, dict_of=dict_of, slots=slots, computed=computed)

    def _is_own(self, value: object) -> bool:
        return self.of(value).is_own

    def _computes(self, name: str, member: object) -> bool:
        """A library's descriptor, such as an ORM's column, is taken to give what it stored."""
        cls = type(member)
        if name == "__getattribute__":
            return cls is types.FunctionType and self._is_own_module(member.__module__ or "")
        if issubclass(cls, property):
            return True
        names = {each for base in lineage(cls) for each in members(base)} if self._is_own_module(module_of(cls)) else ()
        return "__get__" in names and "__set__" in names


def _mark_of(bases: tuple[type, ...], builtin: type) -> Mark:
    subclasses = [*takewhile(lambda base: base is not builtin, bases)]
    names = {name for each in subclasses for name in members(each)}
    if "__getitem__" in names:
        return (("kind", "unread"),)
    lookup = (("lookup", "own"),) if names & {"__contains__", "get"} else ()
    # It may have attributes, and with `__missing__` it answers to any key.
    return (*HAS_MEMBERS, *lookup) if subclasses else ()
