"""Windows Forms on .NET, attached while running."""

import shutil
import subprocess
import sys

import pytest

from nsp_server.model.errors import NspError
from nsp_server.probes.clr import artifacts, launch
from tests.support.daemon import NSP
from tests.support.desktop import PATIENCE, do
from tests.support.manual import examples_in, run_examples
from tests.support.tools import ROOT
from tests.targets.clr import dotnet
from tests.windows.desktop import WITHOUT_ICU, fill_and_save, running

STATION = ROOT / "examples" / "ground-station"


async def test_windows_forms(tmp_path):
    async with running("Office", tmp_path) as (app, session):
        assert (await fill_and_save(session))["Office.confirm"] == "[redacted]"
        assert app.tell("") == "save Zoe Green 0 True; answer Yes"
        assert (await session.execute("Office.IsOnItsThread", **PATIENCE)).result is True
        for name in ("File", "Export", "As text"):
            await do(session, "click", {"role": "menuitem", "name": name})
        await do(session, "click", {"text": "Item 150"}, 'screen.text.includes("Row 150")')
        assert app.tell("") == "export"


async def fly(session):
    await do(session, "fill", "Mode", "Program.Vehicle.Mode === 'GUIDED'", value="GUIDED")
    await do(session, "click", "Arm", "Program.Vehicle.IsArmed")
    await do(session, "fill", "Altitude", value=50)
    await do(session, "click", "Take off", 'screen.text.includes("armed, 50 m")')
    assert await session.clr.read_field("GroundStation.Vehicle", "IsArmed") is True
    await session.clr.invoke("GroundStation.Vehicle", "SetMode", ["LAND"])
    assert (await session.verify('screen.text.includes("LAND, disarmed, 0 m")', 30_000)).passed


async def test_the_ground_station_is_run_from_its_project_and_flown_by_its_controls(serve, tmp_path):
    project = shutil.copytree(STATION, tmp_path / "station", ignore=shutil.ignore_patterns("bin", "obj"))
    (project / "nuget.config").write_text("<configuration><packageSources><clear/></packageSources></configuration>")
    settings = {"DOTNET_ROOT": str(dotnet.root(8)), "DOTNET_CLI_HOME": str(tmp_path)}
    settings |= {"DOTNET_GENERATE_ASPNET_CERTIFICATE": "false", "DOTNET_ADD_GLOBAL_TOOLS_TO_PATH": "false"}
    run = [*NSP, "launch", "--", dotnet.root(8) / "dotnet.exe", "run", "--disable-build-servers", "--project", project]
    with dotnet.Program(run, **WITHOUT_ICU, **settings) as app:
        async with serve(app.pid).client() as client:
            await fly(await client.wait_for_app("GroundStation", timeout=90))


async def test_the_ground_station_is_flown_by_its_script_and_by_the_manuals_example(tmp_path, monkeypatch):
    signature = (STATION / "ground-station.toml").read_text()
    async with running("GroundStation", tmp_path, STATION, signature=signature) as (app, session):
        command = [sys.executable, STATION / "fly.py"]
        flown = subprocess.run(command, env=app.daemon.environment, input="", capture_output=True, text=True)
        assert flown.stdout.splitlines()[-1:] == ["set_mode: !flight.is_armed, at 0 m"], flown.stderr
        monkeypatch.setenv("NSP_TARGET", app.daemon.target)
        monkeypatch.setenv("NSP_API_KEY", app.daemon.key)
        await (await run_examples(examples_in("docs/dotnet.md")))["inspect_vehicle"]()
        assert (await session.verify('screen.text.includes("GUIDED, disarmed")', 30_000)).passed


def test_a_program_for_the_framework_is_refused_by_name(tmp_path):
    source = tmp_path / "Old.cs"
    source.write_text("System.Console.WriteLine();")
    artifacts.compile_csharp([dotnet.root(8)], 8, [source], tmp_path / "Old.exe")
    with pytest.raises(NspError, match=r"Microsoft's \.NET Framework"):
        launch.prepare([str(tmp_path / "Old.exe")])
