"""Windows Forms and WPF on .NET, attached while running."""

import json
import os
from contextlib import asynccontextmanager
from functools import partial

import pytest

from nsp_server.model.errors import NspError
from nsp_server.probes.build import Artifact
from nsp_server.probes.clr import artifacts, launch
from tests.support.daemon import Daemon
from tests.support.desktop import PATIENCE, do
from tests.support.tools import CACHE, ROOT
from tests.targets.clr import dotnet

pytestmark = pytest.mark.skipif(
    "WINEPREFIX" in os.environ and "DISPLAY" not in os.environ, reason="needs DISPLAY to name an Xvfb"
)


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
async def running(name, home, folder=None):
    folder = folder or dotnet.HERE / name
    built = Artifact(f"{name}-desktop", folder, partial(_compile, name, folder)).ensure(CACHE / "clr-programs")
    command = [str(dotnet.root(8) / "dotnet"), str(built / f"{name}.dll")]
    # Wine has no ICU.
    settings = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "0", "DOTNET_SYSTEM_GLOBALIZATION_USENLS": "1"}
    with dotnet.Program(command, **settings) as app, Daemon(home, [app.pid]) as daemon:
        async with daemon.client() as client:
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


async def test_windows_forms(tmp_path):
    async with running("Office", tmp_path) as (app, session):
        assert (await fill_and_save(session))["Office.confirm"] == "[redacted]"
        assert app.tell("") == "save Zoe Green 0 True; answer Yes"
        assert (await session.execute("Office.IsOnItsThread", **PATIENCE)).result is True
        for name in ("File", "Export", "As text"):
            await do(session, "click", {"role": "menuitem", "name": name})
        await do(session, "click", {"text": "Item 150"}, 'screen.text.includes("Row 150")')
        assert app.tell("") == "export"


async def test_wpf(tmp_path):
    async with running("Studio", tmp_path) as (_, session):
        state = await fill_and_save(session)
        assert [state[f"Program.{name}"] for name in ("Saved", "Confirm", "Answer")] == [
            "Zoe Green True",
            "[redacted]",
            "Yes",
        ]
        assert (await session.execute("Program.IsOnItsThread", **PATIENCE)).result is True


async def test_the_ground_station_is_flown_by_its_controls_and_by_direct_calls(tmp_path):
    async with running("GroundStation", tmp_path, ROOT / "examples/ground-station") as (_, session):
        await do(session, "fill", "Mode", "Program.Vehicle.Mode === 'GUIDED'", value="GUIDED")
        await do(session, "click", "Arm", "Program.Vehicle.IsArmed")
        await do(session, "fill", "Altitude", value=50)
        await do(session, "click", "Take off", 'screen.text.includes("armed, 50 m")')
        assert await session.clr.read_field("GroundStation.Vehicle", "IsArmed") is True
        await session.clr.invoke("GroundStation.Vehicle", "SetMode", ["LAND"])
        assert (await session.verify('screen.text.includes("LAND, disarmed, 0 m")', 30_000)).passed


def test_a_program_for_the_framework_is_refused_by_name(tmp_path):
    source = tmp_path / "Old.cs"
    source.write_text("System.Console.WriteLine();")
    artifacts.compile_csharp([dotnet.root(8)], 8, [source], tmp_path / "Old.exe")
    with pytest.raises(NspError, match=r"Microsoft's \.NET Framework"):
        launch.prepare([str(tmp_path / "Old.exe")])
