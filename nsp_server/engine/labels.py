"""What a key's names tell: whether it is well formed, meaningful or secret, and which shape it has."""

import re

from msgspec import Struct, structs

from nsp_server.engine.redaction import safe_name
from nsp_server.model import keys
from nsp_server.model.apps import Runtime
from nsp_server.model.secrets import Secrecy, secrecy_of

MAX_CACHED = 200_000
MAX_DOTS = 300

_INDEX = re.compile(r"\[(?:0|[1-9][0-9]{0,9})\]")
# What minifiers, obfuscators and compilers make up.
_MADE_UP = re.compile(r"[_$]*+(?:[A-Za-z][\w$]?|\d*|0x[0-9a-f]+)[_$]*")
_SHORT_WORDS = frozenset(
    """id x y z w h to cc ok at on ip db ui os op ts tz ms px dx dy dz vx vy vz cx cy rx ry tx x0 y0 x1 y1 x2 y2 fd hz
    io is in up no by of fn pk""".split()  # noqa: SIM905
)
# A name that is data, such as an id in a map, and so no part of the shape.
_DATA_NAME = re.compile(r"\d+\Z|(?:\D*+\d){3}|(?=.*\d).{16}|.*[^\w$]", re.ASCII | re.DOTALL)


class Label(Struct, frozen=True, gc=False):
    # The key with `[]` for its indices and `[*]` for its ids.
    shape: str
    meaningful: bool
    secrecy: Secrecy
    # One of its names is itself a secret.
    needs_renaming: bool
    name: str


class Labels:
    """Labels keys, at the cost of one look-up for each that differs from an earlier one only in its indices."""

    def __init__(self, runtime: Runtime = Runtime.V8) -> None:
        self._runtime = runtime
        self._cached: dict[str, Label] = {}

    def of(self, key: str) -> Label | None:
        """None for a malformed key."""
        pattern = _INDEX.sub("[0]", key) if "[" in key else key
        if (label := self._cached.get(pattern)) is not None:
            return label
        if not keys.is_valid(key) or key.count(".") > MAX_DOTS:
            return None
        if len(self._cached) >= MAX_CACHED:
            self._cached.clear()
        return self._label(pattern)

    def _label(self, key: str) -> Label:
        if (label := self._cached.get(key)) is None:
            parent, _, name = key.rpartition(".")
            if not key.endswith("]"):
                label = self._extended(self._label(parent) if parent else None, name)
            else:
                *leading, last = keys.split(key)
                label = self._extended(self._walk(leading), last)
            self._cached[key] = label
        return label

    def _walk(self, segments: list[keys.Segment]) -> Label | None:
        label = None
        for segment in segments:
            label = self._extended(label, segment)
        return label

    def _extended(self, parent: Label | None, segment: keys.Segment) -> Label:
        label = _extended(parent, segment)
        # Debug information has the author's names, however short. An obfuscator of classes renames them along with
        # their fields, so there a short name under a meaningful one is the author's too.
        is_authors = self._runtime == Runtime.NATIVE or (self._runtime != Runtime.V8 and parent and parent.meaningful)
        return structs.replace(label, meaningful=True) if is_authors else label


def _extended(parent: Label | None, segment: keys.Segment) -> Label:
    if parent is None:
        return Label(str(segment), _is_meaningful(str(segment)), secrecy_of(str(segment)), False, str(segment))
    if isinstance(segment, int):
        # A list of numbers under a secret's name is its bytes, unless it is a model's tokens.
        is_bytes = secrecy_of(parent.name) and not parent.name.lower().endswith("tokens")
        secrecy = Secrecy.TEXT_AND_NUMBERS if is_bytes else parent.secrecy
        return Label(f"{parent.shape}[]", parent.meaningful, secrecy, parent.needs_renaming, parent.name)
    is_data = not segment or bool(_DATA_NAME.match(segment))
    return Label(
        f"{parent.shape}[*]" if is_data else f"{parent.shape}.{segment}",
        _is_meaningful(segment) or (is_data and parent.meaningful),
        max(secrecy_of(segment), min(parent.secrecy, Secrecy.TEXT)),
        parent.needs_renaming or safe_name(segment, parent.name) != segment,
        segment,
    )


def _is_meaningful(name: str) -> bool:
    return not _MADE_UP.fullmatch(name) or name.strip("_$").lower() in _SHORT_WORDS


def renamed(key: str) -> str:
    """The key with a stand-in for each name that is a secret."""
    segments, parent = keys.split(key), ""
    for position, segment in enumerate(segments):
        if isinstance(segment, str):
            segments[position], parent = safe_name(segment, parent) if position else segment, segment
    return keys.join(segments)
