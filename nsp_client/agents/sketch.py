"""Writes any value as a JavaScript literal within a number of bytes. `…` stands for what was left out."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from nsp_client.tree import Branch, Segment, is_name

MAX_DEPTH = 24
# A map with more entries than this, all alike, is a collection, and is sampled like a list.
MAX_RECORD_FIELDS = 12
SAMPLES = 2
SAMPLED_TEXT_BYTES = 120
# What `…1000000 more` and the brackets take.
_ELISION_BYTES = 20
_LEAST_VALUE_BYTES = 24

# Characters that a person cannot see, or that end a line, and whatever could pass for the tag around the app's data.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e01ef]"
    r"|<(?=[\s/]{0,20}app_data)",
    re.IGNORECASE,
)


def size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def defused(text: str) -> str:
    """The text on one line, with nothing hidden in it. Inside a string literal it still means the same."""
    return _UNSAFE.sub(lambda found: r"\u003c" if found[0] == "<" else _escape(found[0]), text)


def _escape(character: str) -> str:
    return r"\u007f" if character == "\x7f" else json.dumps(character)[1:-1]


def clip(text: str, room: int) -> str:
    """Prose or a key, defused and cut to fit."""
    safe = defused(text[: room + 1])
    return safe if size(safe) <= room else safe.encode()[: max(room - 3, 0)].decode(errors="ignore") + "…"


def quote(text: str) -> str:
    return defused(json.dumps(text, ensure_ascii=False))


def is_container(value: Any) -> bool:
    return isinstance(value, dict | list)


def is_list(value: Any) -> bool:
    return value.is_list if isinstance(value, Branch) else isinstance(value, list)


def true_size(value: Any) -> int:
    return max(len(value), getattr(value, "true_size", 0))


def members(value: Any) -> Iterator[tuple[Segment, Any]]:
    if isinstance(value, list):
        return enumerate(value)
    # Deltas leave a list's keys in any order.
    return ((index, value[index]) for index in sorted(value)) if is_list(value) else iter(value.items())


def is_collection(value: Any) -> bool:
    if is_list(value) or len(value) <= MAX_RECORD_FIELDS:
        return is_list(value)
    first = list(islice(value.items(), MAX_RECORD_FIELDS))
    are_alike = all(isinstance(item, dict) and item.keys() == first[0][1].keys() for _, item in first)
    return are_alike or not any(is_name(name) for name, _ in first)


def need(value: Any, most: int, samples: int | None = None, depth: int = 0) -> int:
    """Roughly the bytes that the value would take, counted no further than `most`."""
    if isinstance(value, str):
        return min(len(value), SAMPLED_TEXT_BYTES if samples else most) + 2
    if not is_container(value) or depth == MAX_DEPTH:
        return 6
    total = 2
    items = enumerate(value) if isinstance(value, list) else value.items()
    for name, item in islice(items, samples if samples and is_collection(value) else None):
        total += (len(name) if isinstance(name, str) else 0) + 3
        if total >= most:
            break
        total += need(item, most - total, samples, depth + 1)
    return total


def sketch(value: Any, room: int, samples: int | None = None, depth: int = 0) -> str:
    """With `samples`, collections show only that many members, and long strings only their start.

    Below about 24 bytes of room, the shortest form of a value may not fit.
    """
    if isinstance(value, str):
        return _text(value, min(room, SAMPLED_TEXT_BYTES) if samples else room)
    if not is_container(value):
        return json.dumps(value)
    if getattr(value, "cut", "") in ("unreadable", "unsupported") and not value:
        return "<unreadable>"
    if getattr(value, "cut", "") == "machinery" and not value:
        return "<machinery>"
    opening, closing = "[]" if is_list(value) else "{}"
    total = true_size(value)
    most = 0 if depth == MAX_DEPTH else samples if samples and is_collection(value) else None
    parts = _parts(value, room - 2, most, samples, depth)
    if len(parts) < total:
        noun = "more" if parts else "items" if is_list(value) else "keys"
        parts.append(f"…{total - len(parts)} {noun}")
    elif not parts and isinstance(value, Branch) and value.cut:
        parts.append("…")
    return f"{opening}{', '.join(parts)}{closing}"


def _parts(value: Any, room: int, most: int | None, samples: int | None, depth: int) -> list[str]:
    """As many members as fit. The small ones are written first, and leave what they do not use to the large."""
    chosen: list[tuple[int, int, str, Any]] = []
    left, in_order = room - _ELISION_BYTES, is_collection(value)
    for position, (name, item) in enumerate(islice(members(value), most)):
        if is_list(value) and name != position:
            break
        label = "" if is_list(value) else f"{name}: " if is_name(name) else f"{_text(str(name), 200)}: "
        wanted = need(item, room, samples, depth + 1)
        # One whole member of a collection tells more than the stumps of many, but a record should show every field.
        left -= size(label) + 2 + (wanted if in_order and chosen else min(wanted, _LEAST_VALUE_BYTES))
        if left < 0 and not (position + 1 == true_size(value) and left + _ELISION_BYTES >= 0):
            break
        if in_order and not chosen:
            left -= wanted - min(wanted, _LEAST_VALUE_BYTES)
        chosen.append((wanted, position, label, item))
    left = room - sum(size(label) + 2 for _, _, label, _ in chosen) + 2
    left -= _ELISION_BYTES if len(chosen) < true_size(value) else 0
    parts = [""] * len(chosen)
    for done, (_, position, label, item) in enumerate(sorted(chosen, key=lambda member: member[:2])):
        written = sketch(item, max(left // (len(chosen) - done), _LEAST_VALUE_BYTES), samples, depth + 1)
        parts[position] = label + written
        left -= size(written)
    # `need` is a guess, which escapes and long numbers exceed.
    while parts and size(", ".join(parts)) + (_ELISION_BYTES if len(parts) < true_size(value) else 0) > room:
        parts.pop()
    return parts


def _text(text: str, room: int) -> str:
    total = true_size(text)
    if total == len(text) <= room and size(whole := quote(text)) <= room:
        return whole
    suffix = f"…({total} chars)"
    return quote(fitting_start(text, room - size(suffix))) + suffix


def fitting_start(text: str, room: int) -> str:
    """A start of the text that fits when quoted."""
    start = text[: max(room - 2, 0)]
    while start and (taken := size(quote(start))) > room:
        start = start[: min(len(start) - 1, len(start) * room // taken)]
    return start
