"""Builds the code that is loaded into apps: into the wheel, or into the user's cache at first attach.

The wheel's build hook imports this and each probe's `artifacts` module, so they use no dependency but
platformdirs.
"""

import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

PREBUILT = Path(__file__).with_name("prebuilt")


class BuildError(Exception):
    """The message names the missing or failing tool, and the remedy."""


@dataclass(frozen=True)
class Platform:
    system: str
    machine: str

    @classmethod
    def wanted(cls) -> "Platform":
        """This machine, unless NSP_BUILD_FOR names another, as in `windows-x86_64`."""
        if named := os.environ.get("NSP_BUILD_FOR"):
            return cls(*named.split("-"))
        machine = platform.machine().lower()
        return cls(
            {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform),
            {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine),
        )

    @property
    def zig_target(self) -> str:
        """With the oldest system that `wheel_tag` promises."""
        return f"{self.machine}-{self._choose('linux-gnu.2.17', 'windows-gnu', 'macos.11.0')}"

    @property
    def wheel_tag(self) -> str:
        short = {"x86_64": "amd64", "aarch64": "arm64"}[self.machine]
        return self._choose(f"manylinux_2_17_{self.machine}", f"win_{short}", f"macosx_11_0_{short}")

    def library(self, name: str) -> str:
        return self._choose(f"lib{name}.so", f"{name}.dll", f"lib{name}.dylib")

    def _choose(self, linux: str, windows: str, macos: str) -> str:
        return {"windows": windows, "macos": macos}.get(self.system, linux)


PLATFORM = Platform.wanted()


@dataclass(frozen=True)
class Artifact:
    name: str
    sources: Path
    # Compiles `sources` into the empty folder that it is given.
    compile: Callable[[Path], None]

    @property
    def folder_name(self) -> str:
        digest = hashlib.sha256(f"{PLATFORM.system}-{PLATFORM.machine}".encode())
        # By their text, since Windows sorts paths without regard to case.
        for path in sorted(filter(Path.is_file, self.sources.rglob("*")), key=Path.as_posix):
            digest.update(path.name.encode() + path.read_bytes())
        return f"{self.name}-{digest.hexdigest()[:16]}"

    def ensure(self, cache: Path | None = None) -> Path:
        """The folder that holds the built files. Blocks while compiling."""
        name = self.folder_name
        built = (cache or user_cache_path("nsp")) / name
        for folder in (PREBUILT / name, built):
            if folder.is_dir():
                return folder
        built.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=built.parent) as scratch:
            output = Path(scratch, name)
            output.mkdir()
            self.compile(output)
            try:
                output.rename(built)
            except OSError:
                # Another daemon may have built the same sources first.
                if not built.is_dir():
                    raise
        return built


def require(tool: str, remedy: str) -> str:
    found = shutil.which(tool)
    if found is None:
        raise BuildError(f"`{tool}` is needed to build this probe, and is not on PATH. {remedy}")
    return found


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise BuildError(f"`{Path(command[0]).name}` failed:\n{(done.stdout + done.stderr)[-2000:]}")


def compile_library(output: Path, sources: Iterable[Path], *options: str | Path) -> None:
    """A shared library that exports only what its sources mark. `options` come after the sources."""
    compiler: list[str]
    if "NSP_BUILD_FOR" in os.environ or not shutil.which("cc"):
        if not importlib.util.find_spec("ziglang"):
            raise BuildError("A C compiler is needed to build this probe. Install gcc, or run `pip install ziglang`.")
        compiler = [sys.executable, "-m", "ziglang", "cc", "-s", "-target", PLATFORM.zig_target]
    else:
        compiler = ["cc"]
    # A runtime unloads a library whose start fails, and its callbacks would then point at nothing.
    own = {"linux": ["-fPIC", "-pthread", "-Wl,-z,nodelete"], "macos": ["-fPIC"]}.get(PLATFORM.system, [])
    run(*compiler, "-O2", "-shared", "-fvisibility=hidden", *own, "-o", output, *sorted(sources), *options)
    for import_library in output.parent.glob("*.lib"):
        import_library.unlink()
