"""How `nsp launch` starts a command that runs Node, itself or through a wrapper."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nsp_server import system
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Launch
from nsp_server.probes.v8.browser.launch import ELECTRON_RELAY
from nsp_server.probes.v8.node.command import is_node, split
from nsp_server.probes.v8.node.inspector import AGENT
from nsp_server.probes.v8.node.process import PACKAGE_MANAGERS
from nsp_server.probes.v8.scripts import text_of

_VERSION_MANAGERS = frozenset({"volta", "volta-shim", "mise", "asdf", "fnm", "nodenv", "proto"})
_WRAPPERS = frozenset({"env", "sh", "bash", "zsh", "nice", "nohup", "timeout", "xvfb-run"})
_TOOL = rf"(node|nodejs|tsx|ts-node|{'|'.join(PACKAGE_MANAGERS)})"
_NODE_SCRIPT = re.compile(rf"#![^\n]*[/ ]{_TOOL}\b")
# Only where a command starts: the start scripts of Java servers speak of nodes too.
_RUNS_NODE = re.compile(rf"(^|[;&]|\bexec )\s*(\w+=\S* +)*(\S*/)?{_TOOL}\"? +[^\s=]", re.MULTILINE)
_BATCH_RUNS_NODE = re.compile(rf"\bnode\.exe\b|^\s*@?(call +)?{_TOOL} ", re.MULTILINE | re.IGNORECASE)
_PERMISSION = re.compile(r"--(experimental-)?permission\b")
_WHICH_TIMEOUT_S = 10


def prepare(command: Sequence[str], found: Path) -> Launch | None:
    """`found` is the command's program as PATH has it, which may be a shim."""
    program = found.resolve()
    if is_node(found.name) or is_node(program.name):
        if any(_PERMISSION.fullmatch(name) for name, _ in split(command[1:])[0]):
            raise NspError(
                Code.INVALID_REQUEST, "Node's permission model forbids the inspector that NSP needs. Start it without."
            )
    elif not _leads_to_node(found, program, command[1:]):
        return None
    quoted = re.sub(r'["\\]', r"\\\g<0>", str(AGENT))
    environment = {
        # Not an argument: the variable also reaches the app that `npm start` or a watcher goes on to run.
        "NODE_OPTIONS": f'--require "{quoted}" {os.environ.get("NODE_OPTIONS", "")}'.rstrip(),
        "NSP_AGENT_FOLDER": str(system.private_dir()),
        "NSP_ELECTRON_RELAY": json.dumps(ELECTRON_RELAY),
    }
    return Launch(command, environment)


def _leads_to_node(found: Path, program: Path, arguments: Sequence[str]) -> bool:
    if found.stem in PACKAGE_MANAGERS or found.stem in _VERSION_MANAGERS or program.name == "volta-shim":
        return True
    if found.suffix.lower() in (".bat", ".cmd"):
        text = found.read_text(errors="replace")
        return bool(_BATCH_RUNS_NODE.search(text)) and not _PERMISSION.search(text)
    if found.name in _WRAPPERS:
        scripts = (Path(word).read_text(errors="replace") for word in arguments if _is_shell_file(word))
        text = "\n".join([*(" ".join(arguments[start:]) for start in range(len(arguments))), *scripts])
    else:
        text = text_of(_behind_shim(found, program))
    # Before 22.17, Node would die of a preload that its permissions do not let it read.
    return bool(_NODE_SCRIPT.match(text) or _RUNS_NODE.search(text)) and not _PERMISSION.search(text)


def _is_shell_file(word: str) -> bool:
    return word.endswith(".sh") and os.path.isfile(word) and os.access(word, os.R_OK)  # noqa: PTH113


def _behind_shim(found: Path, program: Path) -> Path:
    """A version manager says which program its shim stands for."""
    named = re.search(r"\b(asdf|nodenv)\"? exec\b", text_of(program))
    if manager := str(program) if program.name in _VERSION_MANAGERS else named and named[1]:
        with suppress(OSError, subprocess.SubprocessError):
            asked = [manager, "which", found.name]
            answer = subprocess.check_output(
                asked, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_WHICH_TIMEOUT_S
            )
            return Path(os.fsdecode(answer.strip()))
    return program
