"""What the command line and an MCP outline cost, on the demo's mail app with no signature."""

import subprocess
import sys
from pathlib import Path

from tests.bench.harness import at_most, measure
from tests.bench.stage import attached
from tests.e2e.agents.agent import agent
from tests.support.browser import evaluate
from tests.support.mail import mail_page

NSP = str(Path(sys.executable).with_name("nsp"))
VALUES_PER_ROW = 6
# One value in a hundred changes.
CHURN = "pigeon.messages.forEach((mail, n) => { if (n % 16 === 0) mail.has_attachments = !mail.has_attachments })"


async def run(report):
    await _commands(report)
    small, large = [await _outline(report, size) for size in (5000, 50_000)]
    report.add("An outline of 50,000 values over one of 5,000", "MCP", large / small, target=at_most(2), unit="times")


async def _commands(report):
    with mail_page() as browser:
        async with attached(browser.pid, "Pigeon Mail") as (daemon, _, session):

            async def time_of(*command):
                def work():
                    subprocess.run(command, env=daemon.environment, check=True, stdout=subprocess.DEVNULL)

                return await measure(work, warm_up=2, seconds=1.5, least=10)

            start = await time_of(sys.executable, "-c", "pass")
            app = session.app_id
            for words in (["apps"], ["state", app], ["verify", app, "true"], ["screen", app], ["hover", app, "Search"]):
                ours = await time_of(NSP, *words)
                work = f"`nsp {words[0]}`, over Python's own start of {start.p50:.0f} ms"
                report.add(work, "CLI", ours.p50 - start.p50, target=at_most(60))


async def _outline(report, size):
    """After the first read, which has to fetch every value. The page shows one row, so only the model grows."""
    with mail_page(size // VALUES_PER_ROW) as browser:
        async with browser.session() as tab, attached(browser.pid, "Pigeon Mail") as (daemon, _, session):
            await session.screen.fill("Search mail", "alice@")
            await session.wait_for(lambda state: len(state.objects) >= size * 0.99, fresh_probe=True)

            async def change():
                await evaluate(tab, CHURN)
                # The daemon's walk is timed as a fresh read, elsewhere.
                await session.refresh(fresh_probe=True)

            async with agent(daemon.environment | {"NSP_TARGET": daemon.target}) as model:
                ours = await measure(lambda: model.use("get_state", app=session.app_id), prepare=change, seconds=2)
    report.add(f"An outline of {size:,} values, 1% changed and captured", "MCP", ours)
    return ours.p50
