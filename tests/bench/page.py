"""The SDK beside Playwright and agent-browser, on the same page of 1,000 rows.

The browser comes from `nsp launch`, and NSP has its default settings and no signature. The tools take turns, with a
pause and a real change before each call, and each peer uses its quickest way.
"""

import itertools
import json
import tempfile
from contextlib import asynccontextmanager

import psutil
from playwright.async_api import async_playwright

from nsp_server import demo
from tests.bench.floors import empty_call
from tests.bench.harness import faster, in_turns, within
from tests.bench.stage import attached, launched
from tests.support.agent_browser import run_batch
from tests.support.browser import serve_folder

ROWS = 1000
# Each mail has six values.
ROWS_OF_50_000_VALUES = 8333
TURNS = 60
PROFILED_CALLS = 500
MODEL = "JSON.stringify(pigeon)"
CHURN = "n => { for (let i = 0; i < 60; i++) pigeon.messages[i * 16].subject = `Subject ${n}`; }"
UNDO = "() => { pigeon.messages[0].is_read = false; pigeon.markRead(pigeon.messages[2].id); return pigeon.unreadCount }"
# The change is drawn before the pause, so that no call pays for the one before it.
DRAWN = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
FIRST = "msg_18821af3"


@asynccontextmanager
async def inbox(rows):
    with serve_folder(demo.APP) as site, launched(f"{site}/?rows={rows}#inbox") as (pid, address):
        async with attached(pid, "Pigeon Mail") as (daemon, _, session), async_playwright() as playwright:
            page = (await playwright.chromium.connect_over_cdp(address)).contexts[0].pages[0]
            await session.wait_for_key("pigeon.totalCount", rows)
            yield daemon, session, page, address


@asynccontextmanager
async def agent_browser(address):
    with tempfile.TemporaryDirectory() as home:

        async def run(*commands):
            succeeded, output = await run_batch(address.rpartition(":")[2], home, commands)
            assert succeeded, output
            return output

        try:
            yield run
        finally:
            await run(["close"])


async def run(report):
    async with inbox(ROWS) as (daemon, session, page, address), agent_browser(address) as other, empty_call() as call:
        (floor,) = await in_turns([call], TURNS)
        floor = ("empty gRPC call", floor)
        await reading(report, session, page, other, floor)
        await calling(report, session, page, other, floor)
        small = await verifying(report, session, page, other, floor)
        await profile(report, daemon, session)
    async with inbox(ROWS_OF_50_000_VALUES) as (_, session, page, _):
        change, verify, _ = _verifiers(session, page)
        (large,) = await in_turns([verify], TURNS, change)
        work = "Verify what is already true, 50,000 values"
        report.add(work, "SDK", large, floor=("the same at 1,000 rows", small), target=within(1.25))


async def reading(report, session, page, other, floor):
    numbers, latest = itertools.count(), ""

    async def churn():
        nonlocal latest
        await page.evaluate(CHURN, number := next(numbers))
        latest = f"Subject {number}"

    async def ours():
        assert (await session.refresh(fresh_probe=True)).objects["pigeon.messages[16].subject"] == latest

    async def playwright():
        assert json.loads(await page.evaluate(MODEL))["messages"][16]["subject"] == latest

    async def agent():
        assert latest in await other(["eval", MODEL])

    mine, *theirs = await in_turns([ours, playwright, agent], TURNS, churn)
    for peer in zip(("Playwright JSON.stringify", "agent-browser eval"), theirs, strict=True):
        report.add("Fresh read, 1% changed", "SDK", mine, peer=peer, floor=floor, target=faster(3))


async def calling(report, session, page, other, floor):
    proof = f"pigeon.unreadCount === {await page.evaluate(UNDO) - 1}"
    call = f"pigeon.markRead({FIRST!r})"

    async def undo():
        await page.evaluate(UNDO)
        await page.evaluate(DRAWN)

    async def ours():
        done = await session.execute("pigeon.markRead", {"id": FIRST}, True, proof)
        assert done.success and not done.verification.already_true

    async def playwright():
        await page.evaluate(call)
        await page.wait_for_function(proof)

    works = [ours, playwright, lambda: other(["eval", call], ["wait", "--fn", proof])]
    mine, *theirs = await in_turns(works, TURNS, undo)
    for peer in zip(("Playwright evaluate, wait_for_function", "agent-browser eval, wait"), theirs, strict=True):
        report.add("Call a function and prove it", "SDK", mine, peer=peer, floor=floor, target=faster(2))


def _verifiers(session, page):
    """Each change is to the very value that is then verified, by an expression that is new."""
    numbers, holds = itertools.count(100), ""

    async def change():
        nonlocal holds
        number = next(numbers)
        await page.evaluate(f"void (pigeon.sentCount = {number})")
        holds = f"pigeon.sentCount === {number}"

    async def ours():
        assert (await session.verify(holds)).passed

    return change, ours, lambda: holds


async def verifying(report, session, page, other, floor):
    change, ours, holds = _verifiers(session, page)
    works = [ours, lambda: page.wait_for_function(holds()), lambda: other(["wait", "--fn", holds()])]
    mine, *theirs = await in_turns(works, TURNS, change)
    for peer in zip(("Playwright wait_for_function", "agent-browser wait"), theirs, strict=True):
        report.add("Verify what is already true", "SDK", mine, peer=peer, floor=floor, target=faster(1.5))
    return mine


async def profile(report, daemon, session):
    """Where the CPU time of one call goes, in a tight loop."""
    server, tab = psutil.Process(daemon.pid), psutil.Process(session.pid)
    browser = next(parent for parent in tab.parents() if "--type=" not in " ".join(parent.cmdline()))
    processes = {"client": psutil.Process(), "daemon": server, "worker": server.children()[0]}
    processes |= {"relay": browser.parent(), "browser": browser, "tab": tab}
    holds = "pigeon.unreadCount > 0"
    for work, call in {
        "Fresh read": lambda: session.refresh(fresh_probe=True),
        "Verify": lambda: session.verify(holds),
        "Call and prove": lambda: session.execute("pigeon.markRead", {"id": FIRST}, True, holds),
    }.items():
        before = {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
        for _ in range(PROFILED_CALLS):
            await call()
        for name, process in processes.items():
            spent = (sum(process.cpu_times()[:2]) - before[name]) * 1000 / PROFILED_CALLS
            report.add(f"CPU time in the {name}: {work}", "SDK", spent)
