"""The bridge's differences add up to the state, however the app's data changes."""

from contextlib import AsyncExitStack

import pytest

from nsp_server.model import keys
from nsp_server.model.capture import WalkLimits
from nsp_server.signatures.loader import parse
from tests.targets.clr import dotnet

TANGLE = parse(
    'name = "T"\ndiscover = false\nmatch = { runtime = "clr", identity = "*" }\nstate.root = "Tangle.Root"', "tangle"
)


@pytest.mark.parametrize(("shares", "most"), [(False, 100_000), (True, 100_000), (True, 60)])
async def test_a_capture_and_its_differences_equal_the_data(shares, most):
    async with AsyncExitStack() as stack:
        app = stack.enter_context(dotnet.gallery(10))
        follower = await stack.enter_async_context(dotnet.connected(app, WalkLimits(values=most), [TANGLE]))
        witness = await stack.enter_async_context(dotnet.connected(app, WalkLimits(), [TANGLE]))
        held, cuts = {}, []
        for turn in range(60):
            app.tell(f"mutate {shares}")
            capture = await follower.capture(full=turn == 0)
            for key in capture.removed:
                del held[key]
            held |= capture.values
            cuts = cuts if capture.cuts is None else capture.cuts
            assert len(held) + len(cuts) <= 1.5 * most
            steps = [keys.split(key) for key in held]
            assert not held.keys() & {keys.join(path[:length]) for path in steps for length in range(1, len(path))}
            if not shares:
                assert held == (await witness.capture(full=True)).values
            for key in list(held)[turn % 7 :: 7]:
                if held[key] != "[circular]":
                    assert (await witness.read(key, WalkLimits())).values == {key: held[key]}
        assert len(held) > 20
        assert any(cut.reason == "values" for cut in cuts) == (most == 60)
        if most > 60:
            idle = await follower.capture(full=False)
            assert (idle.values, idle.removed, idle.cuts) == ({}, [], None)
