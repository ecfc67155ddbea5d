"""What a real app cannot be made to do on cue: take over a pid, or answer in its agent's place."""

import asyncio
import itertools
import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from nsp_server.access.keys import OWNER
from nsp_server.config import Config
from nsp_server.engine.directory import Directory
from nsp_server.model.apps import Candidate, Process, Runtime
from nsp_server.model.capture import WalkLimits
from nsp_server.model.errors import NspError
from nsp_server.model.requests import AppRequest
from nsp_server.probes import wire
from nsp_server.signatures.registry import Registry
from nsp_server.store.database import open_database
from nsp_server.store.identities import Identities

# Above the kernel's highest, so no process has it.
PID = 2**31 - 1
CONFIG = Config(capture_timeout_ms=200, walk=WalkLimits(values=100, text=10_000))


class Scripted:
    """Discovery, probe and connection in one. Each capture is the next of `replies`, and after the last it hangs."""

    signature, tier, pid, screen, tools = None, "aso_fast_path", PID, None, None
    table = SimpleNamespace(closed={})

    def become(self, identity, started, replies=()):
        process = Process(PID, started, "node", ())
        self._app = Candidate(
            runtime=Runtime.V8, runtime_name="node", process=process, pid=PID, name="app", identity=identity
        )
        self._replies = iter(replies)

    async def apps(self, **_):
        return {self._app: self}

    async def attach(self, *_):
        return self

    async def capture(self, **_):
        reply = next(self._replies, None) or await asyncio.Future()
        return wire.decode_capture(reply if isinstance(reply, str) else json.dumps(reply))

    async def close(self):
        pass


@pytest.fixture
async def stage(tmp_path):
    app = Scripted()
    with closing(open_database(tmp_path / "nsp.db")) as database:
        directory = Directory(app, Registry(tmp_path, builtin=False), Identities(database), CONFIG, lambda _: None)

        async def attach():
            return await directory.tracker(await directory.find(AppRequest(pid=PID), OWNER))

        yield SimpleNamespace(app=app, directory=directory, attach=attach)
        await directory.close()


async def code_of(call):
    with pytest.raises(NspError) as refusal:
        await call
    return refusal.value.code


async def test_a_recycled_pid_is_another_app(stage):
    stage.app.become("/srv/mail.js", started=1)
    old = await stage.attach()
    old.lost("The app has exited.")
    stage.app.become("/srv/bank.js", started=2)
    for request in (AppRequest(app_id=old.app_id), AppRequest(app_id=f"app-node-{PID}"), AppRequest(pid=PID)):
        assert await code_of(stage.directory.find(request, OWNER, to_act=True)) == "probe_detached"
    new = await stage.attach()
    assert new.app_id != old.app_id
    assert (await stage.directory.find(AppRequest(pid=PID), OWNER, to_act=True)).tracker is new


async def test_an_app_cannot_speak_for_another(stage):
    forged = {"app_id": "v8-bank", "pid": 1, "identity": "https://bank", "confidence": 1}
    stage.app.become("/srv/mail.js", 1, [{"full": True, "values": {"debug": 1, "context.window_id": "bank"}, **forged}])
    tracker = await stage.attach()
    await tracker.model.refresh(fresh=True)
    (shown,) = await stage.directory.summaries(OWNER)
    assert (shown.pid, shown.identity, shown.confidence) == (PID, "/srv/mail.js", 0.2)
    assert "bank" not in repr((shown, tracker.model.ledger.facets, tracker.model.ledger.values))


@pytest.mark.parametrize(
    "replies",
    [
        ['{"values": '],
        ['{"values": {"deep": ' + "[" * 100_000 + "]" * 100_000 + "}}"],
        ['{"values": {"wide": [' + "[]," * wire.MAX_PARTS + "[]]}}"],
        [{"walk_ms": -1}],
        [{"values": {f"rows[{row}]": 1 for row in range(1000)}}],
        ({"values": {f"rows[{row}]": 1}} for row in itertools.count()),
        ({"values": {f"rows[{row}]": "x" * 5000}} for row in itertools.count()),
    ],
    ids=["malformed", "deep", "wide", "out of range", "many at once", "many by and by", "long by and by"],
)
async def test_an_app_that_sends_nonsense_or_too_much_is_let_go(stage, replies):
    stage.app.become("/srv/mail.js", 1, replies)
    tracker = await stage.attach()

    async def read_on():
        for _ in range(1000):
            await tracker.model.refresh(fresh=True)

    assert await code_of(read_on()) == "probe_detached"
    assert not stage.directory.trackers()


async def test_an_app_that_never_answers_times_out(stage):
    stage.app.become("/srv/mail.js", 1)
    assert await code_of((await stage.attach()).model.refresh(fresh=True)) == "execution_timeout"
