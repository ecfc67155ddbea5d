"""One task through three MCP servers: in 1,000 mails, find the one from a given sender, mark it read, and confirm.

Each server is warm, has its own copy of the page, and is given the page's id. Bytes are the text of the replies.
"""

import os
import re
import statistics
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters, stdio_client

from nsp_client.testing.processes import NSP
from tests.bench.harness import Timing, faster
from tests.support.browser import evaluate
from tests.support.daemon import Daemon
from tests.support.mail import mail_page, signature
from tests.support.tools import need_cached, need_program

ROWS = 1000
RUNS = 5
QUIET = {"CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1", "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1"}
# For a model that already knows the page's markup, and may run any code in it.
SCRIPT = """() => {
  const row = [...document.querySelectorAll("tr")].find((row) => row.cells[0].textContent === "%s");
  row.querySelector("[name=read]").click();
  return row.className;
}"""


class Meter:
    def __init__(self, client):
        self._client = client
        self.calls = self.bytes = 0

    async def __call__(self, tool, **arguments):
        result = await self._client.call_tool(tool, arguments)
        text = "".join(part.text for part in result.content)
        assert not result.is_error, text
        self.calls += 1
        self.bytes += len(text.encode())
        return text


async def nsp_search(call, app, sender, action="mark_read"):
    email_id = re.search(r'\bid: "(\w+)"', await call("search_state", app=app, query=sender))[1]
    done = await call("execute_action", app=app, action=action, parameters={"email_id": email_id})
    assert done.startswith("succeeded and verified")


async def nsp_learning(call, app, sender):
    await nsp_search(call, app, sender, re.search(r"(mark\w+)\(", await call("list_actions", app=app, query="mark"))[1])


async def nsp_expression(call, app, sender):
    found = await call("get_state", app=app, expression=f"inbox.emails.find(e => e.from === '{sender}').id")
    parameters = {"email_id": re.search(r'"(\w+)"', found)[1]}
    done = await call("execute_action", app=app, action="mark_read", parameters=parameters)
    assert done.startswith("succeeded and verified")


async def _playwright_find_and_click(call, sender):
    assert 'cell "unread"' in await call("browser_find", text=sender)
    # The reply stops short of the row's buttons, and a selector spares another call for their refs.
    return await call("browser_click", target=f'tr:has-text("{sender}") >> text=Mark read')


async def playwright_search(call, _, sender):
    """Once it has a snapshot to compare with, a click's reply holds the change, which confirms it."""
    if 'cell "read"' not in await _playwright_find_and_click(call, sender):
        assert 'cell "read"' in await call("browser_snapshot", target=f'tr:has-text("{sender}")')


async def playwright_script(call, _, sender):
    assert '"read"' in await call("browser_evaluate", function=SCRIPT % sender)


async def devtools_search(call, page, sender):
    """It has no search tool, so finding takes a snapshot. Confirming need not."""
    snapshot = await call("take_snapshot", pageId=page)
    button = re.search(rf'"{sender}".*?uid=(\w+) button "Mark read"', snapshot, re.DOTALL)[1]
    await call("click", pageId=page, uid=button)
    status = "(button) => button.closest('tr').className"
    assert '"read"' in await call(
        "evaluate_script", pageId=page, function=status, args=[button], waitForStableDom=False
    )


async def devtools_script(call, page, sender):
    assert '"read"' in await call("evaluate_script", pageId=page, function=SCRIPT % sender, waitForStableDom=False)


@asynccontextmanager
async def nsp(browser, folder):
    with Daemon(folder, [browser.pid], signature=signature()) as daemon:
        app = daemon.blocking().wait_for_app("Pigeon Mail").app_id
        env = daemon.environment | {"NSP_TARGET": daemon.target}
        async with Client(StdioServerParameters(command=NSP[0], args=[*NSP[1:], "mcp"], env=env)) as client:
            yield client, app


def peer(program, *arguments):
    @asynccontextmanager
    async def start(browser, folder):
        script = str(need_cached("mcp-peers", "node_modules", ".bin", program))
        server = StdioServerParameters(
            command=need_program("node"), args=[script, *arguments, browser.address], env=os.environ | QUIET, cwd=folder
        )
        with (folder / "log").open("w") as log:
            async with Client(stdio_client(server, errlog=log)) as client:
                yield client, 1

    return start


PLAYWRIGHT, LEAN, DEVTOOLS = "Playwright MCP", "Playwright MCP, snapshots off", "Chrome DevTools MCP"
SERVERS = {
    "NSP": (nsp, [nsp_search, nsp_learning, nsp_expression]),
    PLAYWRIGHT: (peer("playwright-mcp", "--cdp-endpoint"), [playwright_search]),
    LEAN: (peer("playwright-mcp", "--snapshot-mode=none", "--cdp-endpoint"), [playwright_search, playwright_script]),
    DEVTOOLS: (
        peer("chrome-devtools-mcp", "--no-usage-statistics", "--no-performance-crux", "--browserUrl"),
        [devtools_search, devtools_script],
    ),
}


async def _measure(start, routes):
    """Each route's calls, bytes and time. Every run takes another unread mail, and the page is asked if it was read."""
    figures = {}
    with mail_page(ROWS) as browser, tempfile.TemporaryDirectory() as folder:
        async with browser.session() as tab, start(browser, Path(folder)) as (client, page):
            numbers = iter(range(600, ROWS, 3))
            for route in routes:
                runs = []
                for _ in range(1 + RUNS):
                    mail = f"pigeon.messages[{next(numbers)}]"
                    sender, call = await evaluate(tab, f"{mail}.is_read ? null : {mail}.from"), Meter(client)
                    started = time.perf_counter()
                    await route(call, page, sender)
                    runs.append((call.calls, call.bytes, (time.perf_counter() - started) * 1000))
                    assert await evaluate(tab, f"{mail}.is_read")
                calls, sizes, times = zip(*runs[1:], strict=True)
                figures[route] = {"calls": calls[0], "bytes": statistics.median(sizes), "ms": Timing(list(times))}
    return figures


async def run(report):
    figures = {name: await _measure(*server) for name, server in SERVERS.items()}
    targets = {"calls": None, "bytes": faster(5), "ms": faster(10)}
    for work, ours, name, theirs in [
        ("by search", nsp_search, PLAYWRIGHT, playwright_search),
        ("by search", nsp_search, LEAN, playwright_search),
        ("by search", nsp_search, DEVTOOLS, devtools_search),
        ("by search, looking up the action too", nsp_learning, LEAN, playwright_search),
        ("by script", nsp_expression, LEAN, playwright_script),
        ("by script", nsp_expression, DEVTOOLS, devtools_script),
    ]:
        for unit, target in targets.items():
            report.add(
                f"Find, mark read and confirm in 1,000 mails, {work}",
                "MCP",
                figures["NSP"][ours][unit],
                peer=(name, figures[name][theirs][unit]),
                target=target if ours is nsp_search else None,
                unit=unit,
            )
