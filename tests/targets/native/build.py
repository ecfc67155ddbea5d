"""Compiles the native test programs, once for each source and command."""

import hashlib
import os
import subprocess
from pathlib import Path

from tests.support.tools import CACHE, need_program

HERE = Path(__file__).parent
WARNINGS = ["-Wall", "-Wextra", "-Werror"]


def build(*sources, flags="-g -O2", compiler=None):
    """The executable, named after the first source."""
    compiler = compiler or ("g++" if sources[0].endswith(".cpp") else "gcc")
    command = [need_program(compiler), *WARNINGS, *(str(HERE / source) for source in sources), *flags.split()]
    digest = hashlib.sha256(repr([command, [(HERE / source).read_text() for source in sources]]).encode())
    program = CACHE / "native" / digest.hexdigest()[:16] / Path(sources[0]).stem
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        # Test workers may build the same program at the same time.
        partial = program.with_name(f"{os.getpid()}.partial")
        subprocess.run([*command, "-o", partial], check=True)
        try:
            os.link(partial, program)
        except FileExistsError:
            pass
        finally:
            partial.unlink()
    return program
