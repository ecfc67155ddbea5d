"""The native probe beside drgn, and on real servers."""

import tempfile
import time
from pathlib import Path

import drgn

from tests.bench import stage
from tests.bench.floors import walk_and_call
from tests.bench.harness import at_most, faster, measure, within
from tests.support.daemon import Daemon
from tests.targets.native.programs import attached, under
from tests.targets.native.redis import Redis
from tests.targets.native.servers import agate, goreman
from tests.targets.native.target import CppWarehouse, GoWarehouse, RustWarehouse

ROWS = 1000


def drgn_reader(pid):
    """Reads the rows through drgn's objects. It omits base classes, so the vector is taken apart by hand."""
    program = drgn.program_from_pid(pid)
    pointers = drgn.Object(program, "Row *[2]", address=program["warehouse"].rows.address_)

    def read():
        start, end = pointers
        return [
            (
                row.id.value_(),
                row.sender._M_dataplus._M_p.string_().decode(),
                row.subject._M_dataplus._M_p.string_().decode(),
                row.size.value_(),
                row.unread.value_(),
            )
            for row in map(start.__getitem__, range(int(end - start)))
        ]

    return read


async def first_state(pid, config=""):
    with tempfile.TemporaryDirectory() as home, Daemon(Path(home), [pid], config=config) as daemon:
        async with daemon.client() as client:
            await client.ping()
            began = time.perf_counter()
            state = await client.get_state(pid)
            return (time.perf_counter() - began) * 1000, len(state.objects)


async def fresh_read(report, target):
    with target() as app:
        app.tell(f"rows {ROWS}")
        elapsed, _ = await first_state(app.pid)
        report.add(f"First state, {app.label}, 5,000", "SDK", elapsed, target=at_most(1000))
        async with attached(app.pid) as connection:
            await connection.capture(full=True)
            walk = await measure(lambda: connection.capture(full=False), prepare=lambda: app.tell("churn"))
        floor = await walk_and_call(walk)
        async with stage.attached(app.pid, app.pid) as (_, _, session):
            ours = await measure(lambda: session.refresh(fresh_probe=True), prepare=lambda: app.tell("churn"))
        report.add(f"Fresh read, {app.label}, 5,000 values, 1% changed", "SDK", ours, floor=floor, target=within(3))


async def run(report):
    with CppWarehouse() as app:
        app.tell(f"rows {ROWS}")
        elapsed, _ = await first_state(app.pid)
        report.add("First state, cpp, 5,000", "SDK", elapsed, target=at_most(1000))

        read = drgn_reader(app.pid)
        theirs = await measure(read, prepare=lambda: app.tell("churn"))
        async with attached(app.pid) as connection:
            await connection.capture(full=True)
            ours = await measure(lambda: connection.capture(full=False), prepare=lambda: app.tell("churn"))
            values = under("warehouse.rows", (await connection.capture(full=True)).values)
        names = ("id", "sender", "subject", "size", "unread")
        assert read() == [tuple(values[f"warehouse.rows[{row}].{name}"] for name in names) for row in range(ROWS)]
        report.add("Capture, cpp, 5,000 with 1% changed", "probe", ours, peer=("drgn", theirs), target=faster(10))

        floor = await walk_and_call(ours)
        async with stage.attached(app.pid, app.pid) as (_, _, session):
            ours = await measure(lambda: session.refresh(fresh_probe=True), prepare=lambda: app.tell("churn"))
        report.add("Fresh read, cpp, 5,000 values, 1% changed", "SDK", ours, floor=floor, target=within(3))

    for target in (GoWarehouse, RustWarehouse):
        await fresh_read(report, target)

    for name, start in (("goreman", goreman), ("Agate", agate)):
        with start() as server:
            elapsed, count = await first_state(server.pid)
        report.add(f"First state, {name}, {count:,}", "SDK", elapsed)

    with Redis() as redis:
        for label, config in (("its signature", ""), ("no signature", "builtin_signatures = false")):
            elapsed, count = await first_state(redis.pid, config)
            report.add(f"First state, Redis with {label}, {count:,}", "SDK", elapsed)
