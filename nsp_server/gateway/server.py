"""Serves the gateway: the listening socket, and what stands before every route."""

import asyncio
import logging
import ssl
from functools import partial
from typing import cast

from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from nsp_server import VERSION, metrics
from nsp_server.config import Config, address
from nsp_server.engine.service import Engine
from nsp_server.gateway import errors, inspector, origins, shapes
from nsp_server.gateway.routes import ROUTES
from nsp_server.gateway.routing import BASE, as_json
from nsp_server.model.errors import Code, NspError, SetupError
from nsp_server.model.requests import MAX_REQUEST_BYTES

# Room for the longest `prefix`, percent-encoded.
MAX_URL_BYTES = 65_536
IDLE_TIMEOUT_S = 120
BACKLOG = 1024
# Replies under way get this long at shutdown. Watches, which never end, are then cut.
GRACE_S = 0.2

_log = logging.getLogger(__name__)
# Malformed HTTP is the client's fault, and logging it would let one without a key fill the log.
_log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


class Gateway:
    port: int

    def __init__(self, engine: Engine, config: Config, grpc_port: int, tls: ssl.SSLContext | None) -> None:
        self._config = config
        self._tls = tls
        self._hosts = frozenset(host.lower() for host in (config.host, *config.allowed_hosts)) - {"0.0.0.0", "::"}
        self._listener: asyncio.Server | None = None

        async def health(_: web.Request) -> web.Response:
            return as_json(shapes.encode(shapes.Health("ok", VERSION, grpc_port)))

        app = web.Application(client_max_size=MAX_REQUEST_BYTES, middlewares=[self._admit])
        app.on_response_prepare.append(_keep_private)
        app.router.add_get(f"{BASE}/health", health, name="health")
        for route in ROUTES:
            app.router.add_route(route.method, BASE + route.path, partial(route.serve, engine), name=route.name)
            if route.name == "metrics":
                # Where Prometheus looks by default.
                app.router.add_route(route.method, route.path, partial(route.serve, engine), name="default_metrics")
        inspector.mount(app, engine)
        self._runner = web.AppRunner(
            app,
            logger=_log,
            access_log=None,
            shutdown_timeout=GRACE_S,
            # A client that has gone must not go on holding a waiter's or a watcher's place.
            handler_cancellation=True,
            keepalive_timeout=IDLE_TIMEOUT_S,
            max_line_size=MAX_URL_BYTES,
            auto_decompress=False,
        )

    async def start(self) -> None:
        config = self._config
        await self._runner.setup()
        try:
            self._listener = await asyncio.get_running_loop().create_server(
                self._accept, config.host, config.port, ssl=self._tls, backlog=BACKLOG
            )
        except OSError as error:
            raise SetupError(
                f"Cannot listen for REST on {address(config.host, config.port)}: {error.strerror}. "
                "If another NSP daemon has the port, stop that, or choose another with --port."
            ) from error
        self.port = self._listener.sockets[0].getsockname()[1]

    async def close(self) -> None:
        if self._listener:
            self._listener.close()
        await self._runner.cleanup()

    def _accept(self) -> asyncio.BaseProtocol:
        server, most = cast(web.Server, self._runner.server), self._config.limits.connections
        return server() if len(server.connections) < most else _OneTooMany(most)

    @web.middleware
    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        code = "ok"
        try:
            origins.check(request, self._hosts)
            return await handler(request)
        except web.HTTPRedirection:
            raise
        except ConnectionResetError:
            # The client has left, and nobody will read this.
            return web.Response(status=400)
        except Exception as error:
            refusal = errors.as_refusal(error)
            code = refusal.code
            return errors.response(refusal, error)
        finally:
            metrics.requests("rest", request.match_info.route.name or "other", code).inc()


async def _keep_private(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.setdefault(hdrs.CACHE_CONTROL, "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"


class _OneTooMany(asyncio.Protocol):
    """Refuses a connection past the limit without waiting for its request."""

    # Closing at once would reset a client that is still sending, before it has read why.
    LINGER_S = 0.5

    def __init__(self, most: int) -> None:
        message = f"The gateway already has {most} connections. Close some, or raise `limits.connections`."
        self._body = errors.body(NspError(Code.RATE_LIMITED, message))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        cast(asyncio.Transport, transport).write(
            b"HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\nRetry-After: 1\r\n"
            b"Connection: close\r\nContent-Length: %d\r\n\r\n%b" % (len(self._body), self._body)
        )
        asyncio.get_running_loop().call_later(self.LINGER_S, transport.close)
