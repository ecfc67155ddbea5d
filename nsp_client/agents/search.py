"""Finds text among a state's values and keys, and shows each hit with the record around it."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from nsp_client import tree
from nsp_client.agents.reply import KEY_BYTES, Reply, counted, listing
from nsp_client.agents.sketch import SAMPLES, clip, is_collection, is_container, need, quote, sketch
from nsp_client.state import SubstrateState
from nsp_client.watch import same

RECORD_BYTES = 600
# A member of a collection that is larger than this holds records, rather than being one.
MAX_RECORD_NEED = 2500
CONTEXT_CHARACTERS = 60

_SCALAR = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?|true|false|null")
_LIST_INDEX = re.compile(r"\[[0-9]+\]")
_INDEX = re.compile(r"\[[^\]]*\]")


def search(state: SubstrateState, query: str, page: int) -> Reply:
    wanted = query.lower()
    root = tree.grow(state.objects, state.truncated)
    records: dict[str, tuple[Any, str]] = {}
    # Keys that differ only in their indices are one hit.
    named: dict[str, dict[str, None]] = {}
    scalar = _scalar(wanted)
    for key, value in state.objects.items():
        if wanted in value.lower() if isinstance(value, str) else same(value, scalar):
            place, record = _record_around(root, key)
            records.setdefault(place, (record, key))
        elif (
            wanted in key.lower()
            and (not wanted.isdigit() or wanted in _LIST_INDEX.sub("", key))
            and (place := _shortest_with(key, wanted))
        ):
            named.setdefault(_INDEX.sub("[]", place), {})[place] = None

    def record_lines() -> Iterator[str]:
        for place, (record, key) in records.items():
            shown = sketch(record, RECORD_BYTES, None if need(record, RECORD_BYTES) < RECORD_BYTES else SAMPLES)
            line = f"{clip(place, KEY_BYTES)} = {shown}"
            if quote(wanted)[1:-1] not in shown.lower():
                line += f"  // {clip(key, KEY_BYTES)} has {_excerpt(state.objects[key], wanted)}"
            yield line

    def key_lines() -> Iterator[str]:
        for first, *others in named.values():
            alike = f"  // and {counted(len(others), 'key')} like it" if others else ""
            shown = sketch(tree.find(root, tree.split(first)), RECORD_BYTES, SAMPLES)
            yield f"{clip(first, KEY_BYTES)} = {shown}{alike}"

    cuts = sum(cut.reason not in ("shared", "unreadable") for cut in state.truncated)
    caveat = f"The state is cut in {counted(cuts, 'place')}, which a prefix or an expression searches." if cuts else ""
    return listing("match", len(records) + len(named), chain(key_lines(), record_lines()), page, caveat, "matches")


def _scalar(text: str) -> Any:
    """The number, boolean or null that the text spells; else the text, which equals none of them."""
    return json.loads(text) if _SCALAR.fullmatch(text) else text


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


def _shortest_with(key: str, wanted: str) -> str:
    """The shortest start of the key that has the text."""
    place = ""
    for segment in tree.split(key):
        place = tree.child(place, segment)
        if wanted in place.lower() and not (isinstance(segment, int) and wanted.isdigit()):
            return place
    return ""


def _excerpt(value: Any, wanted: str) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    start = max(value.lower().find(wanted) - CONTEXT_CHARACTERS, 0)
    end = start + len(wanted) + 2 * CONTEXT_CHARACTERS
    return f"{'…' * bool(start)}{sketch(value[start:end], 800)}{'…' * (end < len(value))}"
