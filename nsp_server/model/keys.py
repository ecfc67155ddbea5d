"""State keys. Each is a JavaScript expression for its own value.

A key is a root, then any number of `.name` (an ASCII identifier), `[3]` (a list index) or
`["any name"]` (a JSON string). A map's numeric name is quoted, so `[3]` always means a list.
"""

import json
import re
from typing import TypeAlias

Segment: TypeAlias = str | int

# JavaScript's keywords and fixed globals, and the names that expressions are given.
RESERVED_ROOTS = frozenset(
    """context screen before $params $result $effects $shown arguments await break case catch class const
    continue debugger default delete do else enum eval export extends false finally for function if implements
    import in Infinity instanceof interface let NaN new null package private protected public return static
    super switch this throw true try typeof undefined var void while with yield""".split()  # noqa: SIM905
)
SCREEN = "screen"
MAX_KEY_LENGTH = 4096

_NAME = r"[A-Za-z_$][A-Za-z0-9_$]*+"
_STRING = r'"(?>(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)"'
_INDEX = r"(?:0|[1-9][0-9]{0,9})"
_IDENTIFIER = re.compile(_NAME)
_STEPS = re.compile(rf"\.({_NAME})|\[({_INDEX})\]|\[({_STRING})\]")
_KEY = re.compile(rf"({_NAME})(?>(?:\.{_NAME}|\[(?:{_INDEX}|{_STRING})\])*)")


def root(name: str) -> str:
    """The key of a root that the app calls `name`."""
    cleaned = re.sub(r"[^A-Za-z0-9_$]", "_", name)
    if not _IDENTIFIER.fullmatch(cleaned):
        cleaned = f"_{cleaned}"
    return f"{cleaned}_" if cleaned in RESERVED_ROOTS else cleaned


def child(parent: str, segment: Segment) -> str:
    if isinstance(segment, int):
        return f"{parent}[{segment}]"
    if _IDENTIFIER.fullmatch(segment):
        return f"{parent}.{segment}"
    # Half a surrogate pair stays an escape, as it cannot be encoded.
    return f"{parent}[{json.dumps(segment, ensure_ascii=False).encode(errors='backslashreplace').decode()}]"


def join(segments: list[Segment]) -> str:
    key = str(segments[0])
    for segment in segments[1:]:
        key = child(key, segment)
    return key


def split(key: str) -> list[Segment]:
    """The root and the steps of a valid key."""
    head = _IDENTIFIER.match(key)
    if head is None:
        raise ValueError(f"{key!r} is not a state key")
    steps = _STEPS.findall(key, head.end())
    return [head[0], *(name or (int(index) if index else json.loads(quoted)) for name, index, quoted in steps)]


def is_valid(key: str) -> bool:
    match = _KEY.fullmatch(key) if len(key) <= MAX_KEY_LENGTH else None
    return match is not None and match[1] not in RESERVED_ROOTS


def leading(text: str) -> str:
    """The longest key that `text` starts with, or nothing."""
    match = _KEY.match(text)
    return match[0] if match else ""


def named_in(text: str) -> list[str]:
    """Each stretch of the text that reads as a key."""
    return [match[0] for match in _KEY.finditer(text)]


def contains(parent: str, key: str) -> bool:
    """Whether `key` is `parent` or lies under it."""
    return key.startswith(parent) and key[len(parent) : len(parent) + 1] in ("", ".", "[")


def lineage(key: str) -> list[str]:
    """The key's root, each key below that on the way to it, and the key itself."""
    start = match.end() if (match := _IDENTIFIER.match(key)) else 0
    return [key[:start], *(key[: step.end()] for step in _STEPS.finditer(key, start))]
