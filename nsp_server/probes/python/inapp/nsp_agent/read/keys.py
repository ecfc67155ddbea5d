"""State keys, as `nsp_server/model/keys.py` defines them."""

import json
import re
from collections.abc import Iterable

Segment = str | int

_NAME = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*")
_STEP = re.compile(r'\.([A-Za-z_$][A-Za-z0-9_$]*)|\[(0|[1-9][0-9]{0,9})\]|\[("(?:[^"\\]|\\.)*")\]')
_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def root(name: str, reserved: frozenset[str]) -> str:
    cleaned = re.sub(r"[^A-Za-z0-9_$]", "_", name)
    cleaned = cleaned if _NAME.fullmatch(cleaned) else f"_{cleaned}"
    return f"{cleaned}_" if cleaned in reserved else cleaned


def step(name: str) -> str:
    return f".{name}" if _NAME.fullmatch(name) else f"[{json.dumps(well_formed(name), ensure_ascii=False)}]"


def split(key: str) -> list[Segment]:
    """Empty if it is no key."""
    if (found := _NAME.match(key)) is None:
        return []
    segments: list[Segment] = [found[0]]
    while found.end() < len(key):
        if (found := _STEP.match(key, found.end())) is None:
            return []
        segments.append(found[1] or (int(found[2]) if found[2] else json.loads(found[3])))
    return segments


def contains(parent: str, key: str) -> bool:
    return key.startswith(parent) and key[len(parent) : len(parent) + 1] in ("", ".", "[")


def touches(changed: Iterable[str], guarded: Iterable[str]) -> bool:
    """Whether a changed key lies at, under or above a guarded one."""

    def lineage(key: str) -> list[str]:
        return [*(key[: found.start()] for found in _STEP.finditer(key)), key]

    if not (wanted := set(guarded)):
        return False
    above = {outer for key in wanted for outer in lineage(key)}
    return any(key in above or not wanted.isdisjoint(lineage(key)) for key in changed)
