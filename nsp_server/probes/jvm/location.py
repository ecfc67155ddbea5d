"""Where a JVM's program is kept, which tells it from another with the same main class."""

import os
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nsp_server.probes.jvm.command import expanded

_PATH_OPTIONS = ("-cp", "-classpath", "--class-path", "-p", "--module-path")


def location_of(arguments: Sequence[str], main_class: str, class_path: str, locate: Callable[[str], Path]) -> str:
    """The jar, class folder or source file that holds the main class, else the first that the command names."""
    words = list(expanded(arguments, locate))
    entries = list(_entries(words, main_class, class_path, locate))
    member = f"{main_class.replace('.', '/')}.class"
    holder = next((entry for entry in entries if _holds(locate(entry), member)), entries[0])
    return os.path.realpath(locate(holder))


def _entries(words: list[str], main_class: str, class_path: str, locate: Callable[[str], Path]) -> Iterator[str]:
    for at, word in enumerate(words):
        option, _, given = word.partition("=")
        if word == "-jar":
            yield next((later for later in words[at:] if not later.startswith("-")), ".")
            return
        if option in _PATH_OPTIONS:
            class_path = given or "".join(words[at + 1 : at + 2])
        elif not word.startswith("-") and word.endswith(".java"):
            yield word
            return
        elif word == main_class:
            break
    for entry in class_path.split(os.pathsep):
        if entry.endswith("*"):
            yield from (entry[:-1] + jar.name for jar in sorted(locate(entry[:-1] or ".").glob("*.jar")))
        yield entry.removesuffix("*") or "."


def _holds(path: Path, member: str) -> bool:
    with suppress(OSError, zipfile.BadZipFile):
        return zipfile.Path(path, member).exists() if path.is_file() else (path / member).exists()
    return False
