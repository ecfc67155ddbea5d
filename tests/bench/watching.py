"""How soon a watcher hears of a change in a page of 5,000 values, and what watching costs that page."""

import asyncio
import random
import time
from contextlib import AsyncExitStack

from tests.bench.harness import Timing, at_most, within
from tests.bench.stage import attached
from tests.support.browser import evaluate
from tests.targets.v8.target import PageWarehouse

NOW = "performance.timeOrigin + performance.now()"
# Redux's interface, which is what the finder goes by.
STORE = """window.store = ((state, listeners) => ({
    getState: () => state,
    dispatch(action) { state = { ...state, stamp: action.stamp }; listeners.forEach(listener => listener()); },
    subscribe(listener) { listeners.add(listener); return () => listeners.delete(listener); },
    replaceReducer() {},
}))({ stamp: 0 }, new Set()); warehouse.stamp = 0"""
CHANGES = {
    "pushed by a store": (f"store.dispatch({{ type: 'stamp', stamp: {NOW} }})", 5),
    "by polling": (f"warehouse.stamp = {NOW}", 25),
}
SPELL_S = 3


async def run(report):
    with PageWarehouse() as app:
        app.tell("rows 1000")
        app.evaluate(STORE)
        async with attached(app.process.pid, app.pid) as (_, _, session), app.browser.session() as page:
            for how, (change, limit) in CHANGES.items():
                ours = await delays(session, page, change)
                report.add(f"Change to watcher's event, {how}", "SDK", ours, target=at_most(limit))
            await page.send("Performance.enable", {"timeDomain": "threadTicks"})
            await asyncio.sleep(1)
            idle, one, hundred = [await busy_share(session, page, watchers) for watchers in (0, 1, 100)]
            report.add("Main thread's load, nobody reading", "SDK", idle, target=at_most(0.1), unit="%")
            report.add("Main thread's load, one watcher", "SDK", one, target=at_most(5), unit="%")
            floor = ("one watcher", one)
            report.add("Main thread's load, 100 watchers", "SDK", hundred, floor=floor, target=within(1.2), unit="%")


async def delays(session, page, change):
    samples, rng = [], random.Random(1)
    async with session.watch() as stream:
        for _ in range(60):
            await evaluate(page, f"void setTimeout(() => {change}, {rng.uniform(50, 100)})")
            while not (stamps := [v for key, v in (await stream.next(10)).values.items() if key.endswith("stamp")]):
                pass
            samples.append(time.time() * 1000 - stamps[0])
    return Timing(samples)


async def busy_share(session, page, watchers):
    async def busy_s():
        metrics = (await page.send("Performance.getMetrics"))["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    async with AsyncExitStack() as stack:
        for _ in range(watchers):
            await stack.enter_async_context(session.watch())
        before = await busy_s()
        await asyncio.sleep(SPELL_S)
        return (await busy_s() - before) / SPELL_S * 100
