"""Splits a state into messages that a client with stock limits can take.

Pages are kept as bytes. Joining two encoded messages merges them, so the large part is encoded once for each change
of the state, and only a small header for each reply.
"""

import secrets
import time
from collections.abc import Iterator
from itertools import islice

from google.protobuf.wrappers_pb2 import BytesValue
from msgspec import msgpack

from nsp_client.v1.state_pb2 import SubstrateState
from nsp_client.values import fill_map
from nsp_server.model.errors import Code, NspError
from nsp_server.model.state import Contents, Snapshot
from nsp_server.model.values import Value
from nsp_server.rpc import encoding

# With the actions, which the first page also holds, this stays under gRPC's default of 4 MiB.
PAGE_BYTES = 2_000_000
ENTRY_OVERHEAD = 16
# At four bytes a character, a piece of a string fits in a page.
STRING_PIECE = 400_000
CUTS_PER_PAGE = 100
TOKEN_LIFETIME_S = 60
MAX_OPEN_READS = 32


def pages(snapshot: Snapshot, *, packed: bool) -> list[bytes]:
    """Each is an encoded SubstrateState, framed as field 1 of a reply."""
    encoded = snapshot.contents.encoded
    if ("pages", packed) not in encoded:
        encoded["pages", packed] = list(_bodies(snapshot, packed))
    first, *rest = encoded["pages", packed]
    bodies = [encoding.header(snapshot).SerializeToString() + first, *rest]
    return [BytesValue(value=body).SerializeToString() for body in bodies]


def _bodies(snapshot: Snapshot, packed: bool) -> Iterator[bytes]:
    cuts = iter(snapshot.facets.truncated)
    page = SubstrateState(actions=encoding.actions(snapshot.facets.actions))
    page.truncated.extend(encoding.truncations(islice(cuts, CUTS_PER_PAGE)))
    for part, continued in _parts(snapshot.contents):
        if packed:
            page.packed_objects = part.packed()
        else:
            fill_map(page.objects, part.values)
        page.continued_keys.extend(continued)
        yield page.SerializeToString()
        page = SubstrateState()
    while batch := encoding.truncations(islice(cuts, CUTS_PER_PAGE)):
        page.truncated.extend(batch)
        if page.ByteSize() > PAGE_BYTES:
            yield page.SerializeToString()
            page = SubstrateState()
    if page.truncated:
        yield page.SerializeToString()


def _parts(contents: Contents) -> Iterator[tuple[Contents, list[str]]]:
    if len(contents.packed()) + ENTRY_OVERHEAD * len(contents.values) <= PAGE_BYTES:
        yield contents, []
        return
    values: dict[str, Value] = {}
    continued: list[str] = []
    room = PAGE_BYTES
    for key, whole in contents.values.items():
        is_long = type(whole) is str and len(whole) > STRING_PIECE
        pieces = [whole[at : at + STRING_PIECE] for at in range(0, len(whole), STRING_PIECE)] if is_long else [whole]
        for number, piece in enumerate(pieces):
            size = len(msgpack.encode((key, piece))) + ENTRY_OVERHEAD
            if number or size > room:
                yield Contents(values), continued
                values, continued, room = {}, [key] if number else [], PAGE_BYTES
            values[key] = piece
            room -= size
    yield Contents(values), continued


class OpenReads:
    """The later pages of states whose first page has been sent."""

    def __init__(self) -> None:
        self._reads: dict[str, tuple[str, float, list[bytes]]] = {}

    def open(self, key_id: str, all_pages: list[bytes]) -> str:
        """The token of the second page, or nothing if there is none."""
        if len(all_pages) == 1:
            return ""
        now = time.monotonic()
        self._reads = {name: read for name, read in list(self._reads.items())[1 - MAX_OPEN_READS :] if read[1] > now}
        name = secrets.token_hex(12)
        self._reads[name] = (key_id, now + TOKEN_LIFETIME_S, all_pages)
        return f"{name}.1"

    def page(self, key_id: str, token: str) -> tuple[bytes, str]:
        name, _, number = token.partition(".")
        owner, expires_at, all_pages = self._reads.get(name, ("", 0.0, []))
        if owner != key_id or expires_at < time.monotonic() or number not in map(str, range(len(all_pages))):
            raise NspError(
                Code.INVALID_REQUEST, "`page_token` is unknown or has expired. Read the state again without it."
            )
        following = int(number) + 1
        if following == len(all_pages):
            del self._reads[name]
            return all_pages[-1], ""
        return all_pages[int(number)], f"{name}.{following}"
