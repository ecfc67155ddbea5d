"""Third-party Go and Rust programs, built from their registries. Neither opens a network port."""

import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.tools import need_cached


@contextmanager
def _running(command, folder, is_ready):
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not is_ready(process):
            assert process.poll() is None
            time.sleep(0.02)
        yield process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def goreman():
    command = [need_cached("goreman", "goreman"), "-rpc-server=false", "-b", "7100", "start"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Procfile").write_text("web: sleep 600\nworker: sleep 601\n")
        with _running(command, folder, lambda process: len(process.children()) == 2) as process:
            yield process


@contextmanager
def agate():
    program = need_cached("agate", "bin", "agate")
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "--content", folder, "--socket", "socket", "--hostname", "example.test"]
        with _running(command, folder, lambda _: Path(folder, "socket").exists()) as process:
            yield process
