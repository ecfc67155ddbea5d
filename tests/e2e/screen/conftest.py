import asyncio
import itertools
from contextlib import AsyncExitStack, suppress

import pytest

from nsp_server.probes.v8.devtools import DevToolsError
from tests.e2e.screen.site import Site
from tests.support.browser import Browser, evaluate
from tests.support.daemon import Daemon

PATIENCE_MS = 30_000
_NUMBERS = itertools.count()


class Tab:
    """One tab, through the daemon. `run` asks the page itself, over a connection of the test's own."""

    def __init__(self, client, devtools, window_id):
        self.client, self.devtools, self.window_id = client, devtools, window_id

    async def attach(self):
        async with asyncio.timeout(60):
            while True:
                for app in await self.client.list_apps():
                    if app.window_id == self.window_id:
                        self.session = await self.client.attach(app.app_id, model=False)
                        return self
                await asyncio.sleep(0.02)

    async def run(self, expression):
        return await evaluate(self.devtools, expression)

    async def until(self, expression):
        async with asyncio.timeout(60):
            while True:
                with suppress(DevToolsError):
                    if await self.run(expression):
                        return
                await asyncio.sleep(0.01)

    async def attempt(self, action, target=None, *, proof=None, timeout_ms=PATIENCE_MS, **parameters):
        """A target that is text is a name."""
        if target is not None:
            parameters["target"] = {"name": target} if isinstance(target, str) else target.get("ref", target)
        options = {"verify_expression": proof, "verify_timeout_ms": timeout_ms, "timeout_ms": timeout_ms}
        return await self.session.execute(f"screen.{action}", parameters, auto_refresh=False, **options)

    async def do(self, action, target=None, **parameters):
        """The effects of an input that must have been delivered."""
        response = await self.attempt(action, target, **parameters)
        assert response.outcome == "succeeded" or (response.outcome == "unverified" and "proof" not in parameters), (
            response
        )
        return response.effects

    async def fill(self, target, value):
        response = await self.attempt("fill", target, value=value)
        assert response.outcome == "succeeded", response.error_message

    async def screen(self):
        return (await self.client.get_state(self.session.app_id, prefix="screen", fresh=True)).objects

    async def lines(self):
        return (await self.screen())["screen.text"].splitlines()

    async def controls(self):
        """Each with its `ref`."""
        found = {}
        for key, value in (await self.screen()).items():
            if key.startswith("screen.controls.") and key.count(".") == 3:
                _, _, ref, name = key.split(".")
                found.setdefault(ref, {"ref": ref})[name] = value
        return list(found.values())

    async def names(self):
        return {(control["role"], control["name"]) for control in await self.controls()}

    async def control(self, name):
        (found,) = (control for control in await self.controls() if control["name"] == name)
        return found


@pytest.fixture(scope="session")
def browser():
    with Browser("about:blank", "--enable-features=WebMCP", "--site-per-process") as browser:
        yield browser


@pytest.fixture(scope="session")
def daemon(browser, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), [browser.pid]) as daemon:
        yield daemon


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
async def visit(browser, daemon, site):
    """`await visit(html)` gives a `Tab` that shows it. The page's `log` is an array for its scripts to write in."""
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(daemon.client())
        stack.callback(
            lambda: [browser.close_tab(tab["id"]) for tab in browser.tabs() if tab["id"] != browser.window_id]
        )

        async def open_tab(html, headers=None, *, before=None):
            path = f"/page{next(_NUMBERS)}"
            site.routes[path] = 200, headers or {}, f"<!doctype html><title>Test</title><script>log = []</script>{html}"
            window_id = browser.open_tab(site.url + path)
            tab = Tab(client, await stack.enter_async_context(browser.session(window_id)), window_id)
            await tab.until("location.protocol === 'http:' && document.readyState === 'complete'")
            if before:
                await before(tab)
            return await tab.attach()

        yield open_tab
    print(daemon.log.read_text()[-3000:])
