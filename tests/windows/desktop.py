"""Builds and runs .NET programs that have a window."""

import json
from contextlib import asynccontextmanager
from functools import partial

from nsp_server.probes.build import Artifact
from nsp_server.probes.clr import artifacts
from tests.support.daemon import Daemon
from tests.support.desktop import do
from tests.support.tools import CACHE
from tests.targets.clr import dotnet

# Wine has none.
WITHOUT_ICU = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "0", "DOTNET_SYSTEM_GLOBALIZATION_USENLS": "1"}


def _compile(name, folder, output):
    root = dotnet.root(8)
    packs = ("Microsoft.NETCore.App.Ref", "Microsoft.WindowsDesktop.App.Ref")
    libraries = {path.name: path for pack in packs for path in root.glob(f"packs/{pack}/*/ref/net8.0/*.dll")}
    sources = folder.glob("*.cs")
    artifacts.compile_csharp(
        [root], 8, sources, output / f"{name}.dll", "-define:WINDOWS", libraries=list(libraries.values())
    )
    options = {"framework": {"name": "Microsoft.WindowsDesktop.App", "version": "8.0.0"}}
    (output / f"{name}.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))


@asynccontextmanager
async def running(name, home, folder=None, **options):
    folder = folder or dotnet.HERE / name
    built = Artifact(f"{name}-desktop", folder, partial(_compile, name, folder)).ensure(CACHE / "clr-programs")
    command = [str(dotnet.root(8) / "dotnet"), str(built / f"{name}.dll")]
    with dotnet.Program(command, **WITHOUT_ICU) as app, Daemon(home, [app.pid], **options) as daemon:
        async with daemon.client() as client:
            app.daemon = daemon
            yield app, await client.wait_for_app(app.pid, timeout=90)


async def fill_and_save(session):
    for name, value in {"Colour": "green", "Urgent": True, "Name": "Zoe", "Word": "hunter2-swordfish"}.items():
        await do(session, "fill", name, value=value)
    await do(session, "click", "Save", 'screen.text.includes("Saved")')
    assert "Really?" in (await do(session, "click", "Ask")).effects.dialog
    await do(session, "click", "Yes", "screen.dialogs.length === 0")
    state = (await session.refresh(True)).objects
    assert "hunter2" not in str(state)
    return state
