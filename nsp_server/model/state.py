"""An app's state as clients see it: checked, redacted and versioned."""

from enum import StrEnum
from typing import Any, cast

from msgspec import Struct, field, msgpack

from nsp_server.model.actions import ActionSchema
from nsp_server.model.apps import ProbeStatus, Runtime
from nsp_server.model.capture import Cut, Unread
from nsp_server.model.values import Value

MAX_DELTA_BYTES = 2_000_000


class Context(Struct, frozen=True):
    url: str | None = None
    view: str | None = None
    window_title: str | None = None
    window_id: str | None = None
    location: str | None = None


class Facets(Struct, frozen=True):
    """All of a state but its values."""

    app_id: str
    app_name: str
    pid: int
    runtime: Runtime
    schema_version: str = "1.0.0"
    confidence: float = 0.0
    context: Context = Context()
    actions: dict[str, ActionSchema] = field(default_factory=dict)
    truncated: tuple[Cut, ...] = ()
    unread: tuple[Unread, ...] = ()


class Stamp(Struct, frozen=True):
    """When and how one capture was taken."""

    capture_id: str
    # Seconds since the epoch, as are all moments in the model.
    captured_at: float
    capture_latency_ms: int
    labeling_latency_ms: int
    raw_object_count: int
    filtered_object_count: int
    probe_tier: str


class FieldChange(Struct, frozen=True):
    path: str
    before: Value = None
    after: Value = None
    added: bool = False
    removed: bool = False


class SnapshotReason(StrEnum):
    INITIAL = "initial"
    HISTORY_GONE = "history_gone"
    RESTARTED = "restarted"
    LARGE_CHANGE = "large_change"


class Contents(Struct, frozen=True):
    """Keys and values that never change again, shared by every reader of the same thing."""

    values: dict[str, Value]
    removed: list[str] = field(default_factory=list)
    # Adapters keep their encodings here, so that a hundred readers cost one.
    encoded: dict[Any, Any] = field(default_factory=dict)

    def packed(self) -> bytes:
        """The values as one MessagePack map."""
        if (packed := self.encoded.get("msgpack")) is None:
            packed = self.encoded["msgpack"] = msgpack.encode(self.values)
        return cast(bytes, packed)

    def fits_one_message(self) -> bool:
        # A delta names each key twice, and protobuf frames each entry.
        size = len(self.packed()) + (len(msgpack.encode(self.removed)) if self.removed else 0)
        return 2 * size + 16 * len(self.values) < MAX_DELTA_BYTES


class Update(Struct, frozen=True, kw_only=True):
    facets: Facets
    stamp: Stamp
    cache_hit: bool
    sequence: int
    cursor: str
    contents: Contents


class Snapshot(Update, frozen=True, kw_only=True):
    reason: SnapshotReason = SnapshotReason.INITIAL


class Delta(Update, frozen=True, kw_only=True):
    # The names of the fields of `facets` that changed.
    changed_facets: list[str]


class AppSummary(Struct, frozen=True, kw_only=True):
    pid: int
    app_id: str
    app_name: str
    runtime: Runtime
    runtime_name: str
    probe_status: ProbeStatus
    status_detail: str = ""
    confidence: float = 0.0
    object_count: int = 0
    action_count: int = 0
    last_captured_at: float | None = None
    has_state: bool = False
    current_view: str | None = None
    current_url: str | None = None
    window_id: str | None = None
    identity: str = ""


class KeyShape(Struct, frozen=True):
    shape: str
    type_names: list[str]
    count: int


class Schema(Struct, frozen=True):
    facets: Facets
    keys: list[KeyShape]
    # Why each root was taken for the app's data or left as machinery.
    reasons: dict[str, str]
