"""Ten minutes of 500 watchers, one of them stalled, and 200 waiting verifies, on an app that never rests.

Beside it, a page is clicked, filled and loaded again, and its screen is watched.
"""

import asyncio
import os
import statistics
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import grpc

from nsp_client.v1.service_pb2 import WatchRequest, WatchResponse
from nsp_server import demo
from tests.bench.churn import churn
from tests.bench.harness import Timing, at_most, megabytes
from tests.support.browser import Browser, serve_folder
from tests.support.daemon import Daemon
from tests.targets.v8.target import NodeWarehouse

SECONDS = float(os.environ.get("NSP_SOAK_SECONDS", "600"))
WATCHERS = 500
VERIFIES = 200
CHANGES_PER_SECOND = 100
MAILS = 30
SAMPLES = 100
FLAT_MB = 5
PATIENCE_S = 120


class Watcher:
    """Leaves its messages unparsed, so that the machine's time goes to the daemon."""

    def __init__(self, channel, daemon, pid):
        watch = channel.unary_stream("/nsp.v1.SubstrateService/Watch", WatchRequest.SerializeToString)
        self._call = watch(WatchRequest(pid=pid), metadata=[("x-substrate-key", daemon.key)])
        self.received = 0
        self._last = b""

    async def read(self):
        async for message in self._call:
            self._last = message
            self.received += 1
        raise AssertionError("a watch ended")

    @property
    def sequence(self):
        return WatchResponse.FromString(self._last).delta.sequence


async def run(report):
    async with AsyncExitStack() as stack:
        app = stack.enter_context(NodeWarehouse())
        browser = stack.enter_context(Browser(stack.enter_context(serve_folder(demo.APP)) + f"/?rows={MAILS}#inbox"))
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        daemon = stack.enter_context(Daemon(home, [app.pid, browser.pid]))
        client = await stack.enter_async_context(daemon.client())
        session = await client.wait_for_app(app.pid)
        page, inputs = await client.wait_for_app("Pigeon Mail"), []
        # The stalled watcher has a small window that does not grow, so that the daemon soon has to hold its events.
        narrow = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
        shared, own = [
            await stack.enter_async_context(
                grpc.aio.insecure_channel(daemon.target, [("grpc.enable_http_proxy", 0), *o])
            )
            for o in ([], narrow)
        ]
        stalled = Watcher(own, daemon, app.pid)
        watchers = [Watcher(shared, daemon, app.pid) for _ in range(WATCHERS - 1)]
        async with asyncio.TaskGroup() as tasks:
            reading = [tasks.create_task(watcher.read()) for watcher in watchers]
            waiting = [tasks.create_task(_wait_for_rows(session, number)) for number in range(VERIFIES)]
            operating = tasks.create_task(_operate(page, inputs))
            app.tell(f"tick {CHANGES_PER_SECOND}")
            started = time.monotonic()
            memory, reads = await _sample(client, daemon, app, page)
            operating.cancel()
            app.tell("tick 0")
            seconds = time.monotonic() - started
            app.tell("rows 1")
            reading.append(tasks.create_task(stalled.read()))
            async with asyncio.timeout(PATIENCE_S):
                await asyncio.gather(*waiting)
                last = await client.get_state(app.pid, fresh=True)
                while any(watcher.sequence != last.sequence for watcher in (stalled, *watchers)):
                    await asyncio.sleep(0.1)
            for task in reading:
                task.cancel()

    for name, samples in memory.items():
        # The first fifth is warm-up.
        early, late = (statistics.median(samples[SAMPLES * n // 5 : SAMPLES * (n + 1) // 5]) for n in (1, 4))
        report.add(f"Soak: memory of {name} at the end", "gRPC", late, unit="MB")
        report.add(f"Soak: growth of {name}", "gRPC", late - early, unit="MB", target=at_most(FLAT_MB))
    report.add("Soak: changes in the app", "gRPC", last.objects["warehouse.revision"] / seconds, unit="a second")
    report.add("Soak: changed captures", "gRPC", last.sequence / seconds, unit="a second")
    report.add("Soak: events sent", "gRPC", sum(watcher.received for watcher in watchers) / seconds, unit="a second")
    report.add("Soak: events for the stalled watcher", "gRPC", stalled.received, unit="in all")
    report.add("Soak: a fresh read meanwhile", "SDK", Timing(reads))
    report.add(f"Soak: {len(inputs):,} inputs with their proofs meanwhile", "SDK", Timing(inputs))
    await churn(report, max(round(SECONDS / 15), 1), 4 * FLAT_MB)


async def _wait_for_rows(session, number):
    """Each reads the value that changes, and passes only at the end."""
    expression = f"warehouse.revision + {number} >= 0 && warehouse.rows.length > 0"
    while not (await session.verify(expression, timeout_ms=30_000)).passed:
        pass


async def _operate(page, times):
    """Marks every unread mail as read, and loads the page again. Each input must succeed, and the watch must see it."""
    patience = {"timeout_ms": PATIENCE_S * 1000, "verify_timeout_ms": 30_000}

    async def send(action, proof, **parameters):
        began = time.perf_counter()
        done = await page.execute(f"screen.{action}", parameters, verify_expression=proof, **patience)
        assert done.success, done
        times.append((time.perf_counter() - began) * 1000)

    async with page.watch(prefix="screen") as screen:
        while True:
            for number in range(MAILS):
                if not page.get(f"pigeon.messages[{number}].is_read"):
                    sender, left = page.get(f"pigeon.messages[{number}].from"), page.get("pigeon.unreadCount") - 1
                    await send("fill", "screen.tables[0].rows.length === 1", target={"role": "searchbox"}, value=sender)
                    await send("click", f"pigeon.unreadCount === {left}", target={"name": "Mark read"})
                    while not screen.state.get_str("screen.alerts[0].text").startswith(f"{left} unread"):
                        assert await screen.next(PATIENCE_S)
            await send("goto", "pigeon.unreadCount > 0", url=f"/?rows={MAILS}&load={len(times)}#inbox")


async def _sample(client, daemon, app, page):
    memory, reads, started = {"the daemon and its workers": [], "the app": [], "the tab": []}, [], time.monotonic()
    for sample in range(1, SAMPLES + 1):
        await asyncio.sleep(started + SECONDS * sample / SAMPLES - time.monotonic())
        for samples, pid in zip(memory.values(), (daemon.pid, app.pid, page.pid), strict=True):
            samples.append(megabytes(pid))
        asked = time.perf_counter()
        await client.get_state(app.pid, fresh=True)
        reads.append((time.perf_counter() - asked) * 1000)
    return memory, reads
