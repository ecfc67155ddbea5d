"""Compiles the native test programs, once for each source and command."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from tests.support.tools import CACHE, need_cached, need_program

HERE = Path(__file__).parent
WARNINGS = ["-Wall", "-Wextra", "-Werror"]


def build(*sources, flags="-g -O2", compiler=None):
    """The executable, named after the first source."""
    compiler = compiler or ("g++" if sources[0].endswith(".cpp") else "gcc")
    command = [need_program(compiler), *WARNINGS, *(str(HERE / source) for source in sources), *flags.split()]
    return _built(Path(sources[0]).stem, command, [HERE / source for source in sources])


def toolchain(name, version=None):
    """A pinned older compiler, or else the current one."""
    package = {"go": "go", "rustc": "rust"}[name]
    if version:
        return need_cached(f"{package}-{version}", "env", "bin", name)
    return shutil.which(name) or need_cached(package, "env", "bin", name)


def build_go(source, *flags, version=None):
    """`source` is a file, or a module's folder."""
    path, go = HERE / source, toolchain("go", version)
    folder, sources = (path, sorted(path.rglob("*.go"))) if path.is_dir() else (HERE, [path])
    settings = ["GOTOOLCHAIN=local", "GOPROXY=off", "CGO_ENABLED=0"]
    command = ["env", "-u", "GOROOT", *settings, go, "build", "-buildvcs=false", *flags]
    return _built(path.stem, command, sources, ["." if path.is_dir() else source], folder)


def build_rust(source, *flags, version=None):
    command = [toolchain("rustc", version), "-g", "--edition=2021", "-Dwarnings", *flags, HERE / source]
    return _built(Path(source).stem, command, [HERE / source])


def _built(name, command, sources, last=(), folder=None):
    digest = hashlib.sha256(repr([command, [source.read_text() for source in sources]]).encode())
    program = CACHE / "native" / digest.hexdigest()[:16] / name
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        # Test workers may build the same program at the same time.
        partial = program.with_name(f"partial{os.getpid()}")
        subprocess.run([*command, "-o", partial, *last], cwd=folder, check=True)
        try:
            os.link(partial, program)
        except FileExistsError:
            pass
        finally:
            partial.unlink()
    return program
