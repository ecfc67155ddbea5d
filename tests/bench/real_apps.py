"""Reading real apps through their built-in signatures, beside Playwright's accessibility snapshot of the same tab."""

from functools import partial

from tests.bench.harness import faster, measure
from tests.targets.web.drivers import DRIVERS
from tests.targets.web.exam import keys_holding
from tests.targets.web.stage import Stage

APPS = ("maildev", "tiddlywiki", "node-red", "jupyterlab")
PEER = "Playwright aria_snapshot"


async def run(report):
    async with Stage(signatures=True) as stage:
        for name in APPS:
            async with stage.open(DRIVERS[name]) as app:
                await app.enter("Quokka")
                session = await app.attach()
                await session.wait_for(lambda state: keys_holding(state, "Quokka"))
                ours = await measure(partial(session.refresh, fresh_probe=True))
                theirs = await measure(app.page.locator("body").aria_snapshot)
                work = f"Fresh read of {session.app_name}, nothing changed, {len(session.state.objects)} values"
                report.add(work, "SDK", ours, peer=(PEER, theirs), target=faster(2))
