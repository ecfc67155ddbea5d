"""What came of a verification or an action, as the SDK returns it. The proto's comments describe each field."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import Struct, field

from nsp_client.state import ActionSchema, Reversibility


class FieldChange(Struct, frozen=True):
    path: str
    before: Any
    after: Any
    added: bool
    removed: bool


class VerificationResult(Struct, frozen=True):
    passed: bool
    satisfied: bool
    expression: str
    computed_value: Any
    actual_value: Any
    explanation: str
    latency_ms: int
    poll_cycles: int
    changed_fields: list[FieldChange]
    evaluated_at: datetime
    already_true: bool

    def __bool__(self) -> bool:
        """So that `assert await session.verify(…)` means what it says."""
        return self.passed


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    UNVERIFIED = "unverified"
    UNKNOWN = "unknown"


class NetworkRequest(Struct, frozen=True):
    method: str
    url: str
    status: int | None
    error: str | None
    json: Any


class Download(Struct, frozen=True):
    name: str
    path: str


class Effects(Struct, frozen=True):
    requests: list[NetworkRequest] = []
    errors: list[str] = []
    appeared: list[str] = []
    disappeared: list[str] = []
    navigated_to: str | None = None
    opened: list[str] = []
    dialog: str | None = None
    downloads: list[Download] = []


class ActionResponse(Struct, frozen=True):
    success: bool
    outcome: Outcome
    action_id: str
    action: str
    executed: bool
    result: Any
    latency_ms: int
    error_message: str | None
    changed_fields: list[FieldChange]
    changed_count: int
    verification: VerificationResult | None
    effects: Effects = field(default_factory=Effects)
    # Stands for the object that was returned, in `{"$key": ...}` and before a method's name.
    result_key: str | None = None

    def __bool__(self) -> bool:
        return self.success


class JournalEntry(Struct, frozen=True):
    started_at: datetime
    key_name: str
    app_id: str
    app_name: str
    pid: int
    reversibility: Reversibility
    parameters: dict[str, Any]
    result: ActionResponse


class JournalPage(Struct, frozen=True):
    entries: list[JournalEntry]
    next_page_token: str | None


class SignatureTrial(Struct, frozen=True):
    matched: bool
    unresolved_keys: list[str]
    action_faults: dict[str, str]
    object_count: int
    confidence: float
    view: str | None


class SearchHit(Struct, frozen=True):
    kind: str
    key: str
    value: Any
    description: str


class SearchResult(Struct, frozen=True):
    hits: list[SearchHit]
    total: int
    unsearched: list[str]


class Recording(Struct, frozen=True):
    recording_id: str
    steps: list[dict[str, Any]]


class LearnedAction(Struct, frozen=True):
    action: ActionSchema
    path: str
    steps: list[dict[str, Any]]
    postcondition: str
