"""`nsp launch` for Python: the agent's `sitecustomize` goes first on PYTHONPATH, for every process of the app."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from nsp_server.model.errors import Code, NspError
from nsp_server.probes.interface import Launch
from nsp_server.probes.python.programs import is_interpreter, program_of

AGENT_FOLDER = Path(__file__).with_name("inapp")
_RUNNERS = frozenset({"py", "uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "pipx", "conda", "micromamba", "pixi"})


def prepare(command: Sequence[str]) -> Launch | None:
    if (found := shutil.which(command[0])) is None:
        return None
    if is_interpreter(found):
        if ignoring := set(program_of(command, Path.cwd()).flags) & set("IES"):
            raise NspError(
                Code.ATTACH_REFUSED,
                f"With -{min(ignoring)}, Python loads no agent at its start. Leave that option out.",
            )
    elif Path(found).stem.lower() not in _RUNNERS and not _is_script(Path(found)):
        return None
    return Launch(command, {"PYTHONPATH": os.pathsep.join(filter(None, [str(AGENT_FOLDER), os.getenv("PYTHONPATH")]))})


def _is_script(path: Path) -> bool:
    """One that Python runs, or a shim that finds such a one. On Windows, pip makes each a program in `Scripts`."""
    if path.parent.name == "Scripts" and path.suffix.lower() == ".exe":
        return True
    try:
        with path.open("rb") as file:
            start = file.read(512)
    except OSError:
        return False
    return start.startswith(b"#!") and any(sign in start for sign in (b"python", b"pyenv", b"uv run"))
