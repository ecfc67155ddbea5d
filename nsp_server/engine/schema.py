"""An app's schema version, which follows the shape of its state and never its data."""

import re
import zlib
from collections.abc import Iterator

import msgspec
from msgspec import Struct, field

from nsp_server.engine.labels import Label
from nsp_server.model.actions import ActionSchema
from nsp_server.model.state import KeyShape
from nsp_server.model.values import Value, type_name
from nsp_server.store.identities import Identities

MAX_SHAPES = 10_000
MAX_SHAPES_TEXT = 1_000_000

_BOUNDARY = re.compile(r"[.\[]")


class _Record(Struct):
    version: tuple[int, int, int] = (1, 0, 0)
    # Every shape seen, its containers included. True once it has held more than null or an empty container.
    shapes: dict[str, bool] = field(default_factory=dict)
    # The shapes outside any list or map that were there at the last change.
    fixed: list[str] = field(default_factory=list)
    # A checksum of each action's labels.
    actions: dict[str, int] = field(default_factory=dict)


def _containers(shape: str) -> Iterator[str]:
    return (shape[: boundary.start()] for boundary in _BOUNDARY.finditer(shape))


def _stored(app_id: str, store: Identities) -> _Record:
    stored = store.schema(app_id)
    return msgspec.json.decode(stored, type=_Record) if stored else _Record()


def stored_shapes(app_id: str, store: Identities) -> list[str]:
    return list(_stored(app_id, store).shapes)


class SchemaVersion:
    """Shared by the running copies of one app."""

    def __init__(self, app_id: str, store: Identities) -> None:
        self._app_id = app_id
        self._store = store
        self._record = _stored(app_id, store)

    def __str__(self) -> str:
        return ".".join(map(str, self._record.version))

    def learn(
        self, shapes: dict[str, Value], actions: dict[str, ActionSchema], live: dict[str, Label], *, just_loaded: bool
    ) -> None:
        """Takes in the shapes of new keys, and the actions if they changed."""
        record, known = self._record, self._record.shapes
        is_first = not known
        filled = {shape: value not in (None, [], {}) for shape, value in shapes.items()}
        news = [
            s for s in filled if (s not in known and len(known) < MAX_SHAPES) or (filled[s] and known.get(s) is False)
        ]
        labels = {name: zlib.crc32(msgspec.json.encode(action)) for name, action in actions.items() if "[" not in name}
        relabelled = {name for name, checksum in labels.items() if record.actions.get(name) != checksum}
        if not news and not relabelled:
            return
        # The first look inside what was null or empty shows the data growing, not the app changing.
        grew = any(s not in known and all(known.get(outer, True) for outer in _containers(s)) for s in news)
        gone = self._gone(live) if grew and just_loaded else []
        major, minor, patch = record.version
        if is_first:
            pass
        elif gone:
            record.version = (major + 1, 0, 0)
        elif grew or relabelled - record.actions.keys():
            record.version = (major, minor + 1, 0)
        elif relabelled:
            record.version = (major, minor, patch + 1)
        for shape in gone:
            known.pop(shape, None)
        for shape in news[:MAX_SHAPES]:
            known.update(dict.fromkeys(_containers(shape), True))
            known[shape] = filled[shape] or known.get(shape, False)
        if len(record.actions) < MAX_SHAPES:
            record.actions.update(labels)
        record.fixed = list({label.shape for label in live.values() if "[" not in label.shape} & known.keys())
        self._store.save_schema(self._app_id, msgspec.json.encode(record).decode())

    def _gone(self, live: dict[str, Label]) -> list[str]:
        leaves = {label.shape for label in live.values()}
        present = leaves | {outer for shape in leaves for outer in _containers(shape)}
        return [s for s in self._record.fixed if s not in present and leaves.isdisjoint(_containers(s))]


def key_shapes(live: dict[str, Label], values: dict[str, Value]) -> list[KeyShape]:
    types: dict[str, list[str]] = {}
    room = MAX_SHAPES_TEXT
    for key, label in live.items():
        if label.shape not in types:
            room -= len(label.shape)
            if room < 0 or len(types) == MAX_SHAPES:
                continue
        types.setdefault(label.shape, []).append(type_name(values[key]))
    return [KeyShape(shape, sorted(set(names)), len(names)) for shape, names in types.items()]
