"""Serves the page, and hands it a key without that key ever being in a URL.

`nsp ui` trades its key for a ticket, which works once and soon expires. The page trades the ticket back.
It also gets a ticket for each watch, since a browser's WebSocket cannot send a header.
"""

import secrets
import time
from functools import partial
from pathlib import Path

from aiohttp import hdrs, web

from nsp_server.engine.service import Engine
from nsp_server.gateway import parsing, streams
from nsp_server.gateway.inspector.queries import ROUTES
from nsp_server.model.errors import Code, NspError

TICKET_LIFE_S = 120
MAX_TICKETS = 100
STATIC = Path(__file__).with_name("static")

_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# Nothing from outside, nothing inline, and no string ever parsed as HTML.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}


class Tickets:
    def __init__(self) -> None:
        # Each ticket's key and deadline, oldest first.
        self._open: dict[str, tuple[str, float]] = {}

    def issue(self, secret: str) -> str:
        if len(self._open) == MAX_TICKETS:
            del self._open[next(iter(self._open))]
        ticket = secrets.token_urlsafe(24)
        self._open[ticket] = secret, time.monotonic() + TICKET_LIFE_S
        return ticket

    def redeem(self, ticket: str) -> str:
        secret, deadline = self._open.pop(ticket, ("", float("-inf")))
        if time.monotonic() > deadline:
            raise NspError(Code.UNAUTHORIZED, "This link has been used, or has expired. `nsp ui` makes a new one.")
        return secret


def mount(app: web.Application, engine: Engine) -> None:
    tickets = Tickets()

    async def to_page(_: web.Request) -> web.Response:
        raise web.HTTPFound("/ui/")

    async def file(request: web.Request) -> web.Response:
        path = STATIC / (request.match_info["name"] or "index.html")
        if path.suffix not in _TYPES or not path.is_file():
            raise web.HTTPNotFound
        headers = {hdrs.CONTENT_TYPE: f"{_TYPES[path.suffix]}; charset=utf-8", **_HEADERS}
        return web.Response(body=path.read_bytes(), headers=headers)

    async def issue(request: web.Request) -> web.Response:
        secret = request.headers.get("X-Substrate-Key", "")
        engine.guard.authenticate(secret)
        return web.json_response({"ticket": tickets.issue(secret)})

    async def redeem(request: web.Request) -> web.Response:
        return web.json_response({"key": tickets.redeem(request.headers.get("X-Substrate-Ticket", ""))})

    async def watch(request: web.Request) -> web.StreamResponse:
        key = engine.guard.authenticate(tickets.redeem(request.match_info["ticket"]))
        return await streams.watch(engine, request, parsing.from_url(request, parsing.WatchQuery), key)

    for route in ROUTES:
        app.router.add_route(route.method, route.path, partial(route.serve, engine), name=route.name)
    app.router.add_get("/ui/watch/{ticket}", watch, name="inspector_watch")
    app.router.add_get("/ui", to_page, name="inspector")
    app.router.add_post("/ui/tickets", issue, name="inspector_ticket")
    app.router.add_post("/ui/redeem", redeem, name="inspector_redeem")
    app.router.add_get(r"/ui/{name:([a-z]{1,30}\.[a-z]{1,4})?}", file, name="inspector_file")
