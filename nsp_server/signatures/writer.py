"""Saves a learned action into a signature file, and leaves the rest of the file as it was."""

import tempfile
from pathlib import Path

import tomlkit
from msgspec import to_builtins
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, Item

from nsp_server import system
from nsp_server.model.apps import Runtime
from nsp_server.model.values import Value
from nsp_server.signatures.loader import SignatureError, parse
from nsp_server.signatures.model import LearnedAction

_BYTE_ORDER_MARK = "\ufeff"


def new_file(name: str, runtime: Runtime, identity: str) -> str:
    return tomlkit.dumps({"name": name, "match": {"runtime": str(runtime), "identity": identity}})


def save(path: Path, action: LearnedAction, if_missing: str) -> None:
    """Raises `SignatureError`, with the file untouched."""
    path = path.resolve()
    try:
        old = path.read_bytes().decode() if path.exists() else if_missing
        mark = _BYTE_ORDER_MARK if old.startswith(_BYTE_ORDER_MARK) else ""
        text = _with_action(old.removeprefix(mark), action)
        parse(text, str(path))
        _replace(path, (mark + text).encode())
    except (OSError, UnicodeError, TOMLKitError) as error:
        raise SignatureError(f"{path}: {error}") from error


def _with_action(text: str, action: LearnedAction) -> str:
    schema, newline = action.schema, "\r\n" if "\r\n" in text else "\n"
    document = tomlkit.parse(text)
    if schema.name in document.get("actions", {}):
        del document["actions"][schema.name]
        text = document.as_string()
    parameters = [
        {"name": p.name, "type": p.type_name} | ({"description": p.description} if p.description else {})
        for p in schema.parameters
    ]
    condition = action.postcondition
    is_block = bool(
        condition and "\n" in condition and "'''" not in condition and condition.replace("\n", "").isprintable()
    )
    fields = {
        "description": schema.description,
        "parameters": parameters and _one_a_line(parameters),
        "start": action.start,
        "steps": _one_a_line(to_builtins(list(action.steps))),
        "postcondition": tomlkit.string(f"\n{condition}", literal=True, multiline=True) if is_block else condition,
    }
    table = tomlkit.dumps({"actions": {schema.name: {name: value for name, value in fields.items() if value}}})
    gap = "" if text.endswith(newline * 2) else newline if text.endswith("\n") else newline * 2
    return text + gap + table.replace("\n", newline)


def _one_a_line(items: list[Value]) -> Array:
    array = tomlkit.array()
    array.extend(map(_inline, items))
    return array.multiline(True)


def _inline(value: Value) -> Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        # TOML has no null, which for a parameter means the same as leaving it out.
        table.update({name: _inline(item) for name, item in value.items() if item is not None})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    item: Item = tomlkit.item(value)
    return item


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        try:
            file.write(content)
            file.flush()
            system.sync(file.fileno())
            file.close()
            if path.exists():
                Path(file.name).chmod(path.stat().st_mode)
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
