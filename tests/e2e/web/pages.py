"""Pages in a real browser, read through a real connection, with no daemon in between."""

import asyncio
import itertools
import tempfile
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from nsp_server.engine.confidence import Confidence
from nsp_server.engine.intake import Intake
from nsp_server.model.capture import WalkLimits
from nsp_server.probes.interface import AttachOptions, Call
from nsp_server.probes.v8.connection import V8Connection
from nsp_server.probes.v8.devtools import DevToolsError
from nsp_server.probes.v8.host import Host
from nsp_server.redaction.redactor import Redactor
from nsp_server.signatures.loader import parse
from tests.support.browser import Browser, evaluate, serve_folder
from tests.support.calls import answer_to

PATIENCE_S = 40


class Page:
    """Folds each capture into `state`, as the engine does, and is the connection's listener."""

    def __init__(self, session):
        self.session = session
        self.state, self.cuts, self.actions = {}, {}, {}
        redactor = Redactor()
        self._intake, self.confidence = Intake(redactor), Confidence(redactor.text)
        self.pushed = asyncio.Event()
        self.lost_because = None

    async def attach(self, limits, signatures):
        await self.session.send("Page.enable")
        await self.loaded()
        self.connection = await V8Connection(Host(self.session, 0), AttachOptions(self, limits, signatures)).open()
        await self.capture(full=True)

    async def loaded(self):
        async with asyncio.timeout(PATIENCE_S):
            while True:
                with suppress(DevToolsError):
                    if await self.run("location.protocol === 'http:' && document.readyState === 'complete'"):
                        return
                await asyncio.sleep(0.01)

    async def run(self, expression):
        return await evaluate(self.session, expression)

    async def capture(self, *, full=False):
        self.pushed.clear()
        self.absorb(await self.connection.capture(full=full))
        self.connection.listen()
        return self.state

    def absorb(self, capture):
        self.last = capture
        assert not set(capture.removed) & set(capture.values)
        assert set(capture.removed) <= set(self.state)
        self.confidence.update(capture, self._intake.admit(capture, None, self.state), self._intake, self.state)
        kept = {} if capture.full else {key: self.state[key] for key in self.state.keys() - set(capture.removed)}
        self.state = kept | capture.values
        if capture.cuts is not None:
            self.cuts = {cut.path: (cut.reason, cut.size) for cut in capture.cuts}
        if capture.actions is not None:
            self.actions = {action.name: action for action in capture.actions}
        return self.state

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_S):
            while not condition(await self.capture()):
                await asyncio.sleep(0.02)

    async def call(self, action, **arguments):
        return await answer_to(self.connection, Call(action, arguments, PATIENCE_S * 1000), self.absorb)

    def changed(self):
        self.pushed.set()

    def progress(self, text):
        pass

    def lost(self, reason):
        self.lost_because = reason


class Pages:
    async def __aenter__(self):
        async with AsyncExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self.site = stack.enter_context(serve_folder(self.folder))
            self._browser = stack.enter_context(Browser("about:blank"))
            self._stack = stack.pop_all()
        self._open = AsyncExitStack()
        self._numbers = itertools.count()
        return self

    async def __aexit__(self, *_):
        await self.close_all()
        await self._stack.aclose()

    async def visit(self, script="", *, html="", signature=None, **limits):
        number = next(self._numbers)
        (self.folder / f"{number}.js").write_text(script)
        (self.folder / f"{number}.html").write_text(
            f'<!doctype html><meta charset="utf-8">{html}<body><script src="{number}.js"></script>'
        )
        tab = self._browser.open_tab(f"{self.site}/{number}.html")
        self._open.callback(self._browser.close_tab, tab)
        page = Page(await self._open.enter_async_context(self._browser.session(tab)))
        await page.attach(WalkLimits(**limits), [parse(signature, "test.toml")] if signature else [])
        self._open.push_async_callback(page.connection.close)
        return page

    async def close_all(self):
        await self._open.aclose()
