"""Turns refusals into HTTP."""

import logging
import math

from aiohttp import hdrs, web

from nsp_server.gateway import shapes
from nsp_server.model.errors import Code, NspError

STATUS = {
    Code.INVALID_REQUEST: 400,
    Code.INVALID_EXPRESSION: 400,
    Code.UNAUTHORIZED: 401,
    Code.FORBIDDEN: 403,
    Code.APP_NOT_FOUND: 404,
    Code.ACTION_NOT_AVAILABLE: 404,
    Code.EXECUTION_TIMEOUT: 408,
    Code.AMBIGUOUS_APP: 409,
    Code.TARGET_NOT_FOUND: 404,
    Code.AMBIGUOUS_TARGET: 409,
    Code.TARGET_BLOCKED: 409,
    Code.ATTACH_REFUSED: 409,
    Code.PRECONDITION_FAILED: 412,
    Code.TOO_LARGE: 413,
    Code.CONFIDENCE_TOO_LOW: 422,
    Code.IRREVERSIBLE_NOT_CONFIRMED: 422,
    Code.RATE_LIMITED: 429,
    Code.INTERNAL: 500,
    Code.PROBE_DETACHED: 503,
    Code.JOURNAL_UNAVAILABLE: 507,
}

_log = logging.getLogger(__name__)


def as_refusal(error: Exception) -> NspError:
    if isinstance(error, NspError):
        return error
    if isinstance(error, web.HTTPNotFound):
        return NspError(Code.INVALID_REQUEST, "There is no such route. /substrate/v1/openapi.json lists them.")
    if isinstance(error, web.HTTPMethodNotAllowed):
        return NspError(Code.INVALID_REQUEST, f"This route takes {error.headers[hdrs.ALLOW]}, not {error.method}.")
    if isinstance(error, web.HTTPClientError):
        return NspError(Code.INVALID_REQUEST, error.text or error.reason)
    _log.error("request failed", exc_info=error)
    return NspError(Code.INTERNAL, "NSP failed. The daemon's log has the cause.")


def body(refusal: NspError) -> bytes:
    # A message may quote a header, which need not be valid UTF-8.
    return shapes.encode(shapes.Error(refusal.code, refusal.message.encode(errors="replace").decode()))


def response(refusal: NspError, cause: Exception) -> web.Response:
    status = cause.status if isinstance(cause, web.HTTPClientError) else STATUS[refusal.code]
    reply = web.Response(body=body(refusal), status=status, content_type="application/json")
    if refusal.retry_after is not None:
        reply.headers[hdrs.RETRY_AFTER] = str(max(1, math.ceil(refusal.retry_after)))
    if isinstance(cause, web.HTTPMethodNotAllowed):
        reply.headers[hdrs.ALLOW] = cause.headers[hdrs.ALLOW]
    return reply
