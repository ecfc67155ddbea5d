"""What a command line and the files beside it say about a .NET program."""

import json
import re
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nsp_server.probes.clr.mono import programs as mono

# Options of the `dotnet` host that come before the program and take a value.
_HOST_OPTION = re.compile(r"--(additionalprobingpath|depsfile|runtimeconfig|fx-version|roll-forward.*|additional-deps)")
_PE_HEADER_BYTES = 4096
_MAX_CONFIG_BYTES = 1_000_000


def is_host(executable: Path) -> bool:
    """Whether this is `dotnet`, or the launcher that a build puts beside an app."""
    return name_of(executable) == "dotnet" or _config_path(executable).is_file()


def is_managed(executable: Path) -> bool:
    """Whether it is an assembly. Windows runs one on .NET Framework, as .NET's own launchers are native."""
    try:
        with executable.open("rb") as file:
            start = file.read(_PE_HEADER_BYTES)
        (header,) = struct.unpack_from("<I", start, 0x3C)
        signature, magic = struct.unpack_from("<4s20xH", start, header)
        # The fifteenth data directory is the runtime's. They begin later in a 64-bit file.
        (runtime,) = struct.unpack_from("<I", start, header + 24 + (112 if magic == 0x20B else 96) + 14 * 8)
    except (OSError, struct.error):
        return False
    return start.startswith(b"MZ") and signature == b"PE\0\0" and runtime != 0


def entry_of(executable: Path, argv: Sequence[str], folder: Path) -> Path:
    """The program that a command runs: its assembly under `dotnet` or Mono, and else the executable itself."""
    if mono.is_runtime(executable):
        named = (folder / argument for argument in argv[1:] if argument.lower().endswith((".dll", ".exe")))
        return next(named, executable).resolve()
    if name_of(executable) != "dotnet":
        return executable
    arguments = iter(argv[1:])
    for argument in arguments:
        if _HOST_OPTION.fullmatch(argument):
            next(arguments, None)
        elif argument != "exec":
            return (folder / argument).resolve() if argument.lower().endswith((".dll", ".exe")) else executable
    return executable


def name_of(entry: Path) -> str:
    # An app's name often has dots in it, so `stem` would cut a launcher's short.
    return entry.stem if entry.suffix.lower() in (".dll", ".exe") else entry.name


def _config_path(entry: Path) -> Path:
    return entry.parent / f"{name_of(entry)}.runtimeconfig.json"


def _options(entry: Path) -> dict[str, Any]:
    try:
        with _config_path(entry).open("rb") as file:
            return dict(json.loads(file.read(_MAX_CONFIG_BYTES))["runtimeOptions"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}


def target_major(entry: Path) -> int | None:
    """The oldest .NET that the program runs on, if it says."""
    options = _options(entry)
    named = str([options.get(name) for name in ("framework", "frameworks", "includedFrameworks")])
    found = re.search(r"'version': '(\d{1,3})\.", named)
    return int(found[1]) if found else None


def forbids_hooks(entry: Path) -> bool:
    properties = _options(entry).get("configProperties")
    return isinstance(properties, dict) and properties.get("System.StartupHookProvider.IsSupported") in (False, "false")
