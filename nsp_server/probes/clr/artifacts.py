"""How the profiler and the bridge are built. The compiler is called directly, so no NuGet feed is needed."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from nsp_server.probes.build import PLATFORM, Artifact, BuildError, compile_library, run

OLDEST_RUNTIME = 8
PROFILER_FILE = PLATFORM.library("nsp_clr")
HOOK_FILE = "Nsp.Hook.dll"
NEWEST_SDK = 20

_HERE = Path(__file__).parent


def _compile_profiler(output: Path) -> None:
    own = {"windows": ["windows.c"], "linux": ["linux.c", "socket.c"]}[PLATFORM.system]
    sources = [PROFILER.sources / name for name in ("profiler.c", "heap_search.c", *own)]
    soname = [f"-Wl,-soname,{PROFILER_FILE}"] if PLATFORM.system == "linux" else []
    compile_library(output / PROFILER_FILE, sources, "-std=gnu2x", "-Wall", "-Wextra", *soname)


def installations(extra: Iterable[Path] = ()) -> list[Path]:
    """The folders that may hold an SDK."""
    on_path = shutil.which("dotnet")
    named = [os.environ.get("DOTNET_ROOT"), on_path and Path(on_path).resolve().parent, *extra]
    return [Path(folder) for folder in named if folder]


def _newest(roots: Sequence[Path], pattern: str) -> Path | None:
    found = [(path.relative_to(root), path) for root in roots for path in root.glob(pattern)]
    return max(found, key=lambda pair: [int(n) for n in re.findall(r"\d+", str(pair[0]))])[1] if found else None


def compile_csharp(
    roots: Sequence[Path],
    major: int,
    sources: Iterable[Path],
    output: Path,
    *options: str,
    standard: bool = False,
    libraries: Sequence[Path] = (),
) -> None:
    """Compiles with the SDK of .NET `major`: for that version and later, or with `standard` for every version.

    `libraries` take the place of .NET's own.
    """
    compiler = _newest(roots, f"sdk/{major}.*/Roslyn/bincore/csc.dll")
    references = _newest(roots, f"packs/Microsoft.NETCore.App.Ref/{major}.*/ref/net{major}.0")
    if compiler is None or references is None:
        raise BuildError(
            f"The .NET {major} SDK is needed to build this probe. Install it, and put `dotnet` on PATH or set "
            "DOTNET_ROOT."
        )
    if not libraries:
        libraries = [compiler.parents[2] / "ref/netstandard.dll"] if standard else sorted(references.glob("*.dll"))
    run(
        compiler.parents[4] / "dotnet",
        compiler,
        *("-nologo", "-noconfig", "-optimize", "-deterministic", "-langversion:12", f"-out:{output}", *options),
        *(f"-reference:{path}" for path in libraries),
        *sorted(sources),
        env=os.environ | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_TieredPGO": "0"},
    )


def _compile_bridge(major: int, extra: Sequence[Path], output: Path) -> None:
    hook = _HERE / "bridge/StartupHook.cs"
    sources = set(hook.parent.rglob("*.cs")) - {hook}
    roots, options = installations(extra), ("-target:library", "-warnaserror", "-warn:8")
    compile_csharp(roots, major, [hook], output / HOOK_FILE, *options, standard=True)
    compile_csharp(roots, major, sources, output / "Nsp.Bridge.dll", *options, "-unsafe", "-nullable:enable")


def bridge_artifact(major: int, extra: Sequence[Path] = ()) -> Artifact:
    return Artifact(f"clr-bridge-net{major}", _HERE / "bridge", partial(_compile_bridge, major, extra))


def bridge_for(major: int, extra: Sequence[Path] = ()) -> Path:
    """The hook that loads the bridge. It is for the oldest runtime that can be built for, and every later one."""
    faults = []
    for older in range(OLDEST_RUNTIME, major + 1):
        try:
            return bridge_artifact(older, extra).ensure() / HOOK_FILE
        except BuildError as fault:
            faults.append(fault)
    raise faults[0]


PROFILER = Artifact("clr-profiler", _HERE / "profiler", _compile_profiler)
ARTIFACTS = [PROFILER, bridge_artifact(OLDEST_RUNTIME)] if PLATFORM.system in ("linux", "windows") else []
