"""The screen beside Playwright, on a table of 1,000 rows in a browser from `nsp launch`. The two take turns."""

import asyncio
import itertools
import os
import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.async_api import async_playwright

from tests.bench.harness import Timing, faster
from tests.bench.stage import attached
from tests.support.browser import FLAGS, kill_tree, serve_folder, until
from tests.support.daemon import NSP

ROWS = 1000
PAUSE_S = 0.04
TURNS = 40
FIRST_READS = 8
PAGE = f"""<!doctype html><title>Invoices</title><h1>Invoices</h1><p role="status" id="note">None paid</p>
<table><thead><tr><th>Invoice<th>Customer<th>State<th>Action</thead><tbody id="rows"></tbody></table><script>
const app = {{invoices: Array.from({{length: {ROWS}}}, (_, i) => ({{id: i, paid: false}}))}};
rows.innerHTML = app.invoices.map(({{id}}) => `<tr><td>Invoice ${{id}}<td>Customer ${{id % 37}}<td>Open<td>
  <button>Pay</button>`).join("");
let payments = 0;
rows.onclick = ({{target}}) => {{
  const row = target.closest("tr");
  app.invoices[row.sectionRowIndex].paid = true;
  row.cells[2].textContent = "Paid";
  note.textContent = `Payment ${{++payments}}`;
}};
</script>"""
DRAWN = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


@contextmanager
def launched(url):
    """Yields the launcher's pid, and the address of a port that the browser opens for Playwright."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        flags = shlex.join([*FLAGS, "--remote-debugging-port=0", f"--user-data-dir={home}/profile"])
        process = subprocess.Popen(
            [*NSP, "launch", url], env=os.environ | {"NSP_HOME": home, "NSP_BROWSER_FLAGS": flags}
        )
        try:
            announced = Path(home, "profile", "DevToolsActivePort")
            port = until(lambda: announced.exists() and announced.read_text().split(), "the browser's port")[0]
            yield process.pid, f"http://127.0.0.1:{port}"
        finally:
            kill_tree(process.pid)
            process.wait()


async def in_turns(ours, theirs, turns, prepare=None, warm_up=3):
    """A `Timing` for each."""
    samples = [], []
    for _ in range(warm_up + turns):
        for work, taken in zip((ours, theirs), samples, strict=True):
            if prepare:
                await prepare()
            await asyncio.sleep(PAUSE_S)
            started = time.perf_counter()
            await work()
            taken.append((time.perf_counter() - started) * 1000)
    return [Timing(taken[warm_up:]) for taken in samples]


async def run(report):
    with tempfile.TemporaryDirectory() as folder, serve_folder(folder) as site:
        Path(folder, "index.html").write_text(PAGE)
        with launched(site) as (pid, address):
            async with attached(pid, "Invoices") as (_, client, session), async_playwright() as playwright:
                page = (await playwright.chromium.connect_over_cdp(address)).contexts[0].pages[0]
                await reading(report, client, session.app_id, page)
                await clicking(report, await client.attach(session.app_id, model=False), page)


async def reading(report, client, app, page):
    snapshot = page.locator("body").aria_snapshot

    async def reload():
        await page.reload()
        await page.evaluate(DRAWN)

    async def read_all():
        state = await client.get_state(app, prefix="screen", fresh=True)
        assert f"Invoice {ROWS - 1}" in state.objects["screen.text"]

    ours, theirs = await in_turns(read_all, snapshot, FIRST_READS, reload, warm_up=1)
    peer = "Playwright aria_snapshot"
    report.add("First read of a page's screen, 1,000 rows", "SDK", ours, peer=(peer, theirs), target=faster(5))

    numbers, session = itertools.count(), await client.attach(app, model=False)
    expected = ""

    async def change():
        nonlocal expected
        expected = f"Late {next(numbers)}"
        await page.evaluate("text => (rows.rows[7].cells[2].textContent = text)", expected)
        await page.evaluate(DRAWN)

    async def read_again():
        assert expected in (await session.screen.read()).text

    ours, theirs = await in_turns(read_again, snapshot, TURNS, change)
    report.add("Read of the screen after a small change", "SDK", ours, peer=(peer, theirs), target=faster(20))


async def clicking(report, session, page):
    # The rows are in view, so neither scrolls.
    payments = itertools.count(1)

    async def ours():
        number = next(payments)
        target = {"role": "button", "name": "Pay", "within": f"Invoice {number % 10}"}
        proof = f"screen.alerts[0].text === 'Payment {number}'"
        done = await session.execute("screen.click", {"target": target}, verify_expression=proof, auto_refresh=False)
        assert done.success and not done.verification.already_true, done

    async def theirs():
        number = next(payments)
        await page.get_by_role("row", name=f"Invoice {number % 10} ").first.get_by_role("button", name="Pay").click()
        await page.wait_for_function(f"() => note.textContent === 'Payment {number}'")

    mine, peer = await in_turns(ours, theirs, TURNS)
    work = "Click by role and row, with its proof, 1,000 rows"
    report.add(work, "SDK", mine, peer=("Playwright get_by_role click, wait_for_function", peer), target=faster(3))
