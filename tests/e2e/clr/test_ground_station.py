"""The example, flown with our SDK and with the vendor's."""

import subprocess
import sys

import nelieo_nsp
import pytest

from nsp_client import NSPSession
from tests.support.manual import examples_in, run_examples
from tests.support.tools import ROOT
from tests.targets.clr import dotnet

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:nelieo_nsp.transport")

EXAMPLE = ROOT / "examples" / "ground-station"


@pytest.fixture
def daemon(serve):
    with dotnet.Program(dotnet.command(EXAMPLE, 10, "GroundStation")) as station:
        yield serve(station.pid, signature=(EXAMPLE / "ground-station.toml").read_text())


@pytest.fixture(params=["ours", "vendor"])
async def session(request, daemon):
    port = int(daemon.base_url.rpartition(":")[2])
    async with daemon.client() if request.param == "ours" else nelieo_nsp.NSPClient(daemon.key, port=port) as client:
        yield await client.attach("Ground Station")


async def passes(session, expression):
    """The vendor's client has no `verify` of its own, so the expression rides on an action that only reads."""
    result = await session.execute(
        "distance_from_home", verify=True, verify_expression=expression, verify_timeout_ms=30_000
    )
    return result.verification.passed


async def test_a_flight(session):
    assert session.get_float("flight.altitude_m", default=-1.0) == 0.0

    await session.execute("set_mode", parameters={"mode": "GUIDED"})
    state = await session.wait_for(
        lambda s: s.get_str("flight.mode") == "GUIDED", timeout=60.0, poll_interval=0.5, fresh_probe=True
    )
    state = await session.wait_for_key("flight.mode", "GUIDED", timeout=30.0)
    assert state.get_str("flight.mode") == "GUIDED"
    # The vendor's client calls this parameter `expected`, unlike its own reference.
    if isinstance(session, NSPSession):
        assert await session.wait_for_key("flight.mode", expected_value="GUIDED", timeout=30.0)

    await session.execute("arm")
    assert await passes(session, "flight.is_armed == true && flight.mode == 'GUIDED'")

    assert await session.clr.invoke("GroundStation.Vehicle", "TakeOff", [50]) is None
    assert await passes(session, "flight.altitude_m > 45.0")
    state = await session.wait_for_key("flight.telemetry.altitude_m", 50.0, timeout=30.0)
    assert state.get_float("flight.altitude_m") == 50.0

    clr = session.clr
    assert await clr.read_field("GroundStation.Vehicle", "isarmed") is True
    assert await clr.read_fields("GroundStation.Telemetry", "altitude", "North") == {"altitude": 50.0, "North": 0.0}
    assert await clr.read_field("GroundStation.Vehicle", "LinkPassword") == "[redacted]"
    assert (await clr.heap_snapshot_for_type("GroundStation.Vehicle"))["LinkPassword"] == "[redacted]"
    assert "GroundStation.Telemetry" in [found["type_name"] for found in await clr.heap_snapshot()]


def test_the_script_flies_and_lands(daemon):
    assert daemon.cli("verify", "Ground Station", "flight.altitude_m > 45.0", "--timeout-ms=100").returncode == 1
    flown = subprocess.run(
        [sys.executable, EXAMPLE / "fly.py"], env=daemon.environment, capture_output=True, text=True, timeout=120
    )
    assert flown.stdout.splitlines()[-1:] == ["set_mode: !flight.is_armed, at 0 m"], flown.stderr


async def test_the_manuals_example_runs(daemon, monkeypatch):
    monkeypatch.setenv("NSP_TARGET", daemon.target)
    monkeypatch.setenv("NSP_API_KEY", daemon.key)
    await (await run_examples(examples_in("docs/dotnet.md")))["inspect_vehicle"]()
    assert daemon.blocking().attach("Ground Station", fresh=True).get("flight.mode") == "GUIDED"
