"""Tells whether `nsp launch` was given a URL, a browser, an Electron app or a Node program."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Launch
from nsp_server.probes.v8.browser import installed
from nsp_server.probes.v8.browser.launch import browser, electron
from nsp_server.probes.v8.browser.processes import is_electron
from nsp_server.probes.v8.node import launch as node

_URL = re.compile(r"(https?|file)://", re.IGNORECASE)


def prepare(command: Sequence[str]) -> Launch | None:
    if _URL.match(command[0]):
        if (found := installed.find_browser()) is None:
            chosen = os.environ.get("NSP_BROWSER")
            cause = f"NSP_BROWSER is `{chosen}`, which is no program." if chosen else "No browser was found."
            raise NspError(Code.INVALID_REQUEST, f"{cause} {installed.GET_A_BROWSER}")
        return browser([found], command)
    if (found := shutil.which(command[0])) is None:
        return None
    if words := installed.browser_words(command):
        return browser([found, *command[1:words]], command[words:])
    if is_electron(Path(found).resolve()):
        return electron(found, command[1:])
    return node.prepare(command, Path(found))
