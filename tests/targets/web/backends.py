"""Ordinary Node servers with their state in modules. The page only shows what the server answers."""

from functools import partial

from tests.support.daemon import NSP
from tests.support.tools import need_cached, need_program
from tests.targets.web import servers
from tests.targets.web.driver import TEXT, Act, Driver, text_of

_SAY = """(text) => new Promise((resolve) => {
  const socket = new WebSocket(`ws://${location.host}`);
  socket.onopen = () => socket.send(text);
  socket.onmessage = () => resolve();
})"""


class Reloaded:
    """Text on a page that does not change by itself."""

    def __init__(self, page, text):
        self._page, self._text = page, text

    async def wait_for(self, **options):
        await self._page.reload()
        await text_of(self._page, self._text).wait_for(**options)


async def _post(page, site, text):
    await page.request.post(site.url, data={"text": text})


async def _say(page, site, text):
    await page.evaluate(_SAY, text)


def _start(name, file, is_launched):
    # Only a new Node runs TypeScript by itself.
    node = need_cached("node-24", "env", "bin", "node") if file.endswith(".ts") else need_program("node")
    command = [*([*NSP, "launch", "--"] if is_launched else []), node, need_cached("corpus", "servers", name, file)]
    return servers.program(lambda port, home: [*command, port])


def _backend(name, file, action, *, enter=_post, is_launched=False):
    start = partial(_start, name, file, is_launched)
    return Driver(f"{name}-server", start, (Act(action, TEXT),), enter, Reloaded, in_server=True)


def _nest():
    return servers.program(lambda port, home: [need_program("node"), need_cached("nest", "dist", "main.js"), port])


BACKENDS = [
    _backend("express", "server.cjs", "book"),
    _backend("koa", "server.mjs", "shorten", is_launched=True),
    _backend("fastify", "server.mjs", "enqueue"),
    _backend("ws", "server.cjs", "announce", enter=_say, is_launched=True),
    _backend("caches", "server.cjs", "paste"),
    _backend("typescript", "server.ts", "jot"),
    Driver("nest-server", _nest, (Act("admit", TEXT),), _post, Reloaded, in_server=True),
]
