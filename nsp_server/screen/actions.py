"""The `screen.*` actions: their schemas, and their parameters checked."""

from typing import Annotated, ClassVar, Literal, TypeAlias
from urllib.parse import urljoin, urlsplit

import msgspec
from msgspec import Meta, Struct, field

from nsp_server.model import input as inputs
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility
from nsp_server.model.errors import Code, NspError
from nsp_server.model.steps import MAX_STEPS, Step
from nsp_server.model.values import Value
from nsp_server.screen.targets import REF, Description

STEPS = "screen.steps"
# The parameter that holds what is typed.
TYPED = {"screen.fill": "value", "screen.press": "keys", "screen.answer": "text"}

Target: TypeAlias = str | Description
_Pixels: TypeAlias = Annotated[float, Meta(ge=-1e7, le=1e7)]
_Point: TypeAlias = tuple[_Pixels, _Pixels]
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Operation(Struct, frozen=True, forbid_unknown_fields=True):
    """A request for one input. Its targets are yet to be chosen."""

    makes: ClassVar[type[inputs.Input]]

    def targets(self) -> dict[str, Target]:
        return {name: found for name in ("target", "to") if (found := getattr(self, name, None)) is not None}

    def input(self, aims: dict[str, inputs.Aim]) -> inputs.Input:
        fields: dict[str, Value] = msgspec.structs.asdict(self) | aims
        return self.makes(**{"aim" if name == "target" else name: value for name, value in fields.items()})


class Click(Operation, frozen=True):
    makes = inputs.Click
    target: Target
    button: Literal["left", "right", "middle"] = "left"
    count: Annotated[int, Meta(ge=1, le=3)] = 1
    modifiers: tuple[inputs.Modifier, ...] = ()
    at: _Point | None = None


class Fill(Operation, frozen=True):
    makes = inputs.Fill
    target: Target
    value: str | bool | int | float | list[str]


class Press(Operation, frozen=True):
    makes = inputs.Press
    keys: Annotated[str, Meta(min_length=1, max_length=100)]
    target: Target | None = None


class Hover(Operation, frozen=True):
    makes = inputs.Hover
    target: Target


class Scroll(Operation, frozen=True):
    makes = inputs.Scroll
    target: Target | None = None
    by: _Point | None = None


class Drag(Operation, frozen=True):
    makes = inputs.Drag
    target: Target
    to: Target


class _File(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=255, pattern=r"^(?!\.\.?\Z)[^/\\\x00]+\Z")]
    base64: bytes


class Upload(Operation, frozen=True):
    makes = inputs.Upload
    target: Target
    files: Annotated[tuple[_File, ...], Meta(min_length=1, max_length=100)]

    def input(self, aims: dict[str, inputs.Aim]) -> inputs.Input:
        return inputs.Upload(aims["target"], tuple(inputs.File(file.name, file.base64) for file in self.files))


class Goto(Operation, frozen=True):
    makes = inputs.Goto
    url: Annotated[str, Meta(min_length=1, max_length=32_768)]

    def destination(self, present: str) -> tuple[str, str]:
        """The absolute URL, and its origin. What a browser might read in another way is refused."""
        try:
            parts = urlsplit(urljoin(present, self.url.strip()))
            host, port = parts.hostname or "", parts.port
            host = f"[{host}]" if ":" in host else host.encode("idna").decode()
        except ValueError as error:
            raise NspError(Code.INVALID_REQUEST, f"`url` is malformed ({error}). Correct it.") from None
        if parts.scheme not in _DEFAULT_PORTS or not host or "\\" in parts.netloc or "%" in host:
            raise NspError(Code.INVALID_REQUEST, "`url` must be an http or https address, or a path such as `/inbox`.")
        place = host if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{host}:{port}"
        user = "".join(parts.netloc.rpartition("@")[:2])
        return parts._replace(netloc=user + place).geturl(), f"{parts.scheme}://{place}"


class Back(Operation, frozen=True):
    makes = inputs.Back


class Answer(Operation, frozen=True):
    makes = inputs.Answer
    accept: bool
    text: str | None = None


class Steps(Struct, frozen=True, forbid_unknown_fields=True):
    steps: Annotated[list[Step], Meta(min_length=1, max_length=MAX_STEPS)] = field(default_factory=list)
    same_app: bool = False


def _target(name: str = "target", *, required: bool = True) -> Parameter:
    about = "A REF such as `e17`, or an object with any of role, name, text, css, within, nth and exact."
    return Parameter(name, "object", required, about, type_is_guess=True)


def _optional(name: str, kind: Literal["string", "number", "boolean", "array"], about: str) -> Parameter:
    return Parameter(name, kind, False, about)


def _schema(name: str, about: str, *parameters: Parameter, can_be_undone: bool = False) -> ActionSchema:
    kind = Reversibility.REVERSIBLE_WRITE if can_be_undone else Reversibility.IRREVERSIBLE_WRITE
    return ActionSchema(
        f"screen.{name}", parameters, kind, about, "object" if name == "steps" else "null", origin="screen"
    )


_OPERATIONS: dict[type[Operation], ActionSchema] = {
    Click: _schema(
        "click",
        "Click a control.",
        _target(),
        _optional("button", "string", "left, right or middle"),
        _optional("count", "number", "2 for a double click"),
        _optional("modifiers", "array", "Any of Alt, Control, Meta and Shift"),
        _optional("at", "array", "[x, y] inside the target"),
    ),
    Fill: _schema(
        "fill",
        "Set a field, and read it back.",
        _target(),
        Parameter("value", "string", True, "Text, an option's label, a boolean or a number", type_is_guess=True),
    ),
    Press: _schema(
        "press", "Press a key.", Parameter("keys", "string", True, "`Enter`, `Control+a`"), _target(required=False)
    ),
    Hover: _schema("hover", "Move the pointer over something.", _target(), can_be_undone=True),
    Scroll: _schema(
        "scroll", "Scroll.", _target(required=False), _optional("by", "array", "[x, y]"), can_be_undone=True
    ),
    Drag: _schema("drag", "Drag one thing onto another.", _target(), _target("to")),
    Upload: _schema(
        "upload", "Give files to a file field.", _target(), Parameter("files", "array", True, "[{name, base64}]")
    ),
    Goto: _schema("goto", "Load a page.", Parameter("url", "string", True, "http(s), absolute or relative")),
    Back: _schema("back", "Go back one page."),
    Answer: _schema(
        "answer",
        "Answer the browser's own dialog.",
        Parameter("accept", "boolean"),
        _optional("text", "string", "For a prompt"),
    ),
}
_BY_NAME = {schema.name: operation for operation, schema in _OPERATIONS.items()}
STEPS_SCHEMA = _schema(
    "steps",
    "Run several actions in order, as one.",
    Parameter("steps", "array", True, "[{action, parameters, verify_expression?}]"),
    _optional("same_app", "boolean", "Stop if the tab goes to another site"),
)


def schemas(kinds: frozenset[type[inputs.Input]]) -> dict[str, ActionSchema]:
    """For a screen that can take these kinds of input."""
    offered = {schema.name: schema for operation, schema in _OPERATIONS.items() if operation.makes in kinds}
    return offered | {STEPS: STEPS_SCHEMA}


def is_operation(action: str) -> bool:
    return action in _BY_NAME


def name_of(made: inputs.Input) -> str:
    return next(schema.name for operation, schema in _OPERATIONS.items() if operation.makes is type(made))


def typed_text(action: str, arguments: dict[str, Value]) -> str | None:
    """The text that this action would type. A named key such as Enter is none."""
    value = arguments.get(TYPED.get(action, ""))
    is_text = type(value) in (str, int) and value != "" and not (action == "screen.press" and len(str(value)) > 1)
    return str(value) if is_text else None


def parse(action: str, arguments: dict[str, Value]) -> Operation:
    try:
        operation = msgspec.convert(_whole_numbers(arguments), _BY_NAME[action])
    except msgspec.ValidationError as error:
        raise _invalid(action, error) from None
    for name, target in operation.targets().items():
        if isinstance(target, str) and not REF.fullmatch(target):
            raise _invalid(action, f'`{name}` is no REF; to go by name, give {{"name": "Save"}}')
    return operation


def parse_steps(arguments: dict[str, Value]) -> Steps:
    try:
        return msgspec.convert(arguments, Steps)
    except msgspec.ValidationError as error:
        raise _invalid(STEPS, error) from None


def _whole_numbers(value: Value) -> Value:
    """Some languages' JSON has only doubles."""
    if isinstance(value, dict):
        return {name: _whole_numbers(item) for name, item in value.items()}
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 2**53 else value


def _invalid(action: str, fault: object) -> NspError:
    return NspError(Code.INVALID_REQUEST, f"`{action}` cannot take these parameters: {fault}. Correct them.")
