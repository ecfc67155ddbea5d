"""Snapshots and deltas, for reads and for watches."""

import re
from collections.abc import AsyncGenerator, Callable
from contextlib import ExitStack

from msgspec import Struct, structs

from nsp_server.engine.sources.source import Source
from nsp_server.engine.subject import Subject
from nsp_server.model import keys
from nsp_server.model.capture import Cut
from nsp_server.model.ledger import Ledger
from nsp_server.model.requests import StateRequest, WatchRequest
from nsp_server.model.state import Contents, Delta, Facets, FieldChange, Snapshot, SnapshotReason

# A prefix that covers more cut places than this leaves the rest listed in `truncated`.
MAX_FETCHES = 64
MAX_CUTS_IN_DELTA = 2000

_REST_OF_SEGMENT = re.compile(r"[\w$]*+\]?")


class WatchEvent(Struct, frozen=True):
    update: Snapshot | Delta
    # The whole state that `update` leads to. Call it before awaiting anything.
    snapshot: Callable[[], Snapshot]
    # With old values, if they were asked for.
    changed_fields: list[FieldChange]


def _concerns(cut: Cut, prefix: str) -> bool:
    return cut.path.startswith(prefix) or keys.contains(cut.path, prefix)


def _is_fetched(cut: Cut, prefix: str) -> bool:
    """Machinery is read only when it is named, so that a prefix above it gives the app's data alone."""
    return (
        keys.contains(cut.path, prefix)
        if cut.reason == "machinery"
        else cut.reason not in ("unreadable", "unsupported")
    )


def _facets(ledger: Ledger, prefix: str) -> Facets:
    facets = ledger.facets
    if not (prefix and facets.truncated):
        return facets
    return structs.replace(facets, truncated=tuple(cut for cut in facets.truncated if _concerns(cut, prefix)))


def snapshot(source: Source, ledger: Ledger, prefix: str, reason: SnapshotReason, *, cache_hit: bool) -> Snapshot:
    return Snapshot(
        facets=_facets(ledger, prefix),
        stamp=source.stamp,
        cache_hit=cache_hit,
        sequence=ledger.sequence,
        cursor=ledger.cursor,
        contents=ledger.contents(prefix),
        reason=reason,
    )


def since(
    source: Source, ledger: Ledger, cursor: str, prefix: str = "", *, cache_hit: bool = False
) -> Snapshot | Delta:
    """The delta from the cursor, or a snapshot that says why there is none."""
    if (sequence := ledger.sequence_of(cursor)) is None:
        reason = SnapshotReason.RESTARTED if cursor else SnapshotReason.INITIAL
        return snapshot(source, ledger, prefix, reason, cache_hit=cache_hit)
    if (contents := ledger.changes_since(sequence, prefix)) is None:
        return snapshot(source, ledger, prefix, SnapshotReason.HISTORY_GONE, cache_hit=cache_hit)
    changed_facets = ledger.facets_changed_since(sequence)
    too_many_cuts = "truncated" in changed_facets and len(ledger.facets.truncated) > MAX_CUTS_IN_DELTA
    if too_many_cuts or not contents.fits_one_message():
        return snapshot(source, ledger, prefix, SnapshotReason.LARGE_CHANGE, cache_hit=cache_hit)
    return Delta(
        facets=_facets(ledger, prefix),
        stamp=source.stamp,
        cache_hit=cache_hit,
        sequence=ledger.sequence,
        cursor=ledger.cursor,
        contents=contents,
        changed_facets=changed_facets,
    )


async def read(subject: Subject, request: StateRequest) -> Snapshot | Delta:
    source = subject.tracker.source_of(request.prefix)
    ledger = subject.ledger(source)
    prefix = request.prefix
    cache_hit = await source.refresh_prefix(prefix, fresh=request.fresh)
    cuts = [cut for cut in _facets(ledger, prefix).truncated if _is_fetched(cut, prefix)] if prefix else []
    if not cuts:
        return since(source, ledger, request.cursor, prefix, cache_hit=cache_hit)
    state = snapshot(source, ledger, prefix, SnapshotReason.INITIAL, cache_hit=False)
    values, truncated = state.contents.values, state.facets.truncated
    for subtree in list(dict.fromkeys(_subtree(cut, prefix) for cut in cuts))[:MAX_FETCHES]:
        fetched, fetched_cuts = await source.fetch(subtree)
        if fetched or fetched_cuts:
            values = {key: value for key, value in values.items() if not keys.contains(subtree, key)}
            values.update((key, value) for key, value in fetched.items() if key.startswith(prefix))
            kept = (
                cut for cut in truncated if not (keys.contains(subtree, cut.path) or keys.contains(cut.path, subtree))
            )
            truncated = (*kept, *(cut for cut in fetched_cuts if _concerns(cut, prefix)))
    facets = structs.replace(state.facets, truncated=truncated)
    return structs.replace(state, facets=facets, contents=Contents(values), cursor="")


def _subtree(cut: Cut, prefix: str) -> str:
    """The smallest subtree that holds all that the prefix wants of this cut."""
    if not cut.path.startswith(prefix):
        return keys.leading(prefix)
    if prefix.endswith((".", "[")) and keys.is_valid(prefix[:-1]):
        return prefix[:-1]
    rest = _REST_OF_SEGMENT.match(cut.path, len(prefix))
    subtree = cut.path[: rest.end()] if rest else ""
    return subtree if keys.is_valid(subtree) else cut.path


async def watch(
    subject: Subject, request: WatchRequest, check_key: Callable[[], None], *, with_old_values: bool
) -> AsyncGenerator[WatchEvent, None]:
    """Nothing is queued: each event is made when the reader is ready for it, so a slow one gets merged deltas."""
    source = subject.tracker.source_of(request.prefix)
    ledger, prefix = subject.ledger(source), request.prefix
    await source.refresh(fresh=False)

    def whole() -> Snapshot:
        return snapshot(source, ledger, prefix, SnapshotReason.INITIAL, cache_hit=False)

    with ExitStack() as stack:
        stack.enter_context(source.poller.following())
        baseline = stack.enter_context(ledger.baseline()) if with_old_values else None
        update = since(source, ledger, request.cursor, prefix)
        yield WatchEvent(update, whole, [])
        while True:
            await subject.tracker.change_after({ledger: update.sequence})
            check_key()
            update = since(source, ledger, update.cursor, prefix)
            if (
                isinstance(update, Snapshot)
                or update.changed_facets
                or update.contents.values
                or update.contents.removed
            ):
                changed_fields = baseline.changes(prefix) if baseline else []
                if baseline:
                    baseline.restart()
                yield WatchEvent(update, whole, changed_fields)
