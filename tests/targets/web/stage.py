"""One browser and one daemon, on which apps take turns. Playwright plays the person, and NSP the agent."""

import asyncio
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

from tests.support.browser import Browser
from tests.support.daemon import Daemon

PATIENCE_S = 60


class Stage:
    def __init__(self, *, signatures):
        self._config = "" if signatures else "builtin_signatures = false"

    async def __aenter__(self):
        async with AsyncExitStack() as stack:
            browser = stack.enter_context(Browser("about:blank", "--window-size=1280,900"))
            playwright = await stack.enter_async_context(async_playwright())
            self._tabs = (await playwright.chromium.connect_over_cdp(browser.address)).contexts[0]
            self._tabs.set_default_timeout(PATIENCE_S * 1000)
            self._daemon = self._serve(stack, browser.pid)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    def _serve(self, stack, pid):
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        return stack.enter_context(Daemon(home, [pid], config=self._config))

    @asynccontextmanager
    async def open(self, driver):
        """The app, loaded in a new tab that NSP has not touched."""
        async with AsyncExitStack() as stack:
            site = stack.enter_context(driver.start())
            daemon = self._serve(stack, site.process.pid) if driver.in_server else self._daemon
            client = await stack.enter_async_context(daemon.client())
            page = await self._tabs.new_page()
            stack.push_async_callback(page.close)
            await page.goto(site.url + driver.path)
            yield OpenApp(driver, site, page, daemon, client)


class OpenApp:
    def __init__(self, driver, site, page, daemon, client):
        self.driver, self.site, self.page, self.daemon, self.client = driver, site, page, daemon, client

    async def enter(self, text):
        await self.driver.enter(self.page, self.site, text)
        if self.driver.shown:
            await self.shows(text)

    async def shows(self, text, state="visible", timeout=PATIENCE_S):
        await self.driver.shown(self.page, text).wait_for(state=state, timeout=timeout * 1000)

    async def listed(self):
        """The app's line in `nsp apps`, once it is there."""
        async with asyncio.timeout(PATIENCE_S):
            while True:
                for app in await self.client.list_apps():
                    if self._is(app):
                        return app
                await asyncio.sleep(0.05)

    async def attach(self):
        return await self.client.attach((await self.listed()).app_id, signal=self.driver.in_server)

    def _is(self, app):
        if self.driver.in_server:
            return app.pid == self.site.process.pid
        return (app.current_url or "").startswith(self.site.url)
