"""Builds the agent: one jar and one JVMTI library."""

import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from nsp_server.probes.build import PLATFORM, Artifact, BuildError, compile_library, require, run

SOURCES = Path(__file__).with_name("agent")
LIBRARY = PLATFORM.library("nsp")
JAR = "agent.jar"
OLDEST_JAVA = 11


def _compile(output: Path) -> None:
    javac = require("javac", f"Install a JDK, version {OLDEST_JAVA} or later, such as Debian's default-jdk-headless.")
    headers = _home_of(javac) / "include"
    classes = output / "classes"
    run(
        javac,
        *("--release", str(OLDEST_JAVA), "-encoding", "UTF-8", "-d", classes),
        # Concatenation by invokedynamic would make the app generate classes at every first use.
        "-XDstringConcat=inline",
        "-J-XX:TieredStopAtLevel=1",
        *sorted(SOURCES.rglob("*.java")),
    )
    with zipfile.ZipFile(output / JAR, "w") as jar:
        for path in sorted(classes.glob("nsp/**/*.class")):
            jar.write(path, path.relative_to(classes))
    shutil.rmtree(classes)
    is_windows = PLATFORM.system == "windows"
    compile_library(
        output / LIBRARY,
        [*SOURCES.glob("native/*.c"), SOURCES / "native" / ("windows" if is_windows else "posix") / "channel.c"],
        *("-std=c11", f'-DNSP_BUILD="{build_id(output)}"', "-I", headers),
        # On 64-bit systems, any system's jni_md.h gives the same types.
        *("-I", next(headers.glob("*/jni_md.h")).parent),
        *{"windows": ["-ladvapi32"], "linux": ["-ldl", "-Wl,--no-undefined"]}.get(PLATFORM.system, []),
    )


def _home_of(javac: str) -> Path:
    """It is asked, because what is on PATH may be a version manager's script."""
    command = [javac, "-J-XshowSettings:properties", "-version"]
    settings = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stderr
    if (home := re.search(r"java\.home = (.+)", settings)) is None:
        raise BuildError(f"`{javac}` does not run. Put a working JDK on PATH.")
    return Path(home[1])


def build_id(folder: Path) -> str:
    """Part of the socket's name, so that a daemon never talks to an agent of another version."""
    return folder.name.rpartition("-")[2]


AGENT = Artifact("jvm-agent", SOURCES, _compile)
ARTIFACTS = [AGENT]
