"""The Flask or Starlette app that the process serves. One that a factory made is in no global."""

import gc
import sys
import time
import types
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from ..read.types import Kinds, name_of
from . import wrappers
from .modules import Modules, globals_of

# A search of the heap that found nothing is followed by a rest this many times as long.
REST = 200

# A module's globals, the name of one of its functions, and that function's variables.
Scope = tuple[dict[str, Any], str, dict[str, Any]]


class Server:
    def __init__(self, module: str, class_name: str, handlers: Callable[[Any], list[Any]]) -> None:
        self._module, self._class_name, self._handlers = module, class_name, handlers
        self._app: Callable[[], Any] = lambda: None
        self._rests_until = 0.0

    def app(self, *, is_urgent: bool = False) -> Any:
        """The one with the most handlers, or None."""
        cls = globals_of(sys.modules.get(self._module)).get(self._class_name)
        if cls and self._app() is None and (is_urgent or time.monotonic() > self._rests_until):
            began = time.monotonic()
            if apps := [each for each in gc.get_referrers(*_family(cls)) if issubclass(type(each), cls)]:
                self._app = weakref.ref(max(apps, key=lambda app: len(self._handlers(app))))
            self._rests_until = began + REST * (time.monotonic() - began)
        return self._app()

    def handlers(self, *, is_urgent: bool = False) -> list[Any]:
        return [] if (app := self.app(is_urgent=is_urgent)) is None else self._handlers(app)


def _family(cls: type) -> list[type]:
    children: list[type] = type.__subclasses__(cls)
    return [cls, *(member for child in children for member in _family(child))]


def _fields(value: object) -> dict[str, Any]:
    try:
        return {**object.__getattribute__(value, "__dict__")}
    except AttributeError:
        return {}


def _endpoints(holder: object, depth: int = 0) -> Iterator[Any]:
    """Of an app, a router, a route or one of FastAPI's dependencies."""
    fields = _fields(holder)
    yield from (fields[name] for name in ("endpoint", "call") if name in fields)
    inner = [fields[name] for name in ("router", "original_router", "_base_app", "dependant") if name in fields]
    for name in ("routes", "dependencies"):
        inner += fields[name] if type(fields.get(name)) is list else ()
    for each in inner if depth < wrappers.MAX_LAYERS else ():
        yield from _endpoints(each, depth + 1)


FLASK = Server("flask", "Flask", lambda app: [*_fields(app).get("view_functions", {}).values()])
STARLETTE = Server("starlette.applications", "Starlette", lambda app: [*_endpoints(app)])


class Factory:
    """What the function that made the app left behind: the variables of its views, and what it hung on the app."""

    def __init__(self, server: Server, modules: Modules, kinds: Kinds) -> None:
        self._server, self._modules, self._kinds = server, modules, kinds
        self._shape: tuple[int, ...] = ()
        self._maker: types.FunctionType | None = None
        self._cells: dict[tuple[int, str, str], tuple[dict[str, Any], types.CellType]] = {}

    def scopes(self) -> list[Scope]:
        if (app := self._server.app()) is None:
            return []
        fields = _fields(app)
        routes = fields.get("view_functions") or _fields(fields.get("router")).get("routes", ())
        if (shape := (id(app), len(routes), id(self._modules.current()))) != self._shape:
            self._shape, self._maker, self._cells = shape, self._maker_of(app), self._closed_over()
        found: list[Scope] = []
        for (_, function, name), (namespace, cell) in self._cells.items():
            kind = self._kinds.of(value := wrappers.content(cell))
            if value is not cell and kind.name not in ("code", "module", "class"):
                found.append((namespace, function, {name: value}))
        if self._maker:
            hung = fields | fields.get("extensions", {}) | _fields(fields.get("state")).get("_state", {})
            own = {name: value for name, value in hung.items() if type(name) is str and self._kinds.of(value).is_own}
            # A variable of the same name comes later, and prevails.
            found.insert(0, (self._maker.__globals__, self._maker.__name__, own | {"app": app}))
        return found

    def _maker_of(self, app: object) -> types.FunctionType | None:
        for module in self._modules.current().values():
            for value in [*globals_of(module).values()]:
                is_own = type(value) is types.FunctionType and value.__globals__ is globals_of(module)
                if is_own and name_of(type(app)) in value.__code__.co_names:
                    return value  # type: ignore[no-any-return]
        return None

    def _closed_over(self) -> dict[tuple[int, str, str], tuple[dict[str, Any], types.CellType]]:
        found: dict[tuple[int, str, str], tuple[dict[str, Any], types.CellType]] = {}
        waiting, seen, repeated = self._server.handlers(), set[types.FunctionType](), set()
        while waiting:
            for function in set(wrappers.layers(waiting.pop())) - seen:
                seen.add(function)
                is_own = self._modules.is_own(function.__globals__.get("__name__", ""))
                outer = function.__code__.co_qualname.partition(".<locals>")[0]
                for name, cell in wrappers.cells(function).items():
                    waiting.append(wrappers.content(cell))
                    key = id(function.__globals__), outer, name
                    if (
                        is_own
                        and outer.isidentifier()
                        and found.setdefault(key, (function.__globals__, cell))[1] is not cell
                    ):
                        repeated.add(key)
        # A function that ran more than once, as a decorator does, has no one variable of that name.
        return {key: found[key] for key in sorted(found.keys() - repeated, key=lambda key: key[1:])}
