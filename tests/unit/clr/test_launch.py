import json
from pathlib import Path

import pytest

from nsp_server.model.errors import NspError
from nsp_server.probes.build import BuildError
from nsp_server.probes.clr import artifacts, launch, programs

PROFILER, BRIDGE = Path("/cache/libnsp_clr.so"), Path("/cache/Nsp.Bridge.dll")


@pytest.mark.parametrize(
    ("arguments", "entry"),
    [
        ("My.App.dll --port 1", "/srv/My.App.dll"),
        ("exec --runtimeconfig other.json --roll-forward Major ../opt/App.dll", "/opt/App.dll"),
        ("run --project App.dll", "/sdk/dotnet"),
        ("", "/sdk/dotnet"),
    ],
)
def test_the_entry_is_found_among_the_hosts_options(arguments, entry):
    assert programs.entry_of(Path("/sdk/dotnet"), ["dotnet", *arguments.split()], Path("/srv")) == Path(entry)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"framework": {"name": "Microsoft.NETCore.App", "version": "6.0.0"}}, r"for \.NET 6"),
        ({"configProperties": {"System.StartupHookProvider.IsSupported": False}}, "startup hooks off"),
    ],
)
def test_a_program_that_cannot_load_the_bridge_is_not_launched(tmp_path, options, cause):
    (tmp_path / "My.App").touch(0o755)
    (tmp_path / "My.App.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    with pytest.raises(NspError, match=cause):
        launch.prepare([str(tmp_path / "My.App")])


def test_other_programs_are_left_to_other_probes():
    assert launch.prepare(["sh"]) is None
    assert launch.prepare(["https://example.com"]) is None


def test_the_users_own_hooks_and_profilers_are_kept():
    theirs = {"CORECLR_ENABLE_NOTIFICATION_PROFILERS": "1", "CORECLR_NOTIFICATION_PROFILERS": "/apm.so={1};"}
    added = launch.environment(PROFILER, BRIDGE, theirs | {"DOTNET_STARTUP_HOOKS": "/apm.dll"})
    assert added["DOTNET_STARTUP_HOOKS"] == f"/apm.dll:{BRIDGE}"
    assert added["CORECLR_NOTIFICATION_PROFILERS"].endswith(";/apm.so={1};")

    closed = launch.environment(PROFILER, BRIDGE, theirs | {"DOTNET_EnableDiagnostics": "0"})
    assert "apm" not in closed["CORECLR_NOTIFICATION_PROFILERS"]
    assert closed["CORECLR_ENABLE_PROFILING"] == closed["DOTNET_EnableDiagnostics_IPC"] == "0"


def test_a_missing_sdk_is_named(tmp_path):
    with pytest.raises(BuildError, match=r"\.NET 8 SDK"):
        artifacts.compile_csharp([tmp_path], 8, [], tmp_path / "out.dll")
