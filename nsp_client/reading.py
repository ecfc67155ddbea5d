"""Fetches state: in pages when it is large, and as a delta when an earlier one is at hand."""

from typing import Any, TypedDict, TypeVar

from nsp_client import decoding
from nsp_client.errors import NSPInvalidRequestError
from nsp_client.state import SubstrateState
from nsp_client.transport import Transport
from nsp_client.v1.service_pb2 import GetStateRequest
from nsp_client.v1.state_pb2 import ENCODING_MSGPACK

_M = TypeVar("_M")


class Selector(TypedDict, total=False):
    pid: int
    app_id: str
    window_id: str


def select(app: int | str, window_id: str | None = None) -> Selector:
    """A pid, as a number or as digits, or an app id."""
    if isinstance(app, int) or (app.isascii() and app.isdigit()):
        return Selector(pid=int(app), window_id=window_id or "")
    return Selector(app_id=app, window_id=window_id or "")


def build(message: type[_M], **fields: Any) -> _M:
    try:
        return message(**fields)
    except (TypeError, ValueError) as error:
        raise NSPInvalidRequestError(f"An argument has the wrong type or range: {error}.", "invalid_request") from error


async def read_state(
    transport: Transport, app: Selector, *, fresh: bool, prefix: str = "", held: SubstrateState | None = None
) -> SubstrateState:
    cursor = held.cursor if held else ""
    request = build(GetStateRequest, **app, fresh=fresh, prefix=prefix, cursor=cursor, encoding=ENCODING_MSGPACK)
    reply = await transport.call("GetState", request)
    if held and reply.HasField("delta"):
        return decoding.advanced(held, reply.delta)
    pages = [reply.state]
    while reply.next_page_token:
        request.page_token = reply.next_page_token
        reply = await transport.call("GetState", request)
        pages.append(reply.state)
    return decoding.snapshot(pages)
