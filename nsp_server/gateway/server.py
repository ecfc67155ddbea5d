"""Serves the gateway."""

import ssl

from aiohttp import web

from nsp_server import VERSION
from nsp_server.config import Config, address
from nsp_server.engine.service import Engine
from nsp_server.model.errors import SetupError


class Gateway:
    port: int

    def __init__(self, engine: Engine, config: Config, grpc_port: int, tls: ssl.SSLContext | None) -> None:
        self._config = config
        self._tls = tls

        async def health(_: web.Request) -> web.Response:
            return web.json_response({"status": "ok", "version": VERSION, "grpc_port": grpc_port})

        app = web.Application()
        app.router.add_get("/substrate/v1/health", health)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)

    async def start(self) -> None:
        config = self._config
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, config.host, config.port, ssl_context=self._tls).start()
        except OSError as error:
            raise SetupError(
                f"Cannot listen for REST on {address(config.host, config.port)}: {error.strerror}. "
                "If another NSP daemon has the port, stop that, or choose another with --port."
            ) from error
        self.port = self._runner.addresses[0][1]

    async def close(self) -> None:
        await self._runner.cleanup()
