"""Joins the files in `inapp/` into the one expression that installs an agent."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec

_FOLDER = Path(__file__).with_name("inapp")
# The loader gives each module these, in case the app has replaced its own.
_BUILTINS = "Array, Date, Function, JSON, Map, Math, Object, Reflect, Set, WeakMap, WeakRef, WeakSet"


def literal(value: Any) -> str:
    """JSON, which is also a JavaScript expression for the same data."""
    return msgspec.json.encode(value).decode()


@cache
def _code() -> tuple[str, str]:
    sources = {
        path.relative_to(_FOLDER).with_suffix("").as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(_FOLDER.rglob("*.js"))
    }
    loader = f'((module) => {{"use strict"; {sources.pop("wire/loader")}\nreturn module.exports}})({{}})'
    modules = (
        f'{literal(name)}: (require, module, {{{_BUILTINS}}}) => (() => {{"use strict"; {source}\n}})()'
        for name, source in sources.items()
    )
    return loader, ",".join(modules)


def marked(expression: str) -> str:
    """Gives all the expression's functions a variable, by which the search knows NSP's code from the app's."""
    return f"((__nspOwn) => (() => __nspOwn, {expression}))(true)"


def installer(settings: dict[str, Any]) -> str:
    """To be evaluated with the command line API, which has `getEventListeners` in a page."""
    loader, modules = _code()
    listeners = 'typeof getEventListeners === "function" && getEventListeners'
    return marked(f"{loader}({{{modules}}}, {literal(settings)}, {listeners})")
