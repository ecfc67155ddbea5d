"""Serves SubstrateService, health and reflection."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from nsp_client.v1 import service_pb2
from nsp_server.config import Config, Tls, address
from nsp_server.engine.service import Engine
from nsp_server.model.errors import Code, NspError, SetupError
from nsp_server.model.requests import MAX_REQUEST_BYTES
from nsp_server.rpc.interceptor import AccessInterceptor
from nsp_server.rpc.service import SubstrateService

_SERVICE = service_pb2.DESCRIPTOR.services_by_name["SubstrateService"]
# Replies under way get this long at shutdown. Watches, which never end, are then cut.
GRACE_S = 0.2
KEEPALIVE_MS = 10_000
MIN_CLIENT_PING_MS = 500


class RpcServer:
    def __init__(self, engine: Engine, config: Config) -> None:
        options = [
            # By default a second daemon would bind the same port without a word.
            ("grpc.so_reuseport", 0),
            ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ("grpc.max_allowed_incoming_connections", config.limits.connections),
            # A client that vanished without a word must not hold its watches for ever.
            ("grpc.keepalive_time_ms", KEEPALIVE_MS),
            ("grpc.keepalive_timeout_ms", KEEPALIVE_MS),
            ("grpc.http2.ping_timeout_ms", KEEPALIVE_MS),
            ("grpc.http2.max_pings_without_data", 0),
            # By default a client that pings more often than every five minutes is cut off.
            ("grpc.keepalive_permit_without_calls", 1),
            ("grpc.http2.min_ping_interval_without_data_ms", MIN_CLIENT_PING_MS),
        ]
        self._server = grpc.aio.server(interceptors=[AccessInterceptor(engine.guard)], options=options)
        self._server.add_generic_rpc_handlers([_handlers(SubstrateService(engine))])
        self._health = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection(
            [_SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server
        )
        where = address(config.host, config.grpc_port)
        try:
            if config.tls:
                self.port = self._server.add_secure_port(where, _credentials(config.tls))
            else:
                self.port = self._server.add_insecure_port(where)
        except RuntimeError as error:
            raise SetupError(
                f"Cannot listen for gRPC on {where}: the port is in use, perhaps by another NSP daemon. "
                "Stop that, or choose another port with --grpc-port."
            ) from error

    async def start(self) -> None:
        await self._health.set(_SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
        await self._server.start()

    async def close(self) -> None:
        await self._health.enter_graceful_shutdown()
        await self._server.stop(GRACE_S)


def _handlers(service: SubstrateService) -> grpc.GenericRpcHandler:
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
    for method in _SERVICE.methods:
        wrap = grpc.unary_stream_rpc_method_handler if method.server_streaming else grpc.unary_unary_rpc_method_handler
        handlers[method.name] = wrap(
            _parsing(getattr(service, method.name), getattr(service_pb2, method.input_type.name))
        )
    return grpc.method_handlers_generic_handler(_SERVICE.full_name, handlers)


def _parsing(method: Callable[[Any], Any], request_type: Any) -> Callable[[bytes, Any], Any]:
    """Parses inside the interceptor, so that a malformed request gets a proper refusal."""

    def handle(raw: bytes, _context: Any) -> Any:
        try:
            request = request_type.FromString(raw)
        except DecodeError as error:
            raise NspError(Code.INVALID_REQUEST, f"The request is malformed or nested too deeply: {error}.") from error
        return method(request)

    return handle


def _credentials(tls: Tls) -> grpc.ServerCredentials:
    pair = (Path(tls.private_key).read_bytes(), Path(tls.certificate).read_bytes())
    client_ca = Path(tls.client_ca).read_bytes() if tls.client_ca else None
    return grpc.ssl_server_credentials([pair], client_ca, require_client_auth=client_ca is not None)
