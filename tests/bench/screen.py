"""The screen beside Playwright, on a table of 1,000 rows in a browser from `nsp launch`. The two take turns."""

import itertools
import tempfile
from functools import partial
from pathlib import Path

from playwright.async_api import async_playwright

from tests.bench.harness import faster, in_turns
from tests.bench.page import agent_browser
from tests.bench.stage import attached, launched
from tests.support.browser import serve_folder

ROWS = 1000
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


async def run(report):
    with tempfile.TemporaryDirectory() as folder, serve_folder(folder) as site:
        Path(folder, "index.html").write_text(PAGE)
        with launched(site) as (pid, address):
            async with (
                attached(pid, "Invoices") as (_, client, session),
                async_playwright() as playwright,
                agent_browser(address) as other,
            ):
                page = (await playwright.chromium.connect_over_cdp(address)).contexts[0].pages[0]
                await reading(report, client, session.app_id, page, other)
                await clicking(report, await client.attach(session.app_id, model=False), page, other)


async def reading(report, client, app, page, other):
    snapshot = page.locator("body").aria_snapshot

    async def reload():
        await page.reload()
        await page.evaluate(DRAWN)

    async def read_all():
        state = await client.get_state(app, prefix="screen", fresh=True)
        assert f"Invoice {ROWS - 1}" in state.objects["screen.text"]

    ours, theirs, others = await in_turns(
        [read_all, snapshot, partial(other, ["snapshot"])], FIRST_READS, reload, warm_up=1
    )
    peer = "Playwright aria_snapshot"
    work = "First read of a page's screen, 1,000 rows"
    report.add(work, "SDK", ours, peer=(peer, theirs), target=faster(5))
    report.add(work, "SDK", ours, peer=("agent-browser snapshot", others))

    numbers, session = itertools.count(), await client.attach(app, model=False)
    expected = ""

    async def change():
        nonlocal expected
        expected = f"Late {next(numbers)}"
        await page.evaluate("text => (rows.rows[7].cells[2].textContent = text)", expected)
        await page.evaluate(DRAWN)

    async def read_again():
        assert expected in (await session.screen.read()).text

    ours, theirs, others = await in_turns([read_again, snapshot, partial(other, ["snapshot"])], TURNS // 2, change)
    work = "Read of the screen after a small change"
    report.add(work, "SDK", ours, peer=(peer, theirs), target=faster(20))
    report.add(work, "SDK", ours, peer=("agent-browser snapshot", others), target=faster(50))


async def clicking(report, session, page, other):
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

    async def by_other():
        await other(["click", f"#rows tr:nth-child({next(payments) % 10 + 1}) button"])

    mine, peer, others = await in_turns([ours, theirs, by_other], TURNS)
    work = "Click by role and row, with its proof, 1,000 rows"
    report.add(work, "SDK", mine, peer=("Playwright get_by_role click, wait_for_function", peer), target=faster(3))
    report.add(work, "SDK", mine, peer=("agent-browser bare click by CSS", others), target=faster(1))
