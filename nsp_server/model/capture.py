"""What a probe reads from an app, and the bounds on reading it."""

from typing import Annotated, Literal, Self, TypeAlias

from msgspec import Meta, Struct, field

from nsp_server.model.actions import ActionSchema
from nsp_server.model.values import Value

CIRCULAR = "[circular]"
"""The value of a field that points at one of its own ancestors."""

MAX_ACTIONS = 2000

Typed: TypeAlias = Literal["integer", "decimal", "label", "unread"]
"""What a leaf is to the app, where the state can show it only as text or as a double. A label is any other type."""

_Text: TypeAlias = Annotated[str, Meta(max_length=1000)]
_Positive: TypeAlias = Annotated[int, Meta(gt=0)]
_Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**53)]


class WalkLimits(Struct, frozen=True, forbid_unknown_fields=True):
    values: _Positive = 100_000
    depth: _Positive = 24
    string_length: _Positive = 65_536
    # Keys and strings together, in characters.
    text: _Positive = 32_000_000
    time_ms: _Positive = 1000

    def widened(self) -> Self:
        """The limits of a read that asks for one subtree by name."""
        return type(self)(self.values * 10, self.depth, self.text, self.text, self.time_ms * 5)


class Cut(Struct, frozen=True):
    """A place where the state holds less than the app does.

    A cut list or map keeps the children that were read, and has no key of its own. A cut string keeps
    its start. `shared` is a large object that is read in full under another key. `machinery` is not the
    app's data, and is read only when asked for. `memory` is where the app had no heap left for more.
    """

    path: str
    reason: Literal[
        "values", "depth", "string_length", "time", "memory", "shared", "machinery", "unreadable", "unsupported"
    ]
    kind: Literal["list", "map", "string", "unknown"] = "unknown"
    # The true number of items, entries or characters.
    size: _Count = 0
    # Of a cut string: it rises with each edit, so that one past the cut is seen too.
    revision: _Count = 0


class Mark(Struct, frozen=True, omit_defaults=True):
    """What a condition must know about a value that its keys do not show."""

    # `map` has text keys, or reads as a list of entries. `unread` is a value that is not what the state shows.
    kind: Literal["set", "map", "number_map", "mixed_map", "undefined"] | Typed | None = None
    # The home of the object, where this is a copy of it, `[circular]` or a `shared` cut.
    same: str | None = None
    # What `Object.keys` gives in the app, in order. A name that has no value and is not `unread` is undefined.
    names: tuple[str, ...] | None = None
    # Names that the object answers to and that were not read: getters, methods, promises, internals. `*` is any.
    unread: tuple[str, ...] = ()
    # Of an enum: the number or text that it equals in the app.
    equals: int | str | None = None
    # Of a set or a map that may find a key which is not there as written.
    lookup: Literal["caseless", "own"] | None = None


class Marked(Struct):
    """Keys that have the same mark, so that a class's names travel once. An empty mark takes the old one away."""

    keys: list[str]
    mark: Mark = Mark()
    # It came as the tag of a value, and ends when that changes.
    goes_with_value: bool = False


class Shown(Struct, frozen=True):
    """A sample of one table or list on the app's screen, against which the state is checked."""

    # The same for as long as the table or list is there.
    id: int
    # The text of each cell of each row.
    rows: Annotated[list[Annotated[list[_Text], Meta(max_length=40)]], Meta(max_length=200)]
    label: _Text = ""
    # Its rows are certainly data, as a table's are, or an editor's lines. A list may hold mere labels.
    is_table: bool = False
    # It is a menu, a form or a row of buttons: a sign of the model if the state holds it, and none if not.
    is_labels: bool = False
    # It gathers the text that stands in no table or list.
    is_loose: bool = False


class Unread(Struct, frozen=True):
    """Data that the app is known to have, and the state lacks."""

    what: _Text
    why: _Text


class Capture(Struct):
    """One walk of an app, as the difference from the walk before it."""

    # `values` is the whole state, so every key that it lacks is gone.
    full: bool = False
    # Leaves only: scalars, `[]` and `{}`. Lists are dense, so a hole reads as null.
    values: dict[str, Value] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    # Those that differ from the last walk's.
    marks: list[Marked] = field(default_factory=list)
    # A name that an object lacks cannot be told, unless its mark has `names` or says that it is a map.
    fixed_fields: bool = False
    # Each of these two is the whole list, or None while it is unchanged.
    cuts: list[Cut] | None = None
    # Discovered actions only. The engine adds those that the signature declares.
    actions: list[ActionSchema] | None = None
    # How many more were found than `actions` lists.
    unlisted_actions: _Count = 0
    # Keys of the signature's bindings that lead nowhere at present.
    unresolved: list[str] = field(default_factory=list)
    # Each of these three is the whole, or None while it is unchanged.
    shown: Annotated[list[Shown], Meta(max_length=100)] | None = None
    unread: Annotated[list[Unread], Meta(max_length=100)] | None = None
    # Why each root was taken for the app's data or left as machinery, by its key.
    reasons: Annotated[dict[str, _Text], Meta(max_length=2000)] | None = None
    # Roots that have only now been found. The app may have had their data for some time.
    late_roots: Annotated[list[str], Meta(max_length=2000)] = field(default_factory=list)
    # What the app's password fields hold, when that differs from the last capture. The daemon hides it everywhere.
    passwords: list[str] = field(default_factory=list)
    url: str | None = None
    title: str | None = None
    # Values looked at, those left out as internals included.
    visited: _Count = 0
    # Time spent inside the app, which sets how often it is polled.
    walk_ms: Annotated[float, Meta(ge=0, le=1e9)] = 0.0
    # Of a `read`: the same for the same values, cuts and marks.
    digest: str = ""
