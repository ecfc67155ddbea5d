"""A home has one daemon, and an app has one action at a time, whichever daemon sends it."""

import asyncio

from nsp_client import NSPError
from tests.e2e.trust.support import SIGNATURE

# It yields between its check and its change, so only a lock can keep a second one out.
TAKE = """
[actions.take]
call = "async () => { await new Promise((done) => setTimeout(done, 300)); return ++warehouse.calls; }"
"""


def test_a_second_daemon_in_one_home_is_refused_and_disturbs_nothing(app, daemon):
    announced = (daemon.home / "daemon.json").read_text()
    second = daemon.cli("serve", f"--only={app.pid}", "--port=0", "--grpc-port=0")
    assert (second.returncode, "already running" in second.stderr) == (3, True)
    assert (daemon.home / "daemon.json").read_text() == announced
    daemon.kill()
    assert daemon.start().blocking().ping()


async def test_two_daemons_do_not_both_act_on_one_precondition(app, serve):
    first, second = (serve(app.pid, signature=SIGNATURE + TAKE) for _ in range(2))
    async with first.client() as one, second.client() as other:
        sessions = [await client.wait_for_app(app.pid) for client in (one, other)]
        calls = sessions[0].get("warehouse.calls")
        tries = (
            each.execute("take", precondition=f"warehouse.calls === {calls}", timeout_ms=60_000) for each in sessions
        )
        outcomes = await asyncio.gather(*tries, return_exceptions=True)
        assert {o.code if isinstance(o, NSPError) else o.outcome for o in outcomes} == {
            "succeeded",
            "precondition_failed",
        }
        assert (await sessions[1].refresh(True)).objects["warehouse.calls"] == calls + 1
