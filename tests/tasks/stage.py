"""Where a task happens: a running app and, for a web app, a browser."""

import asyncio
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from nsp_server.probes.v8.devtools import DevToolsError
from tests.support.browser import Browser, evaluate, until

# Whether the page has loaded, shows something, and has neither fetched nor changed for a while.
_QUIET = """new Promise((resolve) => {
  const state = () => [performance.getEntriesByType("resource").length, document.querySelectorAll("*").length].join();
  const before = state();
  const isUp = () => document.readyState === "complete" && document.body.innerText.trim().length > 20;
  setTimeout(() => resolve(isUp() && state() === before), 700);
})"""


class Stage:
    def __init__(self, app, site, folder):
        self.app, self.site, self.folder = app, site, folder
        self.browser = self.window_id = None

    @property
    def pid(self):
        """The one process that NSP may see."""
        return self.browser.pid if self.browser else self.site.process.pid

    @contextmanager
    def sitting(self):
        """A new browser, if the app needs one."""
        with ExitStack() as stack:
            if self.app.in_browser:
                self.browser = stack.enter_context(Browser("about:blank", "--window-size=1280,900"))
                self.window_id = self.browser.window_id
            yield

    def shows(self, listed):
        """Whether this line of `nsp apps` is the app."""
        return listed.window_id == self.window_id if self.browser else listed.pid == self.pid

    async def open(self, path):
        if not self.browser:
            return
        self._replace_tab(self.site.url + path.format(home=self.site.home))
        async with asyncio.timeout(120):
            while not await self._is_quiet():
                await asyncio.sleep(0.05)

    def leave(self):
        """Closes the page, so that it sends nothing more."""
        if self.browser:
            self._replace_tab("about:blank")

    def restart(self):
        self.site.stop()
        self.site.start()

    async def evaluate(self, expression):
        async with self.browser.session(self.window_id) as tab:
            return await evaluate(tab, expression)

    async def _is_quiet(self):
        try:
            return await self.evaluate(_QUIET)
        except DevToolsError:
            # The page was replaced meanwhile.
            return False

    def _replace_tab(self, url):
        old, self.window_id = self.window_id, self.browser.open_tab(url)
        self.browser.close_tab(old)
        until(lambda: old not in [tab["id"] for tab in self.browser.tabs()], "the last task's tab to close")


@contextmanager
def staged(app):
    with app.start() as site, tempfile.TemporaryDirectory() as folder:
        yield Stage(app, site, Path(folder))
