"""The long fault run. It fails at the first broken guarantee. `NSP_SEED` picks other faults."""

import os
import tempfile
from pathlib import Path

from tests.faults.run import FaultRun
from tests.targets.registry import TARGETS
from tests.targets.v8.target import ButtonWarehouse

LABELS = ("page", "node", "jdk17", "net8", "python", "cpp")


async def run(report):
    targets = [target for target in TARGETS if target.label in LABELS] + [ButtonWarehouse]
    seed = int(os.environ.get("NSP_SEED", "1"))
    with tempfile.TemporaryDirectory() as home:
        done = await FaultRun(Path(home), targets, seed=seed, actions=10_000, faults=200, patience_s=30).run()
    for counts, unit in ((done.faults, "faults"), (done.outcomes, "actions"), (done.by_target, "actions")):
        for name, count in sorted(counts.items()):
            report.add(f"Fault run: {name.replace('_', ' ')}", "SDK", count, unit=unit)
    for name, count in sorted(done.counts.items()):
        report.add(f"Fault run: {name}", "SDK", count, unit="in all")
    report.add("Fault run: slowest call", "SDK", done.slowest_s, unit="s")
