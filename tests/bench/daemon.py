"""The daemon's own cost: starting, idling, and holding a state."""

import asyncio
import tempfile
from pathlib import Path

import psutil

from tests.bench.harness import at_most, measure
from tests.support.daemon import Daemon
from tests.targets.v8.target import NodeWarehouse

IDLE_S = 5


def family(daemon):
    process = psutil.Process(daemon.pid)
    return [process, *process.children(recursive=True)]


def megabytes(daemon):
    return sum(process.memory_info().rss for process in family(daemon)) / 1e6


def cpu_seconds(daemon):
    return sum(sum(process.cpu_times()[:2]) for process in family(daemon))


async def run(report):
    with NodeWarehouse() as app, tempfile.TemporaryDirectory() as home, Daemon(Path(home), [app.pid]) as daemon:
        ours = await measure(daemon.start, prepare=daemon.stop, warm_up=1)
        report.add("Daemon ready", "CLI", ours, target=at_most(700))

        session = daemon.blocking().attach(app.pid)
        session.verify("true")
        before = cpu_seconds(daemon)
        await asyncio.sleep(IDLE_S)
        idle = (cpu_seconds(daemon) - before) / IDLE_S * 100
        report.add("Idle CPU, attached, worker included", "", idle, target=at_most(1), unit="%")
        report.add("Idle memory (RSS), worker included", "", empty := megabytes(daemon), target=at_most(120), unit="MB")

        held = []
        for rows in (1000, 10_000):
            app.tell(f"rows {rows}")
            assert session.verify(f"warehouse.rows.length === {rows}").passed
            held.append(megabytes(daemon) - empty)
            if rows == 1000:
                ours = await measure(lambda: daemon.cli("state", app.pid).check_returncode(), warm_up=1)
                report.add("`nsp state`, as a tree of 5,000 values", "CLI", ours, target=at_most(300))
        report.add("Memory for a state of 50,000 values", "", held[1], unit="MB")
        report.add("Memory for ten times the state", "", held[1] / held[0], target=at_most(12), unit="times")
