"""Builds the code that is loaded into apps: into the wheel, or into the user's cache at first attach.

The wheel's build hook imports this and each probe's `artifacts` module, so they use no dependency but
platformdirs.
"""

import hashlib
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

PREBUILT = Path(__file__).with_name("prebuilt")


class BuildError(Exception):
    """The message names the missing or failing tool, and the remedy."""


@dataclass(frozen=True)
class Artifact:
    name: str
    sources: Path
    # Compiles `sources` into the empty folder that it is given.
    compile: Callable[[Path], None]

    @property
    def folder_name(self) -> str:
        digest = hashlib.sha256(platform.machine().encode())
        for path in sorted(path for path in self.sources.rglob("*") if path.is_file()):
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
