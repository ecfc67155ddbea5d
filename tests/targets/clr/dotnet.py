"""Builds and runs the .NET programs that tests attach to."""

import json
import os
import subprocess
from functools import cache, partial
from pathlib import Path

from nsp_server.probes.build import Artifact
from nsp_server.probes.clr import artifacts
from tests.support.tools import CACHE, need_cached

HERE = Path(__file__).parent
ENVIRONMENT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}


def root(major):
    return need_cached(f"dotnet{major}", "env", "lib", "dotnet")


def _compile(folder, name, output):
    """For .NET 8, rolling forward to whichever runtime starts it. Each subfolder is a library."""
    libraries = [output / f"{path.name}.dll" for path in sorted(folder.iterdir()) if any(path.glob("*.cs"))]
    for library in libraries:
        artifacts.compile_csharp([root(8)], 8, (folder / library.stem).glob("*.cs"), library, "-target:library")
    references = (f"-reference:{library}" for library in libraries)
    artifacts.compile_csharp([root(8)], 8, folder.glob("*.cs"), output / f"{name}.dll", *references)
    options = {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}, "rollForward": "Major"}
    (output / f"{name}.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    for path in folder.glob("*.json"):
        (output / path.name).write_bytes(path.read_bytes())


@cache
def build_bridge():
    """Into the cache that daemons use, as those of tests have no SDK on their PATH."""
    artifacts.PROFILER.ensure()
    artifacts.bridge_for(8, [root(8)])


def command(folder, major, name=None):
    """The command that runs the program whose sources are in `folder`."""
    build_bridge()
    name = name or folder.name
    built = Artifact(name, folder, partial(_compile, folder, name)).ensure(CACHE / "clr-programs")
    return [str(root(major) / "dotnet"), str(built / f"{name}.dll")]


class Program:
    """A running program that prints a line when it is ready, and answers each line of input with one."""

    def __init__(self, argv, **environment):
        self.process = subprocess.Popen(
            argv, env=os.environ | ENVIRONMENT | environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.pid = self.process.pid

    def __enter__(self):
        assert "ready" in self.process.stdout.readline()
        return self

    def tell(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        return self.process.stdout.readline().strip()

    def __exit__(self, *_):
        with self.process:
            self.process.terminate()
            try:
                self.process.wait(10)
            finally:
                self.process.kill()


def gallery(major, *arguments, through=(), **environment):
    """Many kinds of values and methods. `Gallery/Program.cs` has the lines that it obeys."""
    return Program([*through, *command(HERE / "Gallery", major), *arguments], **environment)
