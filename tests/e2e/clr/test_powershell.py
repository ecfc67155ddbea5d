"""PowerShell from conda-forge, with the built-in signature and without."""

import pytest

from nsp_client import NSPNotFoundError
from tests.support.tools import need_cached
from tests.targets.clr import dotnet

SCRIPT = """
$counter = 0; $mode = 'run'; [int]$step = 1; $password = 'hunter2-planted-secret'
$job = [pscustomobject]@{ name = 'backup'; settings = @{ ports = 80, 443 } }
'ready'
while ($mode -ne 'stop') { $counter += $step; Start-Sleep -Milliseconds 50 }
"stopped with step $step"
"""


@pytest.fixture
def pwsh(tmp_path):
    dotnet.build_bridge()
    (tmp_path / "loop.ps1").write_text(SCRIPT)
    command = [need_cached("powershell", "env", "bin", "pwsh"), "-NoProfile", "-File", tmp_path / "loop.ps1"]
    with dotnet.Program(command, HOME=str(tmp_path), POWERSHELL_TELEMETRY_OPTOUT="1") as running:
        yield running


async def test_a_variable_is_watched_and_set_and_the_script_reacts(serve, pwsh):
    async with serve(pwsh.pid).client() as client:
        session = await client.attach("PowerShell")
        assert session.get_keys_with_prefix("variables.job.") == {
            "variables.job.name": "backup",
            "variables.job.settings.ports[0]": 80,
            "variables.job.settings.ports[1]": 443,
        }
        assert session.get("variables.password") == "[redacted]"
        assert not session.get("variables.PWD").startswith("[")
        assert (await session.verify(f"variables.counter > {session.get('variables.counter')} + 2", 30_000)).passed

        variables = await session.clr.heap_snapshot(
            include_prefix="System.Management.Automation.PSVariable", max_instances=500
        )
        values = {found["fields"].get("Name"): found["fields"].get("_value") for found in variables}
        assert (values["mode"], values["password"]) == ("run", "[redacted]")

        with pytest.raises(NSPNotFoundError, match="no object to act on"):
            await session.execute("set_variable", {"name": "nothing", "value": 1})
        assert "constant" in (await session.execute("set_variable", {"name": "PID", "value": 1})).error_message
        faster = await session.execute(
            "set_variable",
            {"name": "step", "value": 100_000},
            verify_expression="variables.counter > 100000",
            verify_timeout_ms=30_000,
        )
        assert faster.success
        await session.execute("set_variable", {"name": "mode", "value": "stop"})
    assert pwsh.process.stdout.readline().strip() == "stopped with step 100000"
    assert pwsh.process.wait(30) == 0


async def test_with_no_signature_its_internals_are_found(serve, pwsh):
    signature = 'name = "Bare"\nmatch = { runtime = "clr", identity = "*" }'
    async with serve(pwsh.pid, signature=signature, config="[walk]\nvalues = 5000").client() as client:
        session = await client.attach_by_pid(pwsh.pid)
        scope = "Runspace.s_primaryRunspace._engine.Context.EngineSessionState._currentScope._variables"
        assert (await session.verify(f"{scope}.mode._value === 'run'", 30_000)).passed
        assert await session.clr.read_field("System.Management.Automation.Platform", "IsLinux") is True
    assert pwsh.process.poll() is None
