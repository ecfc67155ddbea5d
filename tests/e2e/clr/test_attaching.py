"""Ways in, refusals, and what is left behind."""

import asyncio
import signal
import stat
import subprocess
from pathlib import Path

import psutil
import pytest

from nsp_client import NSPAttachError, NSPNotFoundError, NSPProcessDetachedError
from nsp_server.probes.clr import artifacts
from nsp_server.probes.clr.process import bridge_socket, diagnostics_socket
from tests.support.daemon import NSP
from tests.support.tools import need_program
from tests.targets.clr import dotnet

ANY_ID = "{11111111-2222-3333-4444-555555555555}"
NOTIFICATION_SLOTS = 32


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    """Another vendor's profiler, as the main one and as one that only listens."""
    folder = tmp_path_factory.mktemp("profilers")
    for name, listens in [("main", 0), ("listener", 1)]:
        options = ["-shared", "-fPIC", f"-DONLY_LISTENS={listens}", "-o", folder / f"{name}.so"]
        subprocess.run([need_program("cc"), dotnet.HERE / "stranger.c", *options], check=True)
    return folder


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


def bridge_threads(pid):
    names = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        try:
            names.append((task / "comm").read_text().strip())
        except OSError:
            continue
    return [name for name in names if name.startswith("nsp-")]


async def test_another_profiler_is_no_obstacle_until_every_slot_is_taken(serve, major, stranger):
    main = {"CORECLR_ENABLE_PROFILING": "1", "CORECLR_PROFILER": ANY_ID, "CORECLR_PROFILER_PATH": f"{stranger}/main.so"}
    listeners = {
        "CORECLR_ENABLE_NOTIFICATION_PROFILERS": "1",
        "CORECLR_NOTIFICATION_PROFILERS": f"{stranger}/listener.so={ANY_ID};" * NOTIFICATION_SLOTS,
    }
    with dotnet.gallery(major, **main) as profiled, dotnet.gallery(major, **main, **listeners) as crowded:
        assert "main.so" in Path(f"/proc/{profiled.pid}/maps").read_text()
        async with serve(profiled.pid, crowded.pid).client() as client:
            assert (await client.attach_by_pid(profiled.pid)).get("Game.Name") == "first"
            with pytest.raises(NSPAttachError, match="profiler slots is taken"):
                await client.attach_by_pid(crowded.pid)
        assert crowded.tell("anything") == "ok"


async def test_closed_diagnostics_are_refused_and_launch_gets_in(serve, major):
    with (
        dotnet.gallery(major, DOTNET_EnableDiagnostics="0") as closed,
        dotnet.gallery(major, DOTNET_EnableDiagnostics_Profiler="0") as barred,
        dotnet.gallery(major, through=[*NSP, "launch", "--"], DOTNET_EnableDiagnostics="0") as launched,
    ):
        async with serve(closed.pid, barred.pid, launched.pid).client() as client:
            assert (await client.attach_by_pid(launched.pid)).get("Game.Name") == "first"
            assert diagnostics_socket(launched.pid) is None
            assert not list(Path("/tmp").glob(f"clr-debug-pipe-{launched.pid}-*"))
            assert launched.tell("child-sees DOTNET_STARTUP_HOOKS") == ""
            for app, cause in [(closed, "no diagnostics socket"), (barred, "does not allow profilers")]:
                with pytest.raises(NSPAttachError, match=f"{cause}.*nsp launch"):
                    await client.attach_by_pid(app.pid)
                assert app.tell("anything") == "ok"
            assert {app.pid: app.probe_status for app in await client.list_apps()}[closed.pid] == "refused"


async def test_a_stopped_app_is_refused_until_it_continues(serve, tmp_path):
    with dotnet.gallery(10, TMPDIR=str(tmp_path.parent)) as app:
        async with serve(app.pid).client() as client:
            app.process.send_signal(signal.SIGSTOP)
            await until(lambda: psutil.Process(app.pid).status() == psutil.STATUS_STOPPED)
            with pytest.raises(NSPAttachError, match="stopped"):
                await client.attach_by_pid(app.pid)
            app.process.send_signal(signal.SIGCONT)
            assert (await client.attach_by_pid(app.pid)).get("Game.Name") == "first"


async def test_listing_loads_nothing_and_attaching_leaves_one_private_socket(serve):
    with dotnet.gallery(8) as app:
        maps, target = Path(f"/proc/{app.pid}/maps"), psutil.Process(app.pid)
        async with serve(app.pid).client() as client:
            assert [(each.app_name, each.runtime) for each in await client.list_apps()] == [("Gallery", "clr")]
            assert artifacts.PROFILER_FILE not in maps.read_text()
            descriptors = []
            for _ in range(10):
                session = await client.attach_by_pid(app.pid)
                assert "/memfd:nsp-clr" in maps.read_text()
                await session.detach()
                await until(lambda: bridge_threads(app.pid) == ["nsp-listener"])
                descriptors.append(target.num_fds())
        assert descriptors[-1] == descriptors[2]
        assert "/memfd:nsp-clr" not in maps.read_text()
        assert stat.S_IMODE(bridge_socket(app.pid).stat().st_mode) == 0o600
        app.process.stdin.close()
        assert app.process.wait(30) == 0
        assert not bridge_socket(app.pid).exists()


@pytest.mark.parametrize("server_gc", ["0", "1"])
async def test_a_busy_app_is_searched_unharmed_and_its_death_in_mid_read_is_told(serve, major, server_gc):
    with dotnet.gallery(major, DOTNET_gcServer=server_gc) as app:
        async with serve(app.pid).client() as client:
            session = await client.attach_by_pid(app.pid)
            app.tell("storm")
            for _ in range(8):
                assert (await session.clr.heap_snapshot_for_type("Gallery.Game"))["Name"] == "first"
                assert (await session.refresh(fresh_probe=True)).objects["Graph.Large[7]"] == 7
            asyncio.get_running_loop().call_later(0.05, app.process.kill)
            with pytest.raises((NSPProcessDetachedError, NSPNotFoundError)):
                while True:
                    await session.refresh(fresh_probe=True)
            assert await client.ping()
        assert app.process.wait(30) == -signal.SIGKILL


async def test_a_faulty_signature_is_named(serve):
    with dotnet.gallery(10) as app:
        signature = 'name = "G"\nmatch = { runtime = "clr", identity = "*" }\nprobe.heap_serch = false'
        async with serve(app.pid, signature=signature).client() as client:
            with pytest.raises(NSPAttachError, match=r"test\.toml.*heap_serch"):
                await client.attach_by_pid(app.pid)


async def test_dotnet_run_needs_only_the_newest_sdk_and_an_older_runtime_is_unharmed(serve, tmp_path):
    newest = dotnet.root(10)
    project = "<PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework></PropertyGroup>"
    (tmp_path / "Notes.csproj").write_text(f'<Project Sdk="Microsoft.NET.Sdk">{project}</Project>')
    (tmp_path / "nuget.config").write_text("<configuration><packageSources><clear/></packageSources></configuration>")
    (tmp_path / "Program.cs").write_text((dotnet.HERE / "Script/Program.cs").read_text())
    settings = {"DOTNET_ROOT": str(newest), "XDG_CACHE_HOME": str(tmp_path / "cache"), "DOTNET_CLI_HOME": str(tmp_path)}
    settings |= {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "DOTNET_EnableDiagnostics": "0"}
    settings |= {"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1", "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false"}
    run = [newest / "dotnet", "run", "--disable-build-servers", "--project", tmp_path]
    with dotnet.Program([*NSP, "launch", "--", *run], **settings) as app:
        app.tell("first")
        async with serve(app.pid).client() as client:
            assert (await (await client.attach("Notes")).verify("Program.lines[0] === 'first'", 30_000)).passed
        app.process.stdin.close()
        assert app.process.wait(60) == 0
    (hook,) = tmp_path.glob(f"cache/nsp/clr-bridge-net10-*/{artifacts.HOOK_FILE}")
    with dotnet.gallery(8, DOTNET_STARTUP_HOOKS=str(hook)) as older:
        assert older.tell("anything") == "ok"
