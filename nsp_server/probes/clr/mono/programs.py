"""Tells a command that runs on Mono, and what its environment needs for the bridge to load."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

_RUNTIME = re.compile(r"mono(-sgen)?")
# How a distribution's script starts an app: `exec /usr/bin/cli /usr/lib/app/App.exe "$@"`.
_IN_SCRIPT = re.compile(rb'^\s*(?:exec\s+)?"?((?:/[\w.-]+)*/?(?:mono|mono-sgen|cli))"?\s', re.MULTILINE)
_SCRIPT_BYTES = 16_384


def is_runtime(executable: Path) -> bool:
    return _RUNTIME.fullmatch(executable.name) is not None


def runtime_behind(program: Path) -> Path | None:
    """Mono's executable, if the program is that or a script that runs it."""
    if is_runtime(program):
        return program
    try:
        with program.open("rb") as file:
            start = file.read(_SCRIPT_BYTES)
    except OSError:
        return None
    commands = _IN_SCRIPT.findall(start) if start.startswith(b"#!") else []
    found = (Path(path).resolve() for command in commands if (path := shutil.which(command.decode())))
    return next(filter(is_runtime, found), None)


def environment(bridge: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    """Mono looks for a profiler module only where the system looks for libraries."""
    return {
        "MONO_ENV_OPTIONS": " ".join(filter(None, [inherited.get("MONO_ENV_OPTIONS"), "--profile=nsp"])),
        "LD_LIBRARY_PATH": ":".join(filter(None, [inherited.get("LD_LIBRARY_PATH"), str(bridge)])),
    }
