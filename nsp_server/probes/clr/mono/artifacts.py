"""How the bridge and its profiler module are built for Mono, against that Mono's own class library."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from nsp_server.probes.build import Artifact, BuildError, require, run
from nsp_server.probes.clr import artifacts

MODULE_FILE = "libmono-profiler-nsp.so"

_HERE = Path(__file__).parent
_LIBRARIES = ("mscorlib", "System", "System.Core", "System.Xml", "System.Numerics")
# They serve startup hooks, Windows and heap searches.
_DOTNET_ONLY = {
    "StartupHook.cs",
    "PipeChannel.cs",
    "Anchors.cs",
    "HeapRoots.cs",
    "HeapSearch.cs",
    "MainMethod.cs",
    "Unreached.cs",
}


def _compile(class_library: Path, extra: Sequence[Path], output: Path) -> None:
    libraries = [class_library / f"{name}.dll" for name in _LIBRARIES]
    if missing := [str(path) for path in libraries if not path.is_file()]:
        raise BuildError(f"The bridge for Mono needs {', '.join(missing)}. Install Mono's class library.")
    roots = artifacts.installations(extra)
    majors = range(artifacts.OLDEST_RUNTIME, artifacts.NEWEST_SDK + 1)
    major = next((each for each in majors for root in roots if any(root.glob(f"sdk/{each}.*"))), majors[0])
    sources = {path.name: path for folder in (_HERE.parent, _HERE) for path in (folder / "bridge").rglob("*.cs")}
    artifacts.compile_csharp(
        roots,
        major,
        [path for name, path in sources.items() if name not in _DOTNET_ONLY],
        output / "Nsp.Bridge.dll",
        *("-target:library", "-unsafe", "-nullable:annotations", "-define:MONO"),
        libraries=libraries,
    )
    run(
        require("cc", "Install gcc."),
        *("-std=gnu2x", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC", "-pthread", "-fvisibility=hidden"),
        f"-Wl,-soname,{MODULE_FILE},-z,nodelete",
        *(_HERE / "profiler/profiler.c", _HERE.parent / "profiler/socket.c", _HERE.parent / "profiler/linux.c"),
        *("-o", output / MODULE_FILE),
    )


def bridge_for(mono: Path, extra: Sequence[Path] = ()) -> Path:
    """The folder with the module and the bridge. `mono` is the runtime's executable."""
    compile = partial(_compile, mono.parents[1] / "lib/mono/4.5", extra)
    # It is built anew when any of its four folders of sources changes.
    others = (_HERE / "profiler", _HERE.parent / "profiler", _HERE.parent / "bridge")
    digests = "".join(Artifact("", folder, compile).folder_name[:7] for folder in others)
    return Artifact(f"clr-mono{digests}", _HERE / "bridge", compile).ensure()
