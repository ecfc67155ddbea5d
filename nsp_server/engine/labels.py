"""What a key's names tell: whether it is well formed or secret, and which shape it has."""

import re
from collections.abc import Callable

from msgspec import Struct

from nsp_server.model import keys
from nsp_server.redaction.names import Place
from nsp_server.redaction.redactor import safe_name, stand_in

MAX_CACHED = 200_000
MAX_DOTS = 300

# From a name and its parent's to what clients see.
Renaming = Callable[[str, str], str]

_INDEX = re.compile(r"\[(?:0|[1-9][0-9]{0,9})\]")
# A name that is data, such as an id in a map, and so no part of the shape.
_DATA_NAME = re.compile(r"\d+\Z|(?:\D*+\d){3}|(?=.*\d).{16}|.*[^\w$]", re.ASCII | re.DOTALL)


class Label(Struct, frozen=True, gc=False):
    # The key with `[]` for its indices and `[*]` for its ids.
    shape: str
    place: Place
    # One of its names is itself a secret.
    needs_renaming: bool


class Labels:
    """Labels keys, at the cost of one look-up for each that differs from an earlier one only in its indices."""

    def __init__(self) -> None:
        self._cached: dict[str, Label] = {}
        # Texts under a signature's rule, which are secrets as a map's keys too.
        self.ruled: set[str] = set()

    def rule(self, texts: set[str], *, anew: bool = False) -> set[str]:
        """Gives those that are new."""
        new = texts if anew else texts - self.ruled
        if new or (anew and self.ruled):
            self._cached.clear()
        if anew:
            self.ruled = set()
        self.ruled |= new
        return new

    def safe(self, name: str, parent: str) -> str:
        return stand_in(name) if name in self.ruled else safe_name(name, parent)

    def renamed(self, key: str) -> str:
        return renamed(key, self.safe)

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
                label = _extended(self._label(parent) if parent else None, name, self.safe)
            else:
                *leading, last = keys.split(key)
                label = _extended(self._walk(leading), last, self.safe)
            self._cached[key] = label
        return label

    def _walk(self, segments: list[keys.Segment]) -> Label | None:
        label = None
        for segment in segments:
            label = _extended(label, segment, self.safe)
        return label


def _extended(parent: Label | None, segment: keys.Segment, safe: Renaming) -> Label:
    if parent is None:
        return Label(str(segment), Place().child(segment), False)
    place = parent.place.child(segment)
    if isinstance(segment, int):
        return Label(f"{parent.shape}[]", place, parent.needs_renaming)
    is_data = not segment or bool(_DATA_NAME.match(segment))
    return Label(
        f"{parent.shape}[*]" if is_data else f"{parent.shape}.{segment}",
        place,
        parent.needs_renaming or safe(segment, parent.place.name) != segment,
    )


def renamed(key: str, safe: Renaming = safe_name) -> str:
    """The key with a stand-in for each name that is a secret."""
    segments, parent = keys.split(key), ""
    for position, segment in enumerate(segments):
        if isinstance(segment, str):
            segments[position], parent = safe(segment, parent) if position else segment, segment
    return keys.join(segments)
