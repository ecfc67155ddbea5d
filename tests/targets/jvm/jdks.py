"""The JDKs that tests run on, and the test programs compiled for them."""

import re
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

from nsp_server.probes.build import Artifact, run
from tests.support.tools import CACHE

PROGRAMS = Path(__file__).with_name("programs")
# Test programs are short-lived, and share the machine.
LIGHT = ["-XX:TieredStopAtLevel=1"]


@cache
def installed():
    """Each JDK's folder, by its version."""
    on_path = [Path(found).resolve().parents[1] for found in [shutil.which("javac")] if found]
    homes = [*CACHE.glob("jdk-*/env/lib/jvm"), *sorted(Path("/usr/lib/jvm").glob("*")), *on_path]
    homes = on_path if sys.platform == "win32" else homes
    # Not every JDK has a `release` file, but each names its class file version, which is 44 more.
    headers = {home: header for home in homes if (header := home / "include" / "classfile_constants.h").exists()}
    return {
        int(re.search(r"MAJOR_VERSION (\d+)", header.read_text())[1]) - 44: home for home, header in headers.items()
    }


def home(version):
    """`version` is a number, or "newest"."""
    found = installed().get(max(installed(), default=0) if version == "newest" else version)
    return found or pytest.skip(f"JDK {version} is missing; run scripts/test")


def java(version):
    return str(home(version) / "bin" / "java")


@cache
def compiled(name, release=11, libraries=None):
    """The class folder of the programs in `programs/<name>`, with debug tables as Maven and Gradle make them.

    `libraries` is a folder of jars.
    """
    sources = PROGRAMS / name

    def compile_into(output):
        javac = home("newest") / "bin" / "javac"
        options = ["-g", "--release", str(release), "-encoding", "UTF-8", *(f"-J{flag}" for flag in LIGHT)]
        options += ["-parameters", "-proc:none", "-cp", f"{libraries}/*"] if libraries else []
        run(javac, *options, "-d", output, *sources.rglob("*.java"))

    return Artifact(name, sources, compile_into).ensure(CACHE / "jvm-programs")
