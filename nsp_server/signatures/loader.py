"""Reads one signature file. Every fault is reported with its file and line."""

import itertools
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from nsp_server.model import keys
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility, TypeName
from nsp_server.model.values import Value, type_name
from nsp_server.signatures.model import Binding, DeclaredAction, Match, RedactionRules, Signature

MAX_FILE_BYTES = 1_000_000

_T = TypeVar("_T")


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
    type: TypeName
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
    parameters: list[_Parameter] = field(default_factory=list)
    postcondition: str | None = None


def load(path: Path) -> Signature:
    return parse(read(path), str(path))


def read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SignatureError(f"{path}: a signature may hold at most {MAX_FILE_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise SignatureError(f"{path}: the file is not UTF-8 ({error.reason}); save it as UTF-8") from error
    except OSError as error:
        raise SignatureError(f"{path}: {error.strerror}") from error


def parse(text: str, path: str) -> Signature:
    try:
        return _Reader(path, text).signature(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SignatureError(f"{path}: {error}") from error


def _listed(table: dict[str, Any], *, but: str = "") -> dict[str, Any]:
    """Lets a lone pattern stand for a list of one."""
    return {name: [item] if isinstance(item, str) and name != but else item for name, item in table.items()}


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._lines = text.split("\n")

    def signature(self, document: dict[str, Any]) -> Signature:
        file = self._convert(document, _File)
        match = self._convert(_listed(file.match, but="runtime"), Match, "match")
        if not (match.is_visible_from_outside or match.has):
            raise self._fault("this would match every app; add url, title, identity, command or has", "match")
        bindings = (
            *self._bindings("state", file.state, ""),
            *self._bindings("optional_state", file.optional_state, ""),
        )
        self._check_overlaps(bindings)
        return Signature(
            name=file.name,
            path=self._path,
            match=match,
            discover=file.discover,
            views=self._convert(_listed(file.views), dict[str, tuple[str, ...]], "views"),
            bindings=bindings,
            actions={name: self._action(name, table) for name, table in file.actions.items()},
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
            elif not isinstance(source, str):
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
        if len({p.name for p in action.parameters}) < len(action.parameters):
            raise self._fault("two parameters share a name", "actions", name)
        parameters = tuple(self._parameter(name, parameter) for parameter in action.parameters)
        schema = ActionSchema(name, parameters, action.reversibility, action.description, action.returns)
        return DeclaredAction(schema, action.call, action.postcondition)

    def _parameter(self, action: str, p: _Parameter) -> Parameter:
        # TOML's dates and times have no place in a value, so they become their ISO text.
        default, allowed = msgspec.to_builtins([p.default, p.allowed_values])
        if any(value is not None and type_name(value) != p.type for value in [default, *(allowed or [])]):
            raise self._fault(f"the default and allowed values of `{p.name}` must be {p.type}s", "actions", action)
        required = p.required and default is None
        return Parameter(p.name, p.type, required, p.description, allowed, default, p.minimum, p.maximum)

    def _convert(self, data: Any, shape: type[_T], *where: str) -> _T:
        try:
            return msgspec.convert(data, shape)
        except msgspec.ValidationError as error:
            named = re.search(r"unknown field `(.+?)`|(\w+)(?:\[\d+\])?`$", str(error))
            culprit = () if named is None or "missing" in str(error) else (named[1] or named[2],)
            raise self._fault(str(error), *where, *culprit) from error

    def _fault(self, message: str, *where: str) -> SignatureError:
        """tomllib keeps no positions, so the line is found by looking for each name in turn."""
        line = 0
        for name in where:
            named = re.compile(rf"^[^#]*?(?<![\w-]){re.escape(name)}[\"']?\s*[=.\]]")
            line = next((n for n in range(line, len(self._lines)) if named.search(self._lines[n])), line)
        return SignatureError(f"{self._path}:{line + 1}: {message}")
