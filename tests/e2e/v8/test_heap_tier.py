"""The fallback, on an app whose data only a heap snapshot can find."""

import asyncio

import pytest

from nsp_server.probes.interface import AttachOptions
from nsp_server.probes.v8.heap import fallback
from tests.support.browser import Browser, serve_folder
from tests.support.daemon import NSP
from tests.support.tools import need_program
from tests.targets.v8.target import FOLDER


class Snapshots:
    """A listener that counts them."""

    taken = 0

    def progress(self, text):
        self.taken += "Taking a heap snapshot" in text

    def changed(self):
        pass

    def lost(self, reason):
        pass


@pytest.fixture(params=["page", "node"])
def hidden(request, start):
    if request.param == "node":
        yield start([*NSP, "launch", "--", need_program("node"), FOLDER / "hidden.js"], ready=False).pid
    else:
        with serve_folder(FOLDER) as site, Browser(f"{site}/hidden.html") as browser:
            yield browser.pid


def is_available(app):
    return app.status == "available" and app.runtime_name in ("node", "chrome")


def ending(values, tail):
    (key,) = (key for key in values if key.endswith(tail))
    return key


async def test_what_the_snapshot_finds_is_read_whole_and_live(hidden, serve, lookout):
    app = await lookout(hidden).app(is_available)
    async with serve(hidden).client() as client:
        session = await client.wait_for_app(app.pid)
        assert (await session.verify("survey.visits > 0", timeout_ms=30_000)).passed
        state = await session.refresh(fresh_probe=True)
        values = state.objects
        assert state.probe_metadata.probe_tier == "heap_snapshot"
        assert values["survey.colonies[0].queen"] == "Marked blue"
        assert values["cellar.barrels[0].litres"] == 225
        assert values[ending(values, "orchard.trees[0].height")] == 4.5
        # A snapshot itself keeps only a string's first 1,024 characters.
        assert values[ending(values, "orchard.note")] == "n" * 3000
        assert len(values) < 15
        for key in ("survey.visits", ending(values, "tally.rounds")):
            assert (await session.verify(f"{key} > {values[key] + 2}", timeout_ms=30_000)).passed


LEDGER = """(async function ledger() {
  const book = { entries: Array.from({ length: 200_000 }, (_, id) => ({ id, memo: `Entry ${id}` })) };
  for (;;) book.checked = await new Promise((resolve) => setTimeout(resolve, 50, true));
})();"""


async def test_a_large_find_is_cut_like_any_other_model(start, serve, lookout, tmp_path):
    (tmp_path / "ledger.js").write_text(LEDGER)
    process = start([*NSP, "launch", "--", need_program("node"), tmp_path / "ledger.js"], ready=False)
    await lookout(process.pid).app(is_available)
    async with serve(process.pid, config="[walk]\nvalues = 1000").client() as client:
        session = await client.wait_for_app(process.pid)
        assert (await session.verify("ledger.entries[3].memo === 'Entry 3'", timeout_ms=30_000)).passed
        assert (await session.verify("ledger.entries.length === 200000")).passed
        assert len((await session.refresh(fresh_probe=True)).objects) <= 1000


async def test_snapshots_are_rate_limited_and_never_show_another_pages_data(lookout, tmp_path, monkeypatch):
    # Another port is another origin but the same site, so the frame shares the empty page's heap.
    with serve_folder(FOLDER) as other, serve_folder(tmp_path) as site:
        (tmp_path / "index.html").write_text(
            f'<iframe src="{other}/hidden.html" onload="document.title = `Empty`"></iframe>'
        )
        with Browser(site) as browser:
            watch, snapshots = lookout(browser.pid), Snapshots()
            app = await watch.app(lambda app: app.title == "Empty")
            connection = await watch.probe.attach(app, AttachOptions(snapshots))
            while not snapshots.taken:
                assert (await connection.capture(full=True)).values == {}
            for _ in range(5):
                await connection.capture(full=False)
            assert (snapshots.taken, connection.tier) == (1, "aso_fast_path")

            monkeypatch.setattr(fallback, "MIN_REST_S", 0)
            monkeypatch.setattr(fallback, "REST_PER_PAUSE", 0)
            await connection.capture(full=False)
            assert snapshots.taken == 2
            await connection.close()


@pytest.mark.parametrize("setting", ["heap_snapshot = false", "heap_snapshot_max_mb = 1"])
async def test_a_signature_can_keep_snapshots_away(setting, start, serve, lookout):
    process = start([*NSP, "launch", "--", need_program("node"), FOLDER / "hidden.js"], ready=False)
    await lookout(process.pid).app(is_available)
    signature = f'name = "Hidden"\n[match]\nruntime = "v8"\nidentity = ["*hidden.js"]\n[probe]\n{setting}'
    daemon = serve(process.pid, signature=signature)
    await asyncio.sleep(fallback.SETTLE_S)
    async with daemon.client() as client:
        state = await client.get_state(process.pid)
    assert (state.app_name, state.objects, state.confidence) == ("Hidden", {}, 0)
    assert ("would pause the app" in daemon.log.read_text()) == ("max_mb" in setting)
