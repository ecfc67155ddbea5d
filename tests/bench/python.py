"""Python: a fresh read, and what the agent costs an app that nobody reads."""

import os
import subprocess
import sys

from tests.bench.harness import Timing, at_most, measure
from tests.bench.stage import attached
from tests.targets.python.target import TARGETS, launched

WORK = "import time; t = time.perf_counter(); sum(i * i for i in range(2_000_000)); print(time.perf_counter() - t)"


async def run(report):
    for target in TARGETS:
        with target() as app:
            app.tell("rows 1000")
            async with attached(app.pid, app.pid) as (_, _, session):
                read = await measure(
                    lambda: session.refresh(fresh_probe=True), prepare=lambda: app.tell("churn"), seconds=1
                )
            report.add(f"Fresh read, {target.label}, 5,000 values, 1% changed", "SDK", read, target=at_most(1.5))
    times = {"with": [], "without": []}
    for _ in range(9):
        for agent, environment in (("with", launched()), ("without", os.environ)):
            times[agent].append(1000 * float(subprocess.check_output([sys.executable, "-c", WORK], env=environment)))
    slowing = Timing(times["with"]).p50 / Timing(times["without"]).p50
    report.add(
        "A Python loop with the agent waiting, over one without", "", slowing, target=at_most(1.03), unit="times"
    )
