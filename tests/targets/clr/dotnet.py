"""Builds and runs the .NET programs that tests attach to."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from functools import cache, partial
from pathlib import Path
from unittest.mock import Mock

import psutil

from nsp_server import system
from nsp_server.model.capture import WalkLimits
from nsp_server.probes.build import Artifact
from nsp_server.probes.clr import artifacts
from nsp_server.probes.clr.probe import ClrProbe
from nsp_server.probes.interface import AttachOptions
from tests.support.tools import CACHE, need_cached

HERE = Path(__file__).parent
ENVIRONMENT = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}


def root(major):
    if sys.platform == "win32":
        return need_cached("windows-dotnet", "env", "dotnet")
    return need_cached(f"dotnet{major}", "env", "lib", "dotnet")


def _compile(folder, name, debug, web, output):
    """For .NET 8, rolling forward to whichever runtime starts it. Each subfolder is a library."""
    libraries = [output / f"{path.name}.dll" for path in sorted(folder.iterdir()) if any(path.glob("*.cs"))]
    for library in libraries:
        artifacts.compile_csharp([root(8)], 8, (folder / library.stem).glob("*.cs"), library, "-target:library")
    libraries += root(8).glob("packs/Microsoft.AspNetCore.App.Ref/*/ref/net8.0/*.dll") if web else []
    references = [*(f"-reference:{library}" for library in libraries), *(["-optimize-"] if debug else [])]
    artifacts.compile_csharp([root(8)], 8, folder.glob("*.cs"), output / f"{name}.dll", *references)
    framework = "Microsoft.AspNetCore.App" if web else "Microsoft.NETCore.App"
    options = {"framework": {"name": framework, "version": "8.0.0"}, "rollForward": "Major"}
    (output / f"{name}.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    for path in folder.glob("*.json"):
        (output / path.name).write_bytes(path.read_bytes())


@cache
def build_bridge():
    """Into the cache that daemons use, as those of tests have no SDK on their PATH."""
    artifacts.PROFILER.ensure()
    artifacts.bridge_for(8, [root(8)])


def command(folder, major, name=None, *, debug=False, web=False):
    """The command that runs the program whose sources are in `folder`."""
    build_bridge()
    name = name or folder.name
    built = Artifact(name + "-debug" * debug, folder, partial(_compile, folder, name, debug, web)).ensure(
        CACHE / "clr-programs"
    )
    host = need_cached(f"aspnet{major}", "env", "lib", "dotnet") if web else root(major)
    return [str(host / "dotnet"), str(built / f"{name}.dll")]


class Program:
    """A running program that prints a line when it is ready, and answers each line of input with one."""

    def __init__(self, argv, **environment):
        self.process = subprocess.Popen(
            argv,
            env=os.environ | ENVIRONMENT | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            # On Windows, PowerShell and the SDK need a console.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.pid = self.process.pid

    def __enter__(self):
        self.greeting = self.process.stdout.readline()
        assert "ready" in self.greeting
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


@asynccontextmanager
async def connected(app, limits=None, signatures=()):
    """The probe's own connection, with no daemon."""
    probe = ClrProbe()
    (found,) = await probe.detect([system.describe(psutil.Process(app.pid))])
    connection = await probe.attach(found, AttachOptions(Mock(), limits or WalkLimits(), signatures))
    try:
        yield connection
    finally:
        await connection.close()


def gallery(major, *arguments, through=(), **environment):
    """Many kinds of values and methods. `Gallery/Program.cs` has the lines that it obeys."""
    return Program([*through, *command(HERE / "Gallery", major), *arguments], **environment)
