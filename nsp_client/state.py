"""Apps, their state and their actions, as the SDK returns them. The proto's comments describe each field."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import Struct


class Reversibility(StrEnum):
    READ = "read"
    REVERSIBLE_WRITE = "reversible_write"
    IRREVERSIBLE_WRITE = "irreversible_write"


GATES = {Reversibility.READ: 0.40, Reversibility.REVERSIBLE_WRITE: 0.80, Reversibility.IRREVERSIBLE_WRITE: 0.95}
"""The least confidence in the state that each class of action needs."""


class ActionParameter(Struct, frozen=True):
    name: str
    type_name: str
    required: bool
    description: str
    allowed_values: list[Any] | None
    default_value: Any
    minimum: float | None
    maximum: float | None
    type_is_guess: bool
    json_schema: dict[str, Any] | None = None


class ActionSchema(Struct, frozen=True):
    name: str
    signature: str
    description: str
    reversibility: Reversibility
    confidence: float
    parameters: list[ActionParameter]
    # For a learned action, the names of those that it runs.
    steps: list[str] = []
    # It runs whatever the state's confidence.
    is_ungated: bool = False

    @property
    def min_confidence_required(self) -> float:
        return 0.0 if self.is_ungated else GATES[self.reversibility]

    @property
    def is_destructive(self) -> bool:
        return self.reversibility == Reversibility.IRREVERSIBLE_WRITE


def ranked(actions: Iterable[ActionSchema], query: str = "") -> list[ActionSchema]:
    """Those that have every word of the query, best first: learned ones, the surest, and the nearest to a root.

    The `screen.*` actions are the same for every app, so they are listed only if the query names them.
    """
    words = query.lower().split()
    actions = (a for a in actions if "screen" in query or not a.name.startswith("screen."))
    found = [a for a in actions if all(word in f"{a.name} {a.description}".lower() for word in words)]
    return sorted(
        found, key=lambda a: (-sum(w in a.name.lower() for w in words), not a.steps, -a.confidence, a.name.count("."))
    )


class AppSummary(Struct, frozen=True):
    pid: int
    app_id: str
    app_name: str
    runtime: str
    runtime_name: str
    probe_status: str
    status_detail: str
    confidence: float
    object_count: int
    action_count: int
    last_captured_at: datetime | None
    has_state: bool
    current_view: str | None
    current_url: str | None
    window_id: str | None
    identity: str


class AppContext(Struct, frozen=True):
    url: str | None
    view: str | None
    window_title: str | None
    window_id: str | None
    location: str | None


class ProbeMetadata(Struct, frozen=True):
    capture_latency_ms: int
    labeling_latency_ms: int
    total_latency_ms: int
    raw_object_count: int
    filtered_object_count: int
    cache_hit: bool
    probe_tier: str


class Truncation(Struct, frozen=True):
    path: str
    reason: str
    kind: str
    size: int


class Unread(Struct, frozen=True):
    """Data that the app is known to have, and the state lacks."""

    what: str
    why: str


class KeyShape(Struct, frozen=True):
    shape: str
    type_names: list[str]
    count: int


class AppSchema(Struct, frozen=True):
    app_id: str
    app_name: str
    schema_version: str
    keys: list[KeyShape]
    actions: dict[str, ActionSchema]
    # By key: why discovery took what is under it for the app's data, or left it as machinery.
    reasons: dict[str, str] = {}


class Getters:
    """Typed reads of `objects`. None raises: a key that is missing, or of no use as that type, gives the default."""

    __slots__ = ()

    def _objects(self) -> dict[str, Any]:
        raise NotImplementedError

    def get(self, key: str, default: Any = None) -> Any:
        return self._objects().get(key, default)

    def get_int(self, key: str, default: int = 0) -> int:
        try:
            return int(self.get(key))
        except (TypeError, ValueError, OverflowError):
            return default

    def get_float(self, key: str, default: float = 0.0) -> float:
        try:
            return float(self.get(key))
        except (TypeError, ValueError):
            return default

    def get_bool(self, key: str, default: bool = False) -> bool:
        value = self.get(key)
        if isinstance(value, str):
            return {"true": True, "1": True, "false": False, "0": False}.get(value.lower(), default)
        return bool(value) if isinstance(value, int | float) else default

    def get_str(self, key: str, default: str = "") -> str:
        value = self.get(key)
        return default if value is None else str(value)

    def get_keys_with_prefix(self, prefix: str) -> dict[str, Any]:
        return {key: value for key, value in self._objects().items() if key.startswith(prefix)}


class SubstrateState(Struct, Getters, frozen=True):
    """An app at one moment. Later states are built from `objects`, so copy it before you change it."""

    capture_id: str
    app_id: str
    app_name: str
    pid: int
    runtime: str
    schema_version: str
    captured_at: datetime
    confidence: float
    context: AppContext
    objects: dict[str, Any]
    actions: dict[str, ActionSchema]
    probe_metadata: ProbeMetadata
    truncated: list[Truncation]
    sequence: int
    cursor: str
    unread: list[Unread] = []

    def action(self, name: str) -> ActionSchema | None:
        return self.actions.get(name)

    def can_execute(self, name: str) -> bool:
        return name in self.actions and self.confidence >= self.actions[name].min_confidence_required

    def _objects(self) -> dict[str, Any]:
        return self.objects

    def __repr__(self) -> str:
        return f"<SubstrateState of {self.app_name!r}: {len(self.objects)} keys, confidence {self.confidence}>"


class StateChange(Struct, frozen=True):
    """One event of a watch."""

    pid: int
    app_id: str
    sequence: int
    captured_at: datetime
    # New, changed and removed keys alike.
    changed_keys: list[str]
    values: dict[str, Any]
    removed_keys: list[str]
    # The whole state after the change.
    state: SubstrateState
    # Why the daemon sent a snapshot, if it did. The change is then worked out from the last state seen.
    resync_reason: str | None
