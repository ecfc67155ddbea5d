"""The SDK beside Playwright, on the same page in the same browser."""

import itertools

import psutil
from playwright.async_api import async_playwright

from tests.bench.floors import empty_call_time
from tests.bench.harness import faster, measure, within
from tests.bench.stage import attached
from tests.support import mail

# Each mail has six values.
ROWS = 833
MODEL = "() => ({ emails: pigeon.messages, unread: pigeon.unreadCount, total: pigeon.totalCount })"
CHURN = "n => { for (let i = 0; i < 50; i++) pigeon.messages[i * 16].subject = `Subject ${n}`; }"
UNDO = "id => { pigeon.messages[0].is_read = false; pigeon.markRead(pigeon.messages[2].id); return pigeon.unreadCount }"
# The change is drawn before the clock starts, so that no run pays for the one before it.
DRAWN = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
FIRST = "msg_18821af3"
PROFILED_CALLS = 1000


async def run(report):
    with mail.mail_page(ROWS) as browser:
        async with (
            attached(browser.pid, "Pigeon Mail", signature=mail.signature()) as (daemon, _, session),
            async_playwright() as playwright,
        ):
            page = (await playwright.chromium.connect_over_cdp(browser.address)).contexts[0].pages[0]
            await session.wait_for_key("inbox.total_count", ROWS)
            await reading(report, daemon, session, page)
            async with browser.session() as devtools:
                trip = await measure(lambda: devtools.send("Runtime.evaluate", {"expression": "0"}), warm_up=200)
            await acting(report, session, page, (await empty_call_time()).p50, trip.p50)
            await profile(report, daemon, browser, session)


async def reading(report, daemon, session, page):
    numbers = itertools.count()

    def churn():
        return page.evaluate(CHURN, next(numbers))

    ours = await measure(lambda: session.refresh(fresh_probe=True), prepare=churn, seconds=3, warm_up=50)
    assert session.get("inbox.emails[16].subject") == f"Subject {next(numbers) - 1}"
    evaluate = ("Playwright evaluate", await measure(lambda: page.evaluate(MODEL), prepare=churn, seconds=2))
    aria = ("Playwright aria_snapshot", await measure(page.locator("body").aria_snapshot, prepare=churn, warm_up=1))
    work = "Fresh read, 1% changed, inbox of 5,000 values"
    report.add(work, "SDK", ours, peer=evaluate, target=faster(15))
    report.add(work, "SDK", ours, peer=aria, target=faster(50))

    async def as_new_client():
        async with daemon.client() as client:
            assert len((await client.get_state(session.app_id, fresh=True)).objects) > 5000

    ours = await measure(as_new_client, prepare=churn, seconds=1)
    report.add("First whole read by a new client, fresh", "SDK", ours, peer=evaluate, target=faster(5))

    floor, ours = ("empty gRPC call", await empty_call_time()), await measure(session.refresh, warm_up=200)
    report.add("refresh() with nothing changed", "SDK", ours, floor=floor, target=within(1.5))


async def acting(report, session, page, call_ms, trip_ms):
    left = await page.evaluate(UNDO) - 1

    async def undo():
        await page.evaluate(UNDO)
        await page.evaluate(DRAWN)

    async def execute():
        done = await session.execute("mark_read", {"email_id": FIRST}, True, f"inbox.unread_count === {left}")
        assert done.success and not done.verification.already_true

    def confirm():
        return page.wait_for_function(f"() => pigeon.unreadCount === {left}")

    async def evaluate():
        await page.evaluate("id => pigeon.markRead(id)", FIRST)
        await confirm()

    async def click():
        await page.click(f"#{FIRST} [name=read]")
        await confirm()

    ours = await measure(execute, prepare=undo, seconds=4, warm_up=20)
    for name, peer, times in (("evaluate", evaluate, 2), ("click", click, 15)):
        theirs = (f"Playwright {name}, wait_for_function", await measure(peer, prepare=undo, seconds=3))
        floor = ("empty gRPC call, two empty DevTools trips", call_ms + 2 * trip_ms)
        report.add("Execute and verify, journal on", "SDK", ours, peer=theirs, floor=floor, target=faster(times))

    async def verify():
        assert (await session.verify(f"inbox.unread_count === {left}")).passed

    theirs = ("Playwright wait_for_function", await measure(confirm, seconds=1, warm_up=20))
    ours = await measure(verify, seconds=1, warm_up=20)
    floor = ("empty gRPC call, one empty DevTools trip", call_ms + trip_ms)
    report.add("Verify that is already true", "SDK", ours, peer=theirs, floor=floor, target=faster(2))


async def profile(report, daemon, browser, session):
    """Where the CPU time of one call goes."""
    server = psutil.Process(daemon.pid)
    others = {"daemon": server, "worker": server.children()[0], "browser": psutil.Process(browser.pid)}
    processes = {"client": psutil.Process(), **others, "tab": psutil.Process(session.pid)}
    holds = "inbox.unread_count > 0"
    for work, call in {
        "Fresh read": lambda: session.refresh(fresh_probe=True),
        "Verify": lambda: session.verify(holds),
        "Execute and verify": lambda: session.execute("mark_read", {"email_id": FIRST}, True, holds),
    }.items():
        before = {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
        for _ in range(PROFILED_CALLS):
            await call()
        for name, process in processes.items():
            spent = (sum(process.cpu_times()[:2]) - before[name]) * 1000 / PROFILED_CALLS
            report.add(f"CPU time in the {name}: {work}", "SDK", spent)
