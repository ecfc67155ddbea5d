"""A whole state in about 4 KB: shapes, true lengths and a few samples."""

from itertools import accumulate, islice, takewhile
from typing import Any, NamedTuple

from nsp_client import tree
from nsp_client.agents.reply import DATA_BYTES, KEY_BYTES, Reply, counted, listing
from nsp_client.agents.sketch import (
    SAMPLES,
    clip,
    is_collection,
    is_container,
    is_list,
    members,
    need,
    size,
    sketch,
    true_size,
)
from nsp_client.state import ActionSchema, SubstrateState, ranked

ACTION_NAMES_BYTES = 400
# A line is worth having only with about this much room for its value.
LEAST_LINE_BYTES = 36
MAX_MACHINERY_LINES = 3
MAX_OPENED = 12
MAX_ITEMS_SURVEYED = 500


class _Place(NamedTuple):
    """What gets a line of its own."""

    key: str
    value: Any
    # How many values lie under it.
    weight: int


def identity(state: SubstrateState) -> str:
    context = state.context
    facts = {"app": state.app_id, "name": state.app_name, "view": context.view, "url": context.url}
    return ", ".join(f"{name}: {sketch(value, 160)}" for name, value in facts.items() if value)


def outline(state: SubstrateState, root: tree.Branch | None = None, room: int = DATA_BYTES) -> Reply:
    """With `root`, the state's tree, the time does not grow with the state. The first line is the app's identity."""
    head = [identity(state)]
    if actions := ranked(state.actions.values()):
        head.append(_action_names(actions, min(ACTION_NAMES_BYTES, room // 4)))
    # A cut shows in its own line, by its true size.
    cut = {each.path for each in state.truncated} if state.unread else set()
    if unread := [f"{each.what} ({each.why})" for each in state.unread if each.what not in cut]:
        head.append(f"not read: {clip('; '.join(unread[:5]), room // 8)}")
    root = tree.grow(state.objects, state.truncated) if root is None else root
    fields = _fields("", root)
    if len(machinery := [place.key for place in fields if _is_machinery(place.value)]) > MAX_MACHINERY_LINES:
        head.append(f"machinery, in {len(machinery)} roots: {clip(', '.join(machinery), room // 16)}")
        fields = [place for place in fields if not _is_machinery(place.value)]
    room -= sum(size(line) + 1 for line in head)
    places = _largest_that_fit(fields, room)
    opened = _opened(places, room)
    lines = _lines(opened, room)
    advice = "… marks what is left out: get_state with a prefix or an expression reaches it, and search_state finds it."
    if len(places) < len(fields) or len(lines) < len(opened):
        advice += f" Some parts did not fit: page=2 and on list all {counted(len(root), 'root')}."
    if not root:
        advice = "No data was found. If the app is still loading, try again."
    counts = f"{counted(len(state.objects), 'value')}, {counted(len(actions), 'action')}"
    return Reply(f"Outline of {counts}; confidence {state.confidence:.2f}.", head + lines, advice)


def roots(root: tree.Branch, page: int) -> Reply:
    """The pages that follow the outline."""
    lines = (f"{clip(str(name), KEY_BYTES)} = {sketch(value, 200, SAMPLES)}" for name, value in root.items())
    return listing("root", len(root), lines, page, first_page=2)


def _action_names(actions: list[ActionSchema], room: int) -> str:
    return f"actions: {clip(', '.join(action.name for action in actions[:room]), room)}"


def _fields(key: str, branch: tree.Branch) -> list[_Place]:
    return [_Place(tree.child(key, name), value, tree.weight(value)) for name, value in branch.items()]


def _is_machinery(value: Any) -> bool:
    return getattr(value, "cut", "") == "machinery" and not value


def _cost(place: _Place) -> int:
    return min(size(place.key), KEY_BYTES) + 4 + min(need(place.value, LEAST_LINE_BYTES, SAMPLES), LEAST_LINE_BYTES)


def _largest_that_fit(places: list[_Place], room: int) -> list[_Place]:
    largest_first = sorted(places, key=lambda place: -place.weight)
    totals = takewhile(lambda total: total <= room, accumulate(map(_cost, largest_first)))
    kept = {place.key for place, _ in zip(largest_first, totals, strict=False)}
    return [place for place in places if place.key in kept]


def _opened(places: list[_Place], room: int) -> list[_Place]:
    """Gives the fields of the largest records their own lines, while a third of the room is left for samples."""
    left, tried = room * 2 // 3 - sum(map(_cost, places)), set()
    for _ in range(MAX_OPENED):
        records = [place for place in places if place.key not in tried and _is_large_record(place.value)]
        if not records:
            break
        largest = max(records, key=lambda place: place.weight)
        tried.add(largest.key)
        fields = _fields(largest.key, largest.value)
        # Beside a much larger part, a small one is not worth the room.
        is_minor = largest.weight * 20 < max(place.weight for place in places)
        if not is_minor and (extra := sum(map(_cost, fields)) - _cost(largest)) <= left:
            position = [place.key for place in places].index(largest.key)
            places, left = [*places[:position], *fields, *places[position + 1 :]], left - extra
    return places


def _is_large_record(value: Any) -> bool:
    is_record = isinstance(value, tree.Branch) and not (value.cut or is_collection(value)) and len(value) < 100
    return is_record and need(value, 200) >= 200


def _lines(places: list[_Place], room: int) -> list[str]:
    """A larger part gets more of the room, and what one does not use goes to the rest."""
    lines = [f"{clip(place.key, KEY_BYTES)}{_shape(place)} = " for place in places]
    shares = [(place.weight + 10) ** 0.4 for place in places]
    left, shares_left = room - sum(size(line) + 1 for line in lines), sum(shares)
    for index in sorted(range(len(places)), key=lambda index: need(places[index].value, room, SAMPLES) / shares[index]):
        written = sketch(places[index].value, max(int(left * shares[index] / shares_left), 24), SAMPLES)
        lines[index] += written
        left, shares_left = left - size(written), shares_left - shares[index]
    while left < 0 and lines:
        left += size(lines.pop()) + 1
    return lines


def _shape(place: _Place) -> str:
    """A collection's true length and the fields that its first members lack, or how much a large record holds."""
    value = place.value
    if not (is_container(value) and is_collection(value) and true_size(value) > SAMPLES):
        return f" ({place.weight} values)" if place.weight >= 100 else ""
    records = [item for _, item in islice(members(value), MAX_ITEMS_SURVEYED) if isinstance(item, dict)]
    sampled = {name for record in records[:SAMPLES] for name in record}
    others = dict.fromkeys(str(name) for record in records for name in record if name not in sampled)
    also = f"; some also have {clip(', '.join(islice(others, 20)), 60)}" if others else ""
    return f" ({'list' if is_list(value) else 'map'} of {true_size(value)}{also})"
