"""`session.screen`: what a person sees of an app, and real input to it."""

import base64
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from msgspec import Struct

from nsp_client import tree
from nsp_client.errors import NSPInvalidRequestError
from nsp_client.reading import Mirror
from nsp_client.results import ActionResponse
from nsp_client.state import SubstrateState

VERBS = ("click", "fill", "press", "hover", "scroll", "drag", "upload", "goto", "back", "answer")
_REF = re.compile(r"e[0-9]+")


class Match(TypedDict, total=False):
    role: str
    name: str
    text: str
    css: str
    within: str
    nth: int
    exact: bool


class Control(Struct, frozen=True):
    ref: str
    role: str = ""
    name: str = ""
    value: Any = None
    checked: bool | Literal["mixed"] | None = None
    expanded: bool | None = None
    selected: bool | None = None
    disabled: bool = False
    invalid: bool = False
    focused: bool = False
    # It is inside the open modal dialog.
    dialog: bool = False
    options: list[str] = []
    href: str | None = None
    within: str | None = None


Target: TypeAlias = str | Match | Control
"""A REF such as `e17`, a control's name, a control, or what to match."""


class Options(TypedDict, total=False):
    """As for `execute`."""

    verify_expression: str | None
    verify_timeout_ms: int
    precondition: str | None
    idempotency_key: str | None
    dry_run: bool
    timeout_ms: int


class ScreenState:
    """The screen at one moment. `state` has it as keys."""

    def __init__(self, state: SubstrateState) -> None:
        self.state = state

    @property
    def text(self) -> str:
        return self.state.get_str("screen.text")

    @cached_property
    def controls(self) -> dict[str, Control]:
        """By REF, in reading order."""
        return {ref: self.control(ref) for ref in self.state.get_str("screen.order").split()}

    @property
    def headings(self) -> list[str]:
        return self._items("screen.headings[{}]")

    @property
    def dialogs(self) -> list[str]:
        return self._items("screen.dialogs[{}].text")

    @property
    def alerts(self) -> list[str]:
        return self._items("screen.alerts[{}].text")

    @cached_property
    def tables(self) -> list[list[dict[str, str] | list[str]]]:
        """Each table's rows: maps by column header, or lists where it has no headers."""
        found = tree.plain(tree.grow(self.state.get_keys_with_prefix("screen.tables[")))
        return [table.get("rows", []) for table in found.get("screen", {}).get("tables", [])]

    def control(self, ref: str) -> Control:
        key, objects = f"screen.controls.{ref}.", self.state.objects
        fields: dict[str, Any] = {
            name: objects[key + name] for name in Control.__struct_fields__ if key + name in objects
        }
        lists: dict[str, Any] = {
            name: items for name in ("options", "value") if (items := self._items(f"{key}{name}[{{}}]"))
        }
        return Control(ref, **fields | lists)

    def _items(self, pattern: str) -> list[Any]:
        items: list[Any] = []
        while (key := pattern.replace("{}", str(len(items)))) in self.state.objects:
            items.append(self.state.objects[key])
        return items

    def __repr__(self) -> str:
        return f"<ScreenState of {self.state.app_name!r}: {len(self.controls)} controls>"


class Screen:
    """Each action waits for its target and then for the app, and returns what `execute` does."""

    def __init__(self, execute: Callable[..., Awaitable[ActionResponse]], mirror: Mirror) -> None:
        self._execute = execute
        self._mirror = mirror

    async def read(self, *, fresh: bool = True) -> ScreenState:
        """Only what has changed since the last read is transferred."""
        return ScreenState(await self._mirror.refresh(fresh))

    async def click(
        self,
        target: Target,
        *,
        button: Literal["left", "middle", "right"] | None = None,
        count: int | None = None,
        modifiers: Sequence[str] | None = None,
        at: tuple[float, float] | None = None,
        **options: Unpack[Options],
    ) -> ActionResponse:
        return await self._do("click", options, target=target, button=button, count=count, modifiers=modifiers, at=at)

    async def fill(
        self, target: Target, value: str | bool | float | Sequence[str], **options: Unpack[Options]
    ) -> ActionResponse:
        return await self._do("fill", options, target=target, value=value)

    async def press(self, keys: str, target: Target | None = None, **options: Unpack[Options]) -> ActionResponse:
        return await self._do("press", options, keys=keys, target=target)

    async def hover(self, target: Target, **options: Unpack[Options]) -> ActionResponse:
        return await self._do("hover", options, target=target)

    async def scroll(
        self, target: Target | None = None, *, by: tuple[float, float] | None = None, **options: Unpack[Options]
    ) -> ActionResponse:
        return await self._do("scroll", options, target=target, by=by)

    async def drag(self, target: Target, to: Target, **options: Unpack[Options]) -> ActionResponse:
        return await self._do("drag", options, target=target, to=to)

    async def upload(self, target: Target, *paths: str | Path, **options: Unpack[Options]) -> ActionResponse:
        return await self._do("upload", options, target=target, files=files_at(paths))

    async def goto(self, url: str, **options: Unpack[Options]) -> ActionResponse:
        return await self._do("goto", options, url=url)

    async def back(self, **options: Unpack[Options]) -> ActionResponse:
        return await self._do("back", options)

    async def answer(self, accept: bool, text: str | None = None, **options: Unpack[Options]) -> ActionResponse:
        return await self._do("answer", options, accept=accept, text=text)

    async def steps(self, steps: Iterable[Mapping[str, Any]], **options: Unpack[Options]) -> ActionResponse:
        """Each step is such as `{"action": "fill", "target": "Title", "value": "Milk"}`; see `step_from`."""
        return await self._execute("screen.steps", {"steps": [step_from(step) for step in steps]}, **options)

    async def _do(self, verb: str, options: Options, **parameters: Any) -> ActionResponse:
        step = step_from({"action": verb, **parameters})
        return await self._execute(step["action"], step["parameters"], **options)


def step_from(short: Mapping[str, Any]) -> dict[str, Any]:
    """A step as the daemon takes it. In the short form `screen.` is left out, and parameters stand beside `action`."""
    given = dict(short) if isinstance(short, Mapping) else {}
    action, nested = given.pop("action", None), given.pop("parameters", None) or {}
    if not (isinstance(action, str) and isinstance(nested, Mapping)):
        example = '{"action": "click", "target": "Save"}'
        raise NSPInvalidRequestError(f"Each step is an object with an `action`, such as {example}.", "invalid_request")
    condition = {"verify_expression": expression} if (expression := given.pop("verify_expression", None)) else {}
    parameters = given | dict(nested)
    if (verb := action.removeprefix("screen.")) in VERBS:
        action, parameters = f"screen.{verb}", _screen_parameters(parameters)
    return {"action": action, "parameters": parameters, **condition}


def _screen_parameters(given: dict[str, Any]) -> dict[str, Any]:
    parameters = {
        name: _target(value) if name in ("target", "to") else value
        for name, value in given.items()
        if value is not None
    }
    if isinstance(target := parameters.get("target", {}), dict):
        narrowing = {name: parameters.pop(name) for name in ("role", "within", "nth", "css") if name in parameters}
        if narrowing:
            parameters["target"] = target | narrowing
    return parameters


def _target(target: Any) -> Any:
    if isinstance(target, Control):
        return target.ref
    return {"name": target} if isinstance(target, str) and not _REF.fullmatch(target) else target


def files_at(paths: Iterable[str | Path]) -> list[dict[str, str]]:
    """The daemon reads no path for a client."""
    try:
        contents = [(path.name, path.read_bytes()) for path in map(Path, paths)]
    except OSError as error:
        message = f"{error.filename} cannot be read: {error.strerror}."
        raise NSPInvalidRequestError(message, "invalid_request") from error
    return [{"name": name, "base64": base64.b64encode(content).decode()} for name, content in contents]
