"""What a Python process is running, told from its command line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# These run an app that their command line names.
SERVERS = frozenset({"flask", "uvicorn", "gunicorn", "hypercorn", "daphne", "granian", "waitress-serve", "fastapi"})

_FORKING = frozenset({"gunicorn", "hypercorn", "granian"})
_INTERPRETER = re.compile(r"pythonw?(?:(\d)(?:\.(\d+))?[td]?)?(?:\.exe)?", re.IGNORECASE)
_APP = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_][\w.()]*")


@dataclass(frozen=True)
class Program:
    name: str
    identity: str
    # The letters of the interpreter's own options.
    flags: str = ""
    # It serves through child processes.
    has_workers: bool = False
    # `multiprocessing` started it, so its command line does not tell what it runs.
    is_spawned: bool = False


def is_interpreter(path: str) -> bool:
    return _INTERPRETER.fullmatch(Path(path).name.removesuffix(" (deleted)")) is not None


def is_launcher(path: str) -> bool:
    """On Windows, a virtual environment's python.exe only starts the real one, with the same arguments."""
    return Path(path).parent.name == "Scripts" and (Path(path).parents[1] / "pyvenv.cfg").exists()


def version_of(path: str) -> tuple[int, int] | None:
    found = _INTERPRETER.fullmatch(Path(path).name)
    return (int(found[1]), int(found[2])) if found and found[2] else None


def program_of(argv: Sequence[str], folder: Path) -> Program:
    words, flags, option = list(argv[1:]), "", ""
    while words and words[0].startswith("-") and words[0] != "-" and option not in ("c", "m"):
        word = words.pop(0)
        if found := re.fullmatch(r"-([A-Za-z]*?)(?:([cmWX])(.*))?", word, re.DOTALL):
            flags, option = flags + found[1], found[2] or ""
            value = found[3] or (words.pop(0) if option and words else "")
            words = [value, *words] if option in ("c", "m") else words
    if option == "c" or not words:
        return Program("python", (folder / "python").as_posix(), flags, is_spawned="spawn_main" in "".join(words[:1]))
    entry = folder / words[0]
    if entry.stem not in SERVERS:
        return Program(words[0] if option == "m" else entry.name, entry.resolve().as_posix(), flags)
    named = (after for before, after in zip(words, words[1:], strict=False) if before in ("--app", "-A"))  # noqa: RUF007
    app = next(named, None) or next((word for word in words[1:] if _APP.fullmatch(word)), entry.stem)
    has_workers = entry.stem in _FORKING or any(
        word.startswith(("--reload", "--workers")) or word == "dev" for word in words
    )
    return Program(app, (folder / app).as_posix(), flags, has_workers)
