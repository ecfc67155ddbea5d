"""Shows each hit of a search with what is around it: its line of the screen, or its record."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

from nsp_client import tree
from nsp_client.agents.reply import DATA_BYTES, KEY_BYTES, Reply, counted, listing
from nsp_client.agents.screen_lines import Line, described, lines_of, written
from nsp_client.agents.screen_views import total
from nsp_client.agents.sketch import SAMPLES, clip, is_collection, is_container, need, quote, sketch
from nsp_client.errors import NSPError
from nsp_client.results import SearchHit
from nsp_client.screen import ScreenState
from nsp_client.session import NSPSession

MOST_HITS = 500
MOST_LINES = 60
RECORD_BYTES = 600
TEXT_BYTES = 300
# A member of a collection that is larger than this holds records, rather than being one.
MAX_RECORD_NEED = 2500
# Each record that the state does not hold costs a trip into the app.
MAX_FETCHED_RECORDS = 5
MAX_CONTROLS_IN_LINE = 8

# Only the lines of the page that was asked for are written.
_Writer: TypeAlias = Callable[[], str]


async def search(session: NSPSession, query: str, prefix: str, page: int) -> Reply:
    found = await session.search(query, prefix=prefix, limit=MOST_HITS)
    kinds = {"screen" if hit.kind == "control" or hit.key == "screen.text" else hit.kind for hit in found.hits}
    screen = _ScreenHits(await session.screen.read(), query) if "screen" in kinds else None
    if kinds & {"key", "value"}:
        await session.refresh()
    # By the position of a line of the screen, or else by key.
    writers: dict[object, _Writer] = {}
    fetched = 0
    for hit in found.hits:
        if hit.kind == "action":
            writers[hit.kind, hit.key] = partial(clip, f"action {hit.key}: {hit.description}", RECORD_BYTES)
        elif screen and (hit.kind == "control" or hit.key == "screen.text"):
            writers.update(screen.writers(hit))
        else:
            root = session.tree
            if not _holds(root, hit.key) and (fetched := fetched + 1) <= MAX_FETCHED_RECORDS:
                root = await _fetch_record(session, hit.key)
            place, writer = _in_model(root, hit, query)
            writers.setdefault(place, writer)
    notes = [f"Only the best {MOST_HITS} of {found.total} hits are listed."] * (found.total > len(found.hits))
    if found.unsearched:
        notes.append(f"The search did not reach {counted(len(found.unsearched), 'cut part')}; an expression does.")
    # What is on the screen is most likely what was wanted, and a model may hold many copies of it.
    places = sorted(writers, key=lambda place: not isinstance(place, int))
    on_screen = [writers[place]() for place in places[:MOST_LINES] if isinstance(place, int)]
    room = min(total(on_screen) + RECORD_BYTES + 100, DATA_BYTES) if on_screen else DATA_BYTES
    lines = (writers[place]() for place in places)
    return listing("match", len(places), lines, page, " ".join(notes), "matches", room=room)


class _ScreenHits:
    def __init__(self, screen: ScreenState, query: str) -> None:
        self._screen = screen
        self._words = query.casefold().split()
        self._lines = lines_of(screen)
        self._positions = {ref: position for position, line in enumerate(self._lines) for ref in line.refs.split()}

    def writers(self, hit: SearchHit) -> Iterator[tuple[object, _Writer]]:
        """The daemon gives one hit for all of the text, and each line that has the words is shown."""
        if hit.kind != "control":
            for position, line in enumerate(self._lines):
                if all(word in line.text.casefold() for word in self._words):
                    yield position, partial(self._write, line)
        elif hit.key in self._positions:
            line = self._lines[position := self._positions[hit.key]]
            if len(line.refs.split()) > MAX_CONTROLS_IN_LINE:
                yield hit.key, lambda: described(self._screen.control(hit.key))
            else:
                yield position, partial(self._write, line)

    def _write(self, line: Line) -> str:
        start = line.text.casefold().find(self._words[0]) - TEXT_BYTES // 3
        if len(line.text) > TEXT_BYTES and start > 0:
            line = Line(f"…{line.text[start:]}", line.refs)
        return clip(written(self._screen, line, TEXT_BYTES), DATA_BYTES // 3)


def _holds(root: tree.Branch, key: str) -> bool:
    try:
        tree.find(root, tree.split(key))
    except KeyError:
        return False
    return True


async def _fetch_record(session: NSPSession, key: str) -> tree.Branch:
    with suppress(NSPError):
        state = await session.read(tree.join(tree.split(key)[:-1]) or key)
        return tree.grow(state.objects, state.truncated)
    return tree.Branch()


def _in_model(root: tree.Branch, hit: SearchHit, query: str) -> tuple[str, _Writer]:
    key = clip(hit.key, KEY_BYTES)
    note = f"  // {clip(hit.description, 200)}" if hit.description.startswith("and ") else ""
    if not _holds(root, hit.key):
        is_branch = hit.value is None and bool(hit.description)
        return hit.key, lambda: f"{key} = {'{…}' if is_branch else sketch(hit.value, RECORD_BYTES)}{note}"
    if hit.kind == "key":
        return hit.key, lambda: f"{key} = {sketch(tree.find(root, tree.split(hit.key)), RECORD_BYTES, SAMPLES)}{note}"
    place, record = _record_around(root, hit.key)

    def write() -> str:
        shown = sketch(record, RECORD_BYTES, None if need(record, RECORD_BYTES) < RECORD_BYTES else SAMPLES)
        is_in_view = all(quote(word)[1:-1] in f"{place} {shown}".casefold() for word in query.casefold().split())
        return f"{clip(place, KEY_BYTES)} = {shown}" + (
            "" if is_in_view else f"  // {key} has {sketch(hit.value, 800)}"
        )

    return place, write


def _record_around(root: tree.Branch, key: str) -> tuple[str, Any]:
    """The outermost member of a collection that is small enough to be one record; failing that, the value itself."""
    node: Any = root
    place = ""
    for segment in tree.split(key):
        is_member = node is not root and is_collection(node)
        node, place = node[segment], tree.child(place, segment)
        if is_member and is_container(node) and need(node, MAX_RECORD_NEED, 5) < MAX_RECORD_NEED:
            break
    return place, node
