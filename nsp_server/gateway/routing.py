"""What a route that needs a key is, and the steps that all such routes share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from msgspec import Struct

from nsp_server.access.keys import Key
from nsp_server.engine.service import Engine
from nsp_server.gateway import parsing, shapes

BASE = "/substrate/v1"
KEY_HEADER = "X-Substrate-Key"


@dataclass(slots=True)
class Call:
    engine: Engine
    key: Key
    http: web.Request


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    name: str
    summary: str
    asks: type[Struct]
    # None where the answer has a format of its own.
    answers: type[Struct] | None
    handle: Callable[[Call, Any], Awaitable[Struct | web.StreamResponse]]
    content_type: str = "application/json"

    async def serve(self, engine: Engine, request: web.Request) -> web.StreamResponse:
        key = engine.guard.authenticate(request.headers.get(KEY_HEADER))
        if self.method == "POST":
            asked = await parsing.from_body(request, self.asks)
        else:
            asked = parsing.from_url(request, self.asks)
        answer = await self.handle(Call(engine, key, request), asked)
        return as_json(shapes.encode(answer)) if isinstance(answer, Struct) else answer


def as_json(encoded: bytes) -> web.Response:
    return web.Response(body=encoded, content_type="application/json")
