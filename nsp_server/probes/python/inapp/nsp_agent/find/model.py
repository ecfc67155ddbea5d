"""The roots of the state, and the way from a key to the app's own object."""

import sys
import threading
import types
from itertools import islice
from typing import Any

from ..read import arrays, keys, scalars
from ..read.types import Kind, Kinds
from . import modules, servers

ABSENT: Any = object()
MAX_RETURNED = 64
MAX_FRAMES = 3


class Namespace:
    """A module, a package or a running function, as the state shows it."""

    __slots__ = ("children", "module")

    def __init__(self) -> None:
        self.module: Any = None
        self.children: dict[str, Any] = {}


class Model:
    def __init__(self, signatures: list[dict[str, Any]], reserved: frozenset[str]) -> None:
        self._reserved = reserved
        self._returned: dict[int, object] = {}
        self.unresolved: list[str] = []
        self.signature_index: int | None = None
        self._take_up({})
        for index, signature in enumerate(signatures):
            self._take_up(signature)
            if all(self.resolve(path, bound=False) is not ABSENT for path in signature["has"]):
                self.signature_index = index
                return
        self._take_up({})

    def roots(self) -> dict[str, Any]:
        bound = {key: self.resolve(source, bound=False) for key, source in self._bindings.items()}
        self.unresolved = [key for key, value in bound.items() if value is ABSENT]
        taken = {keys.split(key)[0] for key in bound}
        found = {key: value for key, value in self._discovered().items() if key not in taken} if self.discovers else {}
        return {key: value for key, value in bound.items() if value is not ABSENT} | found

    def landmarks(self) -> list[object]:
        """While these are the same objects, so are the roots."""
        bound = [self.resolve(source, bound=False) for source in self._bindings.values()]
        return [self.modules.current(), *bound, *(value for *_, found in self._scopes() for value in found.values())]

    def entries(self, namespace: Namespace) -> dict[str, Any]:
        found = modules.globals_of(namespace.module).copy()
        data = {name: value for name, value in found.items() if modules.is_data(name, value, found, self.kinds)}
        return data | {name: child for name, child in namespace.children.items() if name not in data}

    def keep(self, value: object) -> str:
        number = next(reversed(self._returned), -1) + 1
        self._returned[number] = value
        self._returned.pop(number - MAX_RETURNED, None)
        return f"$returned[{number}]"

    def resolve(self, key: str, *, bound: bool = True) -> Any:
        """`ABSENT` if it leads nowhere. No key leads into code, or into a module that is not the app's."""
        for bound_key, source in self._bindings.items() if bound else ():
            if keys.contains(bound_key, key):
                return self.resolve(source + key[len(bound_key) :], bound=False)
        first, *rest = keys.split(key) or [""]
        if first == "$returned" and rest and type(rest[0]) is int:
            value, rest = self._returned.get(rest[0], ABSENT), rest[1:]
        else:
            value = self._discovered().get(str(first), ABSENT)
        return self.descend(value, rest)

    def descend(self, value: Any, segments: list[keys.Segment]) -> Any:
        try:
            for segment in segments:
                value = self._child(value, segment)
        except (LookupError, AttributeError, TypeError, ValueError, RuntimeError, StopIteration):
            return ABSENT
        return value

    def fields(self, value: object, kind: Kind) -> dict[str, Any]:
        found = {**kind.dict_of(value)} if kind.dict_of else {}
        for name, get in kind.slots:
            try:
                found[name] = get(value)
            except AttributeError:
                continue
        return found

    def map_names(self, names: list[Any]) -> list[str] | None:
        """None where the map must read as a list of entries."""
        texts = [scalars.shown(to(name)) if (to := self.kinds.of(name).to_scalar) else None for name in names]
        if not all(type(text) in (str, int, float) for text in texts):
            return None
        spelt = [keys.well_formed(str(int(t) if type(t) is float and t.is_integer() else t)) for t in texts]
        return spelt if len(set(spelt)) == len(spelt) else None

    def _child(self, value: Any, name: keys.Segment) -> Any:
        kind = self.kinds.of(value)
        if type(value) is Namespace:
            found = modules.globals_of(value.module).get(str(name), ABSENT)
            is_hidden = found is ABSENT or str(name).startswith("__") or self.kinds.of(found).name in ("code", "module")
            return value.children[str(name)] if is_hidden else found
        match kind.name:
            case "list" | "bytes" if type(name) is int:
                return kind.base.__getitem__(value, name)
            case "set" if type(name) is int:
                return next(islice(kind.base.__iter__(value), name, None))
            case "record":
                return tuple.__getitem__(value, kind.fields.index(str(name)))
            case "map" if type(name) is str and dict.__contains__(value, name):
                return dict.__getitem__(value, name)
            case "map":
                return self._entry([*kind.base.items(value)], name)
            case "array" if arrays.is_labelled(value):
                return self._entry(arrays.labelled(value, arrays.MAX_SEARCHED), name)
            case "array":
                return arrays.item(value, name)
            case "class":
                return modules.class_data(value, self.kinds)[str(name)]
            case "object" if not str(name).startswith("__"):
                return self.fields(value, kind)[str(name)]
        raise LookupError(name)

    def _entry(self, items: list[tuple[Any, Any]], name: keys.Segment) -> Any:
        if type(name) is int:
            return types.SimpleNamespace(key=items[name][0], value=items[name][1])
        return items[(self.map_names([key for key, _ in items]) or []).index(str(name))][1]

    def _take_up(self, signature: dict[str, Any]) -> None:
        self.modules = modules.Modules(signature.get("probe", {}).get("packages", []))
        self.kinds = Kinds(self.modules.is_own)
        self._factories = [
            servers.Factory(each, self.modules, self.kinds) for each in (servers.FLASK, servers.STARLETTE)
        ]
        self.discovers: bool = signature.get("discover", True)
        self.declared = {action["name"]: action for action in signature.get("actions", ())}
        self._bindings = {binding["key"]: binding["source"] for binding in signature.get("bindings", ())}

    def _discovered(self) -> dict[str, Any]:
        top, by_globals = Namespace(), {}
        for name, module in self.modules.current().items():
            first, *rest = name.split(".")
            place = top
            for part in (keys.root(first, self._reserved), *rest):
                place = place.children.get(part) or place.children.setdefault(part, Namespace())
            place.module, by_globals[id(modules.globals_of(module))] = module, place
        for namespace, function, found in self._scopes():
            if (place := by_globals.get(id(namespace), top)) is not top and found:
                place.children.setdefault(function, Namespace()).children.update(found)
        return top.children

    def _scopes(self) -> list[servers.Scope]:
        return [*(scope for factory in self._factories for scope in factory.scopes()), *self._locals()]

    def _locals(self) -> list[servers.Scope]:
        """Many programs keep their model in a variable of `main`, or of what that runs for good."""
        frame, frames = sys._current_frames().get(threading.main_thread().ident or 0), []
        while frame:
            frames.append(frame)
            frame = frame.f_back
        found: list[servers.Scope] = []
        has_begun, seen = False, set[int]()
        for frame in self._with_main_coroutine(frames[::-1]):
            # What a library calls back is one request or event, which will soon be over.
            is_own = self.modules.is_own(frame.f_globals.get("__name__", ""))
            if len(found) == MAX_FRAMES or (has_begun and not is_own):
                break
            has_begun = is_own
            if is_own and frame.f_code.co_name != "<module>":
                held = {name: v for name, v in dict(frame.f_locals).items() if self._is_model(v) and id(v) not in seen}
                seen.update(map(id, held.values()))
                found.append((frame.f_globals, frame.f_code.co_name, held))
        return found

    def _with_main_coroutine(self, frames: list[types.FrameType]) -> list[types.FrameType]:
        """While it waits, what `asyncio.run` runs is on no stack."""
        own = [frame for frame in frames if self.modules.is_own(frame.f_globals.get("__name__", ""))]
        for at, frame in enumerate(frames):
            if frame.f_code.co_qualname in ("Runner.run", "BaseEventLoop.run_until_complete"):
                task: Any = frame.f_locals.get("task") or frame.f_locals.get("future")
                coroutine = task.get_coro() if type(task) is getattr(sys.modules.get("asyncio"), "Task", None) else None
                waiting = []
                while type(coroutine) is types.CoroutineType and (inner := coroutine.cr_frame):
                    waiting += [inner] if self.modules.is_own(inner.f_globals.get("__name__", "")) else []
                    coroutine = coroutine.cr_await
                if waiting:
                    return [*(each for each in frames[:at] if each in own), *waiting]
        return frames

    def _is_model(self, value: object) -> bool:
        kind = self.kinds.of(value)
        return kind.is_own or (type(type(value)) is type and type(value) in (list, dict, set))
