"""The soak's second part: attaches, detaches and restarts of an app, which must leave nothing behind."""

import os
import statistics
import tempfile
from pathlib import Path

from tests.bench.harness import at_most, megabytes
from tests.support.daemon import Daemon
from tests.targets.v8.target import NodeWarehouse

ROWS = 4000
ATTACHES_PER_START = 10


async def churn(report, starts, flat_mb):
    samples = []
    with tempfile.TemporaryDirectory() as home, Daemon(Path(home), [os.getpid()]) as daemon:
        async with daemon.client() as client:
            for _ in range(starts):
                with NodeWarehouse() as app:
                    app.tell(f"rows {ROWS}")
                    for turn in range(ATTACHES_PER_START):
                        # The last attach ends with the app's exit.
                        if turn:
                            await client.detach(app.pid)
                        session = await client.wait_for_app(app.pid)
                        assert (await session.verify(f"warehouse.rows.length === {ROWS}")).passed
                        samples.append(megabytes(daemon.pid))
    fifth = len(samples) // 5
    early, late = statistics.median(samples[fifth : 2 * fifth]), statistics.median(samples[-fifth:])
    work = f"{len(samples)} attaches and {starts} restarts of an app of {len(session.state.objects):,} values"
    report.add(f"Soak: memory of the daemon after {work}", "SDK", late, unit="MB")
    report.add("Soak: growth of the daemon meanwhile", "SDK", late - early, unit="MB", target=at_most(flat_mb))
