"""Runtimes that no probe enters. An app's data lies in their own heap, which no debug information describes."""

import re
from pathlib import Path

_OWN_PAGES = "If it serves a web app, `nsp launch URL` reads and operates that."
_ON_NODE = f"If it also runs on Node, start it with `nsp launch -- node SCRIPT`. {_OWN_PAGES}"
# By the executable's name: the runtime, and what NSP can do for its apps.
_RUNTIMES = {
    r"bunx?": ("Bun", _ON_NODE),
    r"deno": ("Deno", _ON_NODE),
    r"pypy[\d.]*": ("PyPy", "Run it on CPython, with `nsp launch -- python SCRIPT`."),
    r"ruby[\d.]*": ("Ruby", _OWN_PAGES),
    r"php(-fpm|-cgi)?[\d.]*": ("PHP", _OWN_PAGES),
    r"perl[\d.]*": ("Perl", _OWN_PAGES),
    r"beam\.smp": ("Erlang", _OWN_PAGES),
}


def runtime_of(executable: str) -> tuple[str, str] | None:
    """The runtime's name, and a message that says what NSP can do for it."""
    name = Path(executable).name.removesuffix(".exe")
    for pattern, (runtime, remedy) in _RUNTIMES.items():
        if re.fullmatch(pattern, name):
            return runtime, f"This program runs on {runtime}, whose objects NSP cannot read. {remedy}"
    return None
