"""Builds and launches the programs that tests run under Mono."""

import os
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from nsp_server.probes.build import Artifact
from nsp_server.probes.clr import artifacts
from tests.support.daemon import NSP
from tests.support.tools import CACHE, need_program
from tests.targets.clr import dotnet
from tests.targets.jvm.apps import display

KEEPASS = Path("/usr/lib/keepass2/KeePass.exe")


def _compile(name, others, output):
    folder = Path(need_program("mono")).resolve().parents[1] / "lib/mono/4.5"
    names = ("mscorlib", "System", "System.Core", "System.Drawing", "System.Windows.Forms")
    libraries = [*(folder / f"{each}.dll" for each in names), *others]
    if not all(path.exists() for path in libraries):
        pytest.skip("Mono's Windows Forms or KeePass is missing; run scripts/test")
    sources = (dotnet.HERE / name).glob("*.cs")
    artifacts.compile_csharp([dotnet.root(8)], 8, sources, output / f"{name}.exe", libraries=libraries)


def command(name, *libraries):
    built = Artifact(f"{name}-mono", dotnet.HERE / name, partial(_compile, name, libraries))
    return [need_program("mono"), str(built.ensure(CACHE / "clr-programs") / f"{name}.exe")]


@contextmanager
def launching(*argv):
    """The command and the environment that launch a program on a screen of its own."""
    with display() as environment:
        settings = {"DOTNET_ROOT": str(dotnet.root(8)), "LC_ALL": "C.UTF-8"}
        yield [*NSP, "launch", "--", *argv], os.environ | environment | settings
