"""The messages of one watch, each kept under the size that stock WebSocket clients accept."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from msgspec import Raw, json, structs

from nsp_server.engine.reading import WatchEvent
from nsp_server.gateway import shapes
from nsp_server.model.state import Delta, Facets, Update

MAX_MESSAGE_BYTES = 2**20 - 1
# Of a message that cannot hold its whole change, each of the two lists of changes gets this much.
LIST_BYTES = 400_000

_T = TypeVar("_T")
_STATE_FIELD = b',"state":'


class Messages:
    def __init__(self, *, with_state: bool) -> None:
        self._with_state = with_state
        # The state is too large by at least this many bytes, and is not encoded again until it may have shed them.
        self._excess = 0

    def encode(self, event: WatchEvent) -> bytes:
        change = _change(event)
        message = json.encode(change)
        if len(message) > MAX_MESSAGE_BYTES:
            self._excess = 0
            return _shortened(change)
        if not self._with_state:
            return message
        has_every_old_value = not change.reason and len(change.changed_fields) == len(change.changed_keys)
        self._excess = self._excess - len(message) if has_every_old_value else 0
        if self._excess > 0:
            return message
        snapshot = event.snapshot()
        self._excess = len(shapes.values(snapshot.contents)) - MAX_MESSAGE_BYTES
        if self._excess > 0:
            return message
        whole = b"".join((message[:-1], _STATE_FIELD, shapes.encode_state(snapshot), b"}"))
        return whole if len(whole) <= MAX_MESSAGE_BYTES else message


def is_empty(update: Update) -> bool:
    contents = update.contents
    return isinstance(update, Delta) and not (contents.values or contents.removed or update.changed_facets)


def _change(event: WatchEvent) -> shapes.Change:
    update, contents = event.update, event.update.contents
    facet_names: Sequence[str]
    if isinstance(update, Delta):
        reason, keys, facet_names = None, [*contents.values, *contents.removed], update.changed_facets
    else:
        reason, keys, facet_names = update.reason, [c.path for c in event.changed_fields], Facets.__struct_fields__
    return shapes.Change(
        pid=update.facets.pid,
        app_id=update.facets.app_id,
        sequence=update.sequence,
        cursor=update.cursor,
        captured_at=shapes.moment(update.stamp.captured_at),
        reason=reason,
        changed_keys=keys,
        changed_fields=shapes.changed_fields(event.changed_fields),
        values=shapes.values(contents),
        removed_keys=contents.removed,
        facets={name: _facet(update.facets, name) for name in facet_names},
        complete=True,
    )


def _facet(facets: Facets, name: str) -> Any:
    if name == "runtime":
        return shapes.known_runtime(facets.runtime)
    return Raw(shapes.encode(shapes.actions(facets.actions))) if name == "actions" else getattr(facets, name)


def _shortened(change: shapes.Change) -> bytes:
    """Gives up old values first, and what a mirror of the state needs only if it must."""
    change = structs.replace(change, changed_fields=list(_first(change.changed_fields)))
    if len(message := json.encode(change)) <= MAX_MESSAGE_BYTES:
        return message
    keys = list(_first(change.changed_keys))
    return json.encode(
        structs.replace(change, changed_keys=keys, values={}, removed_keys=[], facets={}, complete=False)
    )


def _first(items: list[_T]) -> Iterator[_T]:
    room = LIST_BYTES
    for item in items:
        room -= len(json.encode(item)) + 1
        if room < 0:
            return
        yield item
