"""Two unrelated jars whose main class is `org.example.Main`."""

import zipfile

from tests.targets.jvm import jdks
from tests.targets.jvm.program import Program


def jar(name, path):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nMain-Class: org.example.Main\n")
        archive.write(jdks.compiled(name) / "org/example/Main.class", "org/example/Main.class")
    return Program(jdks.java(17), *jdks.LIGHT, "-jar", path)
