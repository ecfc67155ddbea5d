"""What the peers share. A model would pick each element from the tool's reply; here Playwright does, off the clock."""

import asyncio
import base64
import time
from abc import abstractmethod
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Error, async_playwright

from tests.tasks import locator
from tests.tasks.agents.agent import Agent

PATIENCE_S = 10


@asynccontextmanager
async def tabs_of(stage):
    async with async_playwright() as playwright:
        tabs = (await playwright.chromium.connect_over_cdp(stage.browser.address)).contexts[0]
        # With no listener, Playwright dismisses every dialog.
        tabs.on("dialog", lambda _: None)
        yield tabs


class Peer(Agent):
    def __init__(self, stage, tabs):
        self._stage, self._tabs = stage, tabs

    @abstractmethod
    async def send(self, steps, task):
        """Like `act`, with each step flat, its targets as selectors, and a field's `kind`."""

    async def act(self, steps, task=None):
        ready = []
        for step in steps:
            # A target that only an earlier step brings up needs a call of its own.
            if ready and (aimed := await self._aim(step)):
                ready.append(aimed)
            elif (ready and not await self.send(ready, None)) or not (aimed := await self._wait_to_aim(step)):
                return False
            else:
                ready = [aimed]
        return await self.send(ready, task)

    async def _wait_to_aim(self, step):
        """The wait for the target is on the clock, but not the search that finds it."""
        started = time.perf_counter()
        while (waited := time.perf_counter() - started) < PATIENCE_S:
            if aimed := await self._aim(step):
                self.cost.seconds += waited
                return aimed
            await asyncio.sleep(0.02)
        return None

    async def _aim(self, step):
        aimed, page = {"action": step["action"].removeprefix("screen."), **step["parameters"]}, self._tabs.pages[-1]
        # A page that is being replaced cannot be searched.
        with suppress(Error):
            for key in aimed.keys() & {"target", "to"}:
                if len(found := await locator.selectors(page, aimed[key])) != 1:
                    return None
                aimed[key] = found[0]
            if aimed["action"] == "fill":
                is_list = await page.locator(aimed["target"]).evaluate("(field) => field.localName === 'select'")
                aimed["kind"] = "checkbox" if isinstance(aimed["value"], bool) else "combobox" if is_list else "textbox"
            aimed["paths"] = [self._saved(file) for file in aimed.get("files", ())]
            return aimed
        return None

    def _saved(self, file):
        path = self._stage.folder / file["name"]
        path.write_bytes(base64.b64decode(file["base64"]))
        return str(path)
