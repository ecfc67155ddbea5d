"""Joins the files in `inpage/` into the two scripts that run in each document."""

from functools import cache
from pathlib import Path

import msgspec

from nsp_server.model.screen import MAX_NODES
from nsp_server.probes.v8.bundle import marked

_FOLDER = Path(__file__).with_name("inpage")
_PAGE_WORLD = "page_world"
# The elements whose handlers are looked up. The rest are controls anyway, or never are.
_SCANNED = ":not(a[href], button, input, select, option, textarea, script, style, br, tbody, thead, path)"
_LOADER = """((modules, settings) => {
  const loaded = {__proto__: null, settings: {exports: settings}};
  const require = (name) => (loaded[name] || modules[name](require, (loaded[name] = {})), loaded[name].exports);
  require(settings.main);
})"""


def helper(name: str) -> str:
    """For the isolated world. `name` is that of the world, of its binding, and of the events between the worlds."""
    return _script([module for module in _modules() if module != _PAGE_WORLD], "helper", name, "")


def page_world(name: str) -> str:
    """To be run with the command line API."""
    return _script([_PAGE_WORLD], _PAGE_WORLD, name, "getEventListeners")


@cache
def _modules() -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in _FOLDER.glob("*.js")}


def _script(modules: list[str], main: str, name: str, extra: str) -> str:
    code = ",".join(
        f'{module}: (function (require, module) {{"use strict"; {_modules()[module]}\n}})' for module in modules
    )
    settings = msgspec.json.encode({"main": main, "name": name, "maxNodes": MAX_NODES, "scanned": _SCANNED}).decode()
    return marked(f"{_LOADER}({{{code}}}, {{...{settings}, {extra}}})") + f"\n//# sourceURL=nsp:{main}"
