""".NET: the first state, a fresh read and the part of it spent inside the app, and the pause of a heap search."""

import tempfile
import time
from pathlib import Path

from tests.bench.floors import walk_and_call
from tests.bench.harness import Timing, at_most, measure, within
from tests.bench.stage import attached
from tests.support.daemon import Daemon
from tests.targets.clr import dotnet
from tests.targets.clr.target import TARGETS

ROWS = 1000
HEAP_OBJECTS = 5_000_000


async def first_state(target):
    """From the request, with the bridge built and not yet loaded."""
    with target() as app, tempfile.TemporaryDirectory() as home, Daemon(Path(home), [app.pid]) as daemon:
        app.tell(f"rows {ROWS}")
        async with daemon.client() as client:
            await client.ping()
            started = time.perf_counter()
            await client.attach_by_pid(app.pid)
            return (time.perf_counter() - started) * 1000


async def walk_time(app):
    """The bridge's own account, which the SDK does not pass on."""
    samples = []
    async with dotnet.connected(app) as connection:
        await connection.capture(full=True)
        for _ in range(200):
            app.tell("churn")
            samples.append((await connection.capture(full=False)).walk_ms)
    return Timing(samples)


async def fresh_read(app):
    async with attached(app.pid, app.pid) as (_, _, session):
        return await measure(lambda: session.refresh(fresh_probe=True), prepare=lambda: app.tell("churn"), seconds=1)


async def search_pause(major):
    """All that one search suspends the app for, by its collector's own count."""
    with dotnet.gallery(major) as app:
        app.tell(f"ballast {HEAP_OBJECTS}")
        async with attached(app.pid, app.pid) as (_, _, session):
            samples = []
            for _ in range(3):
                before = float(app.tell("paused"))
                await session.clr.heap_snapshot()
                samples.append(float(app.tell("paused")) - before)
            return Timing(samples)


async def run(report):
    for target in TARGETS:
        label = target.label
        firsts = Timing([await first_state(target) for _ in range(3)])
        report.add(f"First state, {label}, 5,000 values", "SDK", firsts, target=at_most(1000))
        with target() as app:
            app.tell(f"rows {ROWS}")
            work = f"{label}, 5,000 values, 1% changed"
            floor = await walk_and_call(await walk_time(app))
            report.add(f"Fresh read, {work}", "SDK", await fresh_read(app), floor=floor, target=within(3))
        with dotnet.Program(dotnet.command(dotnet.HERE / "Till", target.major)) as app:
            report.add(f"Fresh read, {label}, objects that only a stack holds", "SDK", await fresh_read(app))
        report.add(f"Pause of a heap search, {label}, 5 million objects", "SDK", await search_pause(target.major))
