"""`{{name}}` in a declared step stands for a parameter's value. It is put in as data, never read again."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from msgspec import structs

from nsp_server.model.steps import Step
from nsp_server.model.values import Value

PLACEHOLDER = re.compile(r"\{\{([A-Za-z_]\w*)\}\}")
# These are text whatever the parameter's type: an order's number can pick a row.
_TEXT_FIELDS = frozenset({"name", "text", "within", "url"})


def placeholder(name: str) -> str:
    return f"{{{{{name}}}}}"


def filled(steps: Iterable[Step], arguments: dict[str, Value]) -> list[Step]:
    return [
        structs.replace(step, parameters=_fill(step.parameters, arguments, "", step.action.startswith("screen.")))
        for step in steps
    ]


def names_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield from PLACEHOLDER.findall(value)
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from names_in(item)


def as_text(value: Value) -> str:
    if type(value) is float and value.is_integer():
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fill(value: Value, arguments: dict[str, Value], field: str, is_screen: bool) -> Value:
    if isinstance(value, list):
        return [_fill(item, arguments, field, is_screen) for item in value]
    if isinstance(value, dict):
        return {name: _fill(item, arguments, name, is_screen) for name, item in value.items()}
    if not isinstance(value, str):
        return value
    whole = PLACEHOLDER.fullmatch(value)
    if whole and not (is_screen and field in _TEXT_FIELDS):
        return arguments.get(whole[1], value)
    escape = _for_url if is_screen and field == "url" and not whole else str
    return PLACEHOLDER.sub(lambda found: escape(as_text(arguments.get(found[1], found[0]))), value)


def _for_url(text: str) -> str:
    return quote(text, safe="")
