"""A state as a model sees it: an outline first, then one part at a time."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any

from nsp_client.agents import tree
from nsp_client.agents.reply import DATA_BYTES, Reply, counted, listing
from nsp_client.agents.sketch import (
    clip,
    fitting_start,
    is_collection,
    is_container,
    is_list,
    members,
    need,
    quote,
    size,
    sketch,
    true_size,
)
from nsp_client.errors import NSPNotFoundError
from nsp_client.state import SubstrateState

SAMPLES = 2
ACTION_NAMES_BYTES = 500
KEY_BYTES = 400
# A line of the outline is worth having only with about this much room.
LEAST_LINE_BYTES = 90
LEAST_MEMBER_BYTES = 500
MAX_ITEMS_SURVEYED = 2000


def outline(state: SubstrateState) -> Reply:
    context = state.context
    facts = {"app": state.app_id, "name": state.app_name, "view": context.view, "url": context.url}
    head = [", ".join(f"{name}: {sketch(value, 160)}" for name, value in facts.items() if value)]
    if state.actions:
        head.append(f"actions: {clip(', '.join(islice(state.actions, 100)), ACTION_NAMES_BYTES)}")
    root = tree.grow(state.objects, state.truncated)
    room = DATA_BYTES - sum(size(line) + 1 for line in head)
    places = _places(root, room)
    advice = "… marks what is left out: get_state with a prefix or an expression reaches it, and search_state finds it."
    if len(places) < len(root):
        advice += f" {len(root) - len(places)} more roots are not shown: page=2 and on list every root."
    if not root:
        advice = "No data was found. If the app is still loading, try again."
    counts = f"{counted(len(state.objects), 'value')}, {counted(len(state.actions), 'action')}"
    return Reply(f"Outline of {counts}; confidence {state.confidence:.2f}.", head + _lines(places, room), advice)


def _places(root: tree.Branch, room: int) -> list[tuple[str, Any]]:
    """What gets a line of its own: the roots, and while there is room, the fields of the larger records."""
    places = [(str(name), value) for name, value in root.items()]

    def cost(some: list[tuple[str, Any]]) -> int:
        return sum(
            min(size(key), KEY_BYTES) + 4 + min(need(value, room, SAMPLES), LEAST_LINE_BYTES) for key, value in some
        )

    del places[room // 8 :]
    while cost(places) > room:
        del places[len(places) * 9 // 10 :]
    is_whole, left = len(places) == len(root), room - cost(places)
    for _ in range(4 if is_whole else 0):
        opened = []
        for key, value in places:
            fields = [(key, value)]
            if _is_large_record(value):
                inner = [(tree.child(key, name), item) for name, item in value.items()]
                # Half of the room is kept for the samples.
                if (extra := cost(inner) - cost(fields)) <= left - room // 2:
                    fields, left = inner, left - extra
            opened += fields
        places = opened
    return places


def _is_large_record(value: Any) -> bool:
    is_record = isinstance(value, tree.Branch) and not (value.cut or is_collection(value)) and len(value) < 100
    return is_record and need(value, 200) >= 200


def _lines(places: list[tuple[str, Any]], room: int) -> list[str]:
    lines = [f"{clip(key, KEY_BYTES)}{_shape(value)} = " for key, value in places]
    left = room - sum(size(line) + 1 for line in lines)
    by_need = sorted(range(len(places)), key=lambda index: need(places[index][1], room, SAMPLES))
    for done, index in enumerate(by_need):
        written = sketch(places[index][1], max(left // (len(places) - done), 24), SAMPLES)
        lines[index] += written
        left -= size(written)
    while left < 0:
        left += size(lines.pop()) + 1
    return lines


def _shape(value: Any) -> str:
    """A collection's true length, and the fields that its first members lack."""
    if not (is_container(value) and is_collection(value) and true_size(value) > SAMPLES):
        return ""
    records = [item for _, item in islice(members(value), MAX_ITEMS_SURVEYED) if isinstance(item, dict)]
    sampled = {name for record in records[:SAMPLES] for name in record}
    others = dict.fromkeys(str(name) for record in records for name in record if name not in sampled)
    also = f"; some also have {clip(', '.join(islice(others, 20)), 60)}" if others else ""
    return f" ({'list' if is_list(value) else 'map'} of {true_size(value)}{also})"


def roots(state: SubstrateState, page: int) -> Reply:
    """The pages that follow the outline."""
    root = tree.grow(state.objects, state.truncated)
    lines = (f"{clip(str(name), KEY_BYTES)} = {sketch(value, 200, SAMPLES)}" for name, value in root.items())
    return listing("root", len(root), lines, page, first_page=2)


def part(state: SubstrateState, prefix: str, page: int) -> Reply:
    """A page of what lies under the prefix. `state` holds just the keys that start with it."""
    root = tree.grow(state.objects, state.truncated)
    segments = tree.split(prefix)
    try:
        node = tree.find(root, segments)
    except KeyError:
        # The prefix ends part of the way through a name.
        node, segments = tree.find(root, segments[:-1]), segments[:-1]
    key = tree.join(segments)
    if isinstance(node, str):
        return _text(key, node, page)
    if not (is_container(node) and node):
        return Reply("", [f"{clip(key, KEY_BYTES)} = {sketch(node, DATA_BYTES)}"])
    room = min(max(DATA_BYTES // len(node), LEAST_MEMBER_BYTES), DATA_BYTES - KEY_BYTES - 10)
    lines = (f"{clip(tree.child(key, name), KEY_BYTES)} = {sketch(item, room)}" for name, item in members(node))
    beyond = "Those past the last page are reached by their own prefix." if true_size(node) > len(node) else ""
    return listing("item" if is_list(node) else "key", true_size(node), lines, page, beyond)


def _text(key: str, text: str, page: int) -> Reply:
    label = f"{clip(key, KEY_BYTES)} = "
    room = DATA_BYTES - KEY_BYTES - 10

    def pieces() -> Iterator[tuple[int, str]]:
        start = 0
        while start < len(text) or not start:
            piece = fitting_start(text[start : start + room], room)
            yield start, piece
            start += len(piece) or 1

    start, piece = next(islice(pieces(), page - 1, None), (len(text), ""))
    end, total = start + len(piece), true_size(text)
    if len(piece) == total:
        return Reply("", [label + quote(piece)])
    more = f"For more, pass page={page + 1}." if end < len(text) else ""
    return Reply(f"Characters {start} to {end} of {total}.", [label + quote(piece)], more)


def no_such_key(state: SubstrateState, prefix: str) -> NSPNotFoundError:
    node, reached = tree.grow(state.objects), ""
    for segment in tree.split(prefix):
        if not isinstance(node.get(segment), tree.Branch):
            break
        node, reached = node[segment], tree.child(reached, segment)
    names = [tree.child(reached, name) for name in islice(node, 1000)]
    nearest = ", ".join(get_close_matches(prefix[:200], names, n=3, cutoff=0))
    hint = f" Nearest: {nearest}." if nearest else ""
    return NSPNotFoundError(f"No key starts with `{prefix}`.{hint}", "key_not_found")
