"""Fetches state: in pages when it is large, and as a delta when an earlier one is at hand."""

from typing import Any, TypedDict, TypeVar

from nsp_client import decoding, tree
from nsp_client.errors import NSPInvalidRequestError
from nsp_client.state import SubstrateState
from nsp_client.transport import Transport
from nsp_client.v1.service_pb2 import GetStateRequest
from nsp_client.v1.state_pb2 import ENCODING_MSGPACK, StateDelta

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


async def read_state(transport: Transport, app: Selector, *, fresh: bool, prefix: str = "") -> SubstrateState:
    return await Mirror(transport, app, prefix).refresh(fresh)


class Mirror:
    """The client's copy of the keys under a prefix, which deltas keep current."""

    def __init__(self, transport: Transport, app: Selector, prefix: str = "", state: SubstrateState | None = None):
        self._transport = transport
        self._app = app
        self._prefix = prefix
        self.state = state
        self._tree: tuple[SubstrateState, tree.Branch] | None = None

    async def refresh(self, fresh: bool) -> SubstrateState:
        held = self.state
        cursor = held.cursor if held else ""
        request = build(
            GetStateRequest, **self._app, fresh=fresh, prefix=self._prefix, cursor=cursor, encoding=ENCODING_MSGPACK
        )
        reply = await self._transport.call("GetState", request)
        if held and reply.HasField("delta"):
            return self.advance(held, reply.delta)
        pages = [reply.state]
        while reply.next_page_token:
            request.page_token = reply.next_page_token
            reply = await self._transport.call("GetState", request)
            pages.append(reply.state)
        return self.adopt(decoding.snapshot(pages), held)

    def advance(self, held: SubstrateState, delta: StateDelta) -> SubstrateState:
        new = decoding.advanced(held, delta)
        if self._tree and self._tree[0] is held and new.truncated == held.truncated:
            root = self._tree[1]
            tree.update(root, decoding.unpack(delta.packed_values), delta.removed_keys, new.truncated)
            self._tree = new, root
        return self.adopt(new, held)

    def adopt(self, state: SubstrateState, asked_from: SubstrateState | None = None) -> SubstrateState:
        """Replies to calls that overlap can arrive out of order, and the newer capture wins."""
        if self.state is None or self.state is asked_from or state.capture_id >= self.state.capture_id:
            self.state = state
        return self.state

    def tree(self) -> tree.Branch:
        """Built once; from then on it costs only what changes, and changes in place."""
        assert self.state is not None
        if self._tree is None or self._tree[0] is not self.state:
            self._tree = self.state, tree.grow(self.state.objects, self.state.truncated)
        return self._tree[1]
