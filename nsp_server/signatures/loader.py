"""Reads one signature file. Every fault is reported with its file and line."""

import itertools
import re
import stat
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct, field

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility, TypeName
from nsp_server.model.apps import Runtime
from nsp_server.model.javascript import with_root_renamed
from nsp_server.model.steps import MAX_STEPS, Step
from nsp_server.model.values import Value, type_name
from nsp_server.signatures import templates
from nsp_server.signatures.model import Binding, DeclaredAction, LearnedAction, Match, RedactionRules, Signature

MAX_FILE_BYTES = 1_000_000
MAX_KEY_PARTS = 100

_T = TypeVar("_T")
_ENTRY = re.compile(r"^\s*\[\[|\{\s*\w+\s*=")
_DEEP_KEY = re.compile(
    rf"""^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_KEY_PARTS}}}""", re.MULTILINE
)
_TYPE_NAMES = get_args(TypeName)


class SignatureError(Exception):
    pass


class _File(Struct, forbid_unknown_fields=True):
    name: str
    match: dict[str, Any]
    discover: bool = True
    views: dict[str, Any] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    optional_state: dict[str, Any] = field(default_factory=dict)
    actions: dict[str, Any] = field(default_factory=dict)
    redact: dict[str, Any] = field(default_factory=dict)
    probe: dict[str, Any] = field(default_factory=dict)


class _Parameter(Struct, forbid_unknown_fields=True):
    name: str
    type: TypeName | Literal["any"]
    required: bool = True
    description: str = ""
    allowed_values: list[Value] | None = None
    default: Value = None
    minimum: int | float | None = None
    maximum: int | float | None = None


class _Action(Struct, forbid_unknown_fields=True):
    call: str
    reversibility: Reversibility = Reversibility.IRREVERSIBLE_WRITE
    description: str = ""
    returns: str = "unknown"
    parameters: list[Any] = field(default_factory=list)
    postcondition: str | None = None


class _Learned(Struct, forbid_unknown_fields=True):
    steps: Annotated[list[Any], Meta(min_length=1, max_length=MAX_STEPS)]
    description: str = ""
    parameters: list[Any] = field(default_factory=list)
    start: str | None = None
    postcondition: str | None = None
    reversibility: Literal["irreversible_write"] = "irreversible_write"


def load(path: Path) -> Signature:
    return parse(read(path), str(path))


def read(path: Path) -> str:
    try:
        found = path.stat()
        # Opening a pipe would block the daemon.
        if not stat.S_ISREG(found.st_mode):
            raise SignatureError(f"{path}: this is not a regular file")
        if found.st_size > MAX_FILE_BYTES:
            raise SignatureError(f"{path}: a signature may hold at most {MAX_FILE_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SignatureError(f"{path}:{line}: the file is not UTF-8 ({error.reason}); save it as UTF-8") from error
    except OSError as error:
        raise SignatureError(f"{path}: {error.strerror}") from error


def parse(text: str, path: str) -> Signature:
    # tomllib's time and memory grow with the square of a dotted key's length.
    if _DEEP_KEY.search(text):
        raise SignatureError(f"{path}: tables are nested too deeply; a key may have {MAX_KEY_PARTS} parts")
    try:
        return _Reader(path, text).signature(tomllib.loads(text))
    except RecursionError as error:
        raise SignatureError(f"{path}: tables or lists are nested too deeply") from error
    except ValueError as error:
        # Before Python 3.14, tomllib gives the position only in its message.
        position = re.search(r"\(at line (\d+)", str(error))
        line = position[1] if position else text.rstrip().count("\n") + 1
        raise SignatureError(f"{path}:{line}: this is not TOML: {error}") from error


def _listed(table: dict[str, Any], *, but: str = "") -> dict[str, Any]:
    """Lets a lone pattern stand for a list of one."""
    return {name: [item] if isinstance(item, str) and name != but else item for name, item in table.items()}


def _choices(complaint: str, shape: type) -> str:
    """What may be written in place of a name or value that msgspec does not know."""
    if "unknown field" in complaint:
        names: Iterable[str] = getattr(shape, "__struct_fields__", ())
    elif "Invalid enum value" in complaint:
        names = {"runtime`": Runtime, "reversibility`": Reversibility}.get(complaint.rpartition(".")[2], _TYPE_NAMES)
    else:
        return ""
    return f"; use one of {', '.join(names)}"


def _with_screen_renamed(file: _File) -> _File:
    """Files of the first format may bind the root `screen`, which now reads as `screen_`."""

    def renamed(text: Any) -> Any:
        if isinstance(text, list):
            return [*map(renamed, text)]
        is_under = isinstance(text, str) and keys.contains(keys.SCREEN, text)
        return text.replace(keys.SCREEN, "screen_", 1) if is_under else text

    if any(renamed(name) != name for name in (*file.state, *file.optional_state)):
        file.state, file.optional_state = (
            {renamed(k): v for k, v in t.items()} for t in (file.state, file.optional_state)
        )
        file.redact = {name: renamed(rules) for name, rules in file.redact.items()}
        for action in file.actions.values():
            if isinstance(action, dict) and "call" in action and isinstance(action.get("postcondition"), str):
                action["postcondition"] = with_root_renamed(action["postcondition"], keys.SCREEN, "screen_")
    return file


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._lines = text.split("\n")

    def signature(self, document: dict[str, Any]) -> Signature:
        file = _with_screen_renamed(self._convert(document, _File))
        match = self._convert(_listed(file.match, but="runtime"), Match, "match")
        if not (match.is_visible_from_outside or match.has):
            raise self._fault("this would match every app; add url, title, identity, command or has", "match")
        bindings = (
            *self._bindings("state", file.state, ""),
            *self._bindings("optional_state", file.optional_state, ""),
        )
        self._check_overlaps(bindings)
        if not file.name.strip():
            raise self._fault("`name` is empty; give the name that the app should be listed under", "name")
        learned = [name for name, table in file.actions.items() if isinstance(table, dict) and "steps" in table]
        return Signature(
            name=file.name,
            path=self._path,
            match=match,
            discover=file.discover,
            views={
                name: self._convert(patterns, tuple[str, ...], "views", name)
                for name, patterns in _listed(file.views).items()
            },
            bindings=bindings,
            actions={name: self._action(name, table) for name, table in file.actions.items() if name not in learned},
            learned={name: self._learned(name, file.actions[name]) for name in learned},
            redact=self._convert(_listed(file.redact), RedactionRules, "redact"),
            probe=file.probe,
        )

    def _bindings(self, section: str, table: dict[str, Any], parent: str) -> Iterator[Binding]:
        # TOML reads an unquoted `inbox.emails` as a nested table.
        for name, source in table.items():
            key = f"{parent}.{name}" if parent else name
            if isinstance(source, dict):
                yield from self._bindings(section, source, key)
            elif not keys.is_valid(key) or any(isinstance(step, int) for step in keys.split(key)):
                raise self._fault(f"`{key}` cannot be a key; use dotted names, the first not reserved", section, name)
            elif not isinstance(source, str) or not source.strip():
                raise self._fault(f"`{key}` must be a quoted string that says where the data is", section, name)
            else:
                yield Binding(keys.join(keys.split(key)), source, required=section == "state")

    def _check_overlaps(self, bindings: tuple[Binding, ...]) -> None:
        ordered = sorted(bindings, key=lambda binding: keys.split(binding.key))
        for outer, inner in itertools.pairwise(ordered):
            if keys.contains(outer.key, inner.key):
                raise self._fault(f"`{inner.key}` is already covered by `{outer.key}`; rename one", inner.key)

    def _action(self, name: str, table: Any) -> DeclaredAction:
        action = self._convert(table, _Action, "actions", name)
        parameters = self._parameters(name, action.parameters)
        schema = ActionSchema(name, parameters, action.reversibility, action.description, action.returns)
        return DeclaredAction(schema, action.call, action.postcondition)

    def _learned(self, name: str, table: Any) -> LearnedAction:
        action = self._convert(table, _Learned, "actions", name)
        parameters = self._parameters(name, action.parameters)
        steps = tuple(self._convert(step, Step, "actions", name, "steps") for step in msgspec.to_builtins(action.steps))
        used = templates.names_in([action.start, *(step.parameters for step in steps)])
        if unknown := set(used).difference(parameter.name for parameter in parameters):
            message = f"{templates.placeholder(min(unknown))} is no parameter; add it to `parameters`"
            raise self._fault(message, "actions", name, "steps")
        if name.startswith(("screen.", "__")):
            raise self._fault("this name is reserved; choose another", "actions", name)
        return LearnedAction.of(name, action.description, parameters, steps, action.postcondition, action.start)

    def _parameters(self, name: str, entries: list[Any]) -> tuple[Parameter, ...]:
        parameters: dict[str, Parameter] = {}
        for position, entry in enumerate(entries):
            where = ("actions", name, "parameters", position)
            parameter = self._parameter(self._convert(entry, _Parameter, *where), *where)
            if parameters.setdefault(parameter.name, parameter) is not parameter:
                raise self._fault("two parameters share a name", *where)
        return (*parameters.values(),)

    def _parameter(self, p: _Parameter, *where: str | int) -> Parameter:
        # TOML's dates and times have no place in a value, so they become their ISO text.
        default, allowed = msgspec.to_builtins([p.default, p.allowed_values])
        given = [value for value in [default, *(allowed or [])] if value is not None]
        if p.type != "any" and any(type_name(value) != p.type for value in given):
            raise self._fault(f"the default and allowed values of `{p.name}` must be {p.type}s", *where)
        if p.minimum is not None and p.maximum is not None and p.minimum > p.maximum:
            raise self._fault(f"the minimum of `{p.name}` is above its maximum", *where, "minimum")
        required = p.required and default is None
        # Clients know five types, so `any` travels as a guess.
        kind = "string" if p.type == "any" else p.type
        return Parameter(p.name, kind, required, p.description, allowed, default, p.minimum, p.maximum, p.type == "any")

    def _convert(self, data: Any, shape: type[_T], *where: str | int) -> _T:
        try:
            return msgspec.convert(data, shape)
        except msgspec.ValidationError as error:
            named = re.search(r"unknown field `(.+?)`|(\w+)(?:\[\d+\])?`$", str(error))
            culprit = () if named is None or "missing" in str(error) else (named[1] or named[2],)
            raise self._fault(f"{error}{_choices(str(error), shape)}", *where, *culprit) from error

    def _fault(self, message: str, *where: str | int) -> SignatureError:
        """tomllib keeps no positions, so the line is found by looking for each name, or each list's entry, in turn."""
        line = 0
        for step in where:
            if isinstance(step, int):
                pattern, skipped = _ENTRY, step
            else:
                pattern, skipped = re.compile(rf"^[^#]*?(?<![\w-]){re.escape(step)}[\"']?\s*[=.\]]"), 0
            found = (n for n in range(line, len(self._lines)) for _ in pattern.finditer(self._lines[n]))
            line = next(itertools.islice(found, skipped, None), line)
        return SignatureError(f"{self._path}:{line + 1}: {message}")
