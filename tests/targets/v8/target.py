import asyncio
import json
import threading
from contextlib import AsyncExitStack, ExitStack, suppress
from pathlib import Path

import psutil

from nsp_server.probes.v8.browser.renderer import trace_renderer
from nsp_server.probes.v8.devtools import DevToolsError
from tests.support.browser import Browser, evaluate, kill_tree, serve_folder, until
from tests.support.tools import need_program
from tests.targets.warehouse import Warehouse

FOLDER = Path(__file__).parent
KINDS = Warehouse.kinds - {"share", "level", "took"}


class NodeWarehouse(Warehouse):
    label = "node"
    kinds = KINDS
    runtime = "v8"
    tier = "aso_fast_path"
    match = 'runtime = "v8"\nidentity = ["*/v8/main.js"]'

    def command(self):
        return [need_program("node"), "--inspect=127.0.0.1:0", "--inspect-publish-uid=http", str(FOLDER / "main.js")]


class PageWarehouse(Warehouse):
    """`process` is the browser, for `--only`, and `pid` is the tab's renderer. Orders go in over DevTools."""

    label = "page"
    kinds = KINDS
    runtime = "v8"
    tier = "aso_fast_path"
    match = 'runtime = "v8"\ntitle = ["Warehouse"]'

    def __enter__(self):
        with ExitStack() as stack:
            self.url = stack.enter_context(serve_folder(FOLDER))
            self.browser = stack.enter_context(Browser(self.url))
            self.process = self.browser.process
            self._start_loop(stack)
            sessions = AsyncExitStack()
            stack.callback(lambda: self._run(sessions.aclose()))
            self._session = self._run(sessions.enter_async_context(self.browser.session()))
            until(self._is_loaded, "the page")
            self._renderer = psutil.Process(self._run(trace_renderer(self._session)).pid)
            self._stack = stack.pop_all()
        return self

    @property
    def pid(self):
        return self._renderer.pid

    def evaluate(self, expression):
        return self._run(evaluate(self._session, expression))

    def tell(self, line):
        return self.evaluate(f'globalThis[Symbol.for("obey")]({json.dumps(line)})')

    def is_alive(self):
        with suppress(psutil.NoSuchProcess):
            return self._renderer.status() != psutil.STATUS_ZOMBIE
        return False

    def kill(self):
        if self.process.poll() is None:
            kill_tree(self.process.pid)
        self.process.wait()
        until(lambda: not self.is_alive(), "the renderer's end")

    def __exit__(self, *_):
        self._stack.close()

    def _is_loaded(self):
        with suppress(DevToolsError):
            return self.evaluate('document.readyState === "complete" && "warehouse" in window')

    def _start_loop(self, stack):
        """A loop of its own, so that `tell` can block inside a test's loop."""
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        stack.callback(self._loop.close)
        stack.callback(thread.join)
        stack.callback(self._loop.call_soon_threadsafe, self._loop.stop)

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)


class ButtonWarehouse(PageWarehouse):
    """The page with a button that restocks, for the fault run's clicks."""

    label = "screen"

    def __enter__(self):
        super().__enter__().evaluate("""
            document.body.insertAdjacentHTML("beforeend", "<button>Restock</button>");
            void document.body.lastChild.addEventListener("click", () => warehouse.restock("A-1", 1));
        """)
        return self


TARGETS = [PageWarehouse, NodeWarehouse]
