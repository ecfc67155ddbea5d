"""Programs that are scripts, which tell what they go on to run."""

from pathlib import Path

_MAX_CHARACTERS = 100_000


def text_of(program: Path) -> str:
    """The start of a program that begins with `#!`. Empty for any other."""
    try:
        with program.open(encoding="utf-8", errors="replace") as file:
            text = file.read(_MAX_CHARACTERS)
    except OSError:
        return ""
    return text if text.startswith("#!") else ""
