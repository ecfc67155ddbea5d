"""Authenticates each call, counts it, and turns the engine's refusals into gRPC's."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from contextvars import ContextVar
from typing import Any, NoReturn

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode
from grpc_interceptor import AsyncServerInterceptor
from grpc_status import rpc_status

from nsp_server import metrics
from nsp_server.access.guard import Guard
from nsp_server.access.keys import Key
from nsp_server.model.errors import Code, NspError

# The message travels twice in the trailers, which stock clients limit to 8 KB.
MAX_MESSAGE_BYTES = 1500

CALLER: ContextVar[Key] = ContextVar("caller")

_STATUS = {
    Code.INVALID_REQUEST: StatusCode.INVALID_ARGUMENT,
    Code.INVALID_EXPRESSION: StatusCode.INVALID_ARGUMENT,
    Code.UNAUTHORIZED: StatusCode.UNAUTHENTICATED,
    Code.FORBIDDEN: StatusCode.PERMISSION_DENIED,
    Code.APP_NOT_FOUND: StatusCode.NOT_FOUND,
    Code.ACTION_NOT_AVAILABLE: StatusCode.NOT_FOUND,
    Code.EXECUTION_TIMEOUT: StatusCode.DEADLINE_EXCEEDED,
    Code.AMBIGUOUS_APP: StatusCode.FAILED_PRECONDITION,
    Code.TARGET_NOT_FOUND: StatusCode.NOT_FOUND,
    Code.AMBIGUOUS_TARGET: StatusCode.FAILED_PRECONDITION,
    Code.TARGET_BLOCKED: StatusCode.FAILED_PRECONDITION,
    Code.ATTACH_REFUSED: StatusCode.FAILED_PRECONDITION,
    Code.PRECONDITION_FAILED: StatusCode.FAILED_PRECONDITION,
    Code.TOO_LARGE: StatusCode.RESOURCE_EXHAUSTED,
    Code.CONFIDENCE_TOO_LOW: StatusCode.FAILED_PRECONDITION,
    Code.IRREVERSIBLE_NOT_CONFIRMED: StatusCode.FAILED_PRECONDITION,
    Code.RATE_LIMITED: StatusCode.RESOURCE_EXHAUSTED,
    Code.PROBE_DETACHED: StatusCode.UNAVAILABLE,
    Code.JOURNAL_UNAVAILABLE: StatusCode.RESOURCE_EXHAUSTED,
    Code.INTERNAL: StatusCode.INTERNAL,
}

_log = logging.getLogger(__name__)


class AccessInterceptor(AsyncServerInterceptor):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._handlers: dict[str, Any] = {}

    async def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        """Wraps each method once, where the base class would at every call."""
        method = handler_call_details.method
        if (handler := self._handlers.get(method)) is None:
            if method.startswith("/grpc.health."):
                return await continuation(handler_call_details)
            if handler := await super().intercept_service(continuation, handler_call_details):  # type: ignore[no-untyped-call]
                self._handlers[method] = handler
        return handler

    async def intercept(
        self, method: Callable[..., Any], request_or_iterator: Any, context: Any, method_name: str
    ) -> Any:
        try:
            secret = next((value for name, value in context.invocation_metadata() if name == "x-substrate-key"), None)
            CALLER.set(self._guard.authenticate(secret))
            reply = method(request_or_iterator, context)
            if hasattr(reply, "__aiter__"):
                return _guarded(reply, context, method_name)
            reply = await reply
        except Exception as error:
            await _abort(error, context, method_name)
        metrics.requests("grpc", method_name, "ok").inc()
        return reply


async def _guarded(replies: Any, context: Any, method_name: str) -> AsyncIterator[Any]:
    metrics.requests("grpc", method_name, "ok").inc()
    try:
        async with aclosing(replies):
            async for reply in replies:
                yield reply
    except Exception as error:
        await _abort(error, context, method_name)


async def _abort(error: Exception, context: Any, method_name: str) -> NoReturn:
    if isinstance(error, grpc.aio.AbortError):
        raise error
    if not isinstance(error, NspError):
        _log.error("request failed", exc_info=error, extra={"method": method_name})
        error = NspError(Code.INTERNAL, "NSP failed. The daemon's log has the cause.")
    metrics.requests("grpc", method_name, error.code).inc()
    message = error.message.encode(errors="replace")[:MAX_MESSAGE_BYTES].decode(errors="ignore")
    status = status_pb2.Status(code=_STATUS[error.code].value[0], message=message)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=error.code, domain="nsp.v1"))
    if error.retry_after is not None:
        retry = error_details_pb2.RetryInfo()
        retry.retry_delay.FromNanoseconds(int(error.retry_after * 1e9))
        status.details.add().Pack(retry)
    await context.abort_with_status(rpc_status.to_status(status))
    raise AssertionError("abort returned")
