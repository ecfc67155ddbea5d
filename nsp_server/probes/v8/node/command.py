"""What a Node process's command line and environment say about it."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from nsp_server.model.apps import Process

DEFAULT_INSPECTOR_PORT = 9229

_EXECUTABLE = re.compile(r"node(js)?-?[\d.]*(\.exe)?", re.IGNORECASE)
# Options whose value may be the next argument, which is then not the script.
_TAKES_VALUE = re.compile(
    r"-r|-C|--(require|import|(experimental-)?loader|conditions|title|env-file(-if-exists)?|input-type"
    r"|(inspect|debug)-port|inspect-publish-uid|disable-(warning|proto)|unhandled-rejections|dns-result-order"
    r"|max-http-header-size|watch-path|openssl-config|tls-(cipher-list|keylog)|allow-fs-(read|write)|redirect-warnings"
    r"|localstorage-file|experimental-(config-file|default-type)|(report|heapsnapshot|watch-kill)-signal"
    r"|[\w-]+-(dir|directory|filename|name|interval))"
)
_RUNS_NO_SCRIPT = frozenset({"-e", "--eval", "-p", "--print", "-pe", "-", "--run"})
_SETS_PORT = ("--inspect", "--inspect-brk", "--inspect-wait", "--inspect-port", "--debug-port")


def is_node(executable: str) -> bool:
    return _EXECUTABLE.fullmatch(Path(executable).name) is not None


def split(arguments: Sequence[str]) -> tuple[list[tuple[str, str]], str | None]:
    """Node's own options, as names and values, and the script."""
    options: list[tuple[str, str]] = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "--" or not argument.startswith("-"):
            script = next(rest, None) if argument == "--" else argument
            return options, script if _RUNS_NO_SCRIPT.isdisjoint(name for name, _ in options) else None
        name, equals, value = argument.partition("=")
        name = name.replace("_", "-")
        takes_next = not equals and (_TAKES_VALUE.fullmatch(name) or name in _RUNS_NO_SCRIPT)
        options.append((name, next(rest, "") if takes_next else value))
    return options, None


def resolve(script: str, *folders: str) -> Path:
    """The script's real path, from the first of the folders that has it."""
    paths = [Path(folder, script + suffix) for folder in folders for suffix in ("", ".js")]
    return next((path for path in paths if path.exists()), paths[0]).resolve()


@dataclass(frozen=True)
class Command:
    # Those of NODE_OPTIONS, then those of the command line.
    options: Sequence[tuple[str, str]]
    script: Path | None
    # Set if the app has put a title in place of its command line, which hides the script and its options.
    title: str | None
    folder: str

    @classmethod
    def of(cls, process: Process) -> Self:
        """Raises `psutil.Error` if the process is gone."""
        running = psutil.Process(process.pid)
        environment, folder = running.environ(), running.cwd()
        inherited: list[str] = []
        with suppress(ValueError):
            inherited = shlex.split(environment.get("NODE_OPTIONS", ""))
        retitled = not (process.argv and is_node(process.argv[0]) and process.argv[-1])
        options, script = split(() if retitled else process.argv[1:])
        return cls(
            [*split(inherited)[0], *options],
            # The shell's PWD still tells where an app started after it has changed its folder.
            resolve(script, folder, environment.get("PWD", folder)) if script else None,
            " ".join(process.argv).strip() if retitled else None,
            folder,
        )

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    @property
    def inspector_address(self) -> tuple[str, int]:
        """Where the inspector opens. Port 0 stands for any."""
        host, port = "127.0.0.1", DEFAULT_INSPECTOR_PORT
        for value in (value for name, value in self.options if name in _SETS_PORT and value):
            before, _, last = value.rpartition(":")
            host, port = (before or host, int(last)) if last.isdecimal() else (value, port)
        return host.strip("[]"), port
