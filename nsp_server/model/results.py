"""What came of a verification, an action or a signature's trial."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct, field

from nsp_server.model.actions import ActionSchema, Reversibility
from nsp_server.model.effects import Effects
from nsp_server.model.state import FieldChange
from nsp_server.model.steps import DoneStep
from nsp_server.model.values import Value


class Verification(Struct, frozen=True, kw_only=True):
    passed: bool
    expression: str
    computed_value: Value
    actual_value: Value = None
    explanation: str
    latency_ms: int
    poll_cycles: int
    changed_fields: list[FieldChange] = field(default_factory=list)
    evaluated_at: float
    already_true: bool = False


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    UNVERIFIED = "unverified"
    UNKNOWN = "unknown"


class ActionResult(Struct, frozen=True, kw_only=True):
    outcome: Outcome
    action_id: str
    action: str
    executed: bool = False
    result: Value = None
    latency_ms: int = 0
    error_message: str | None = None
    changed_fields: list[FieldChange] = field(default_factory=list)
    changed_count: int = 0
    verification: Verification | None = None
    effects: Effects = field(default_factory=Effects)
    result_key: str | None = None

    @property
    def success(self) -> bool:
        return self.outcome == Outcome.SUCCEEDED


class JournalEntry(Struct, frozen=True, kw_only=True):
    started_at: float
    key_name: str
    app_id: str
    app_name: str
    pid: int
    reversibility: Reversibility
    parameters: dict[str, Value]
    result: ActionResult


class StoredEntry(JournalEntry, frozen=True, kw_only=True):
    """With what learning needs, which clients do not see."""

    steps: list[DoneStep] = field(default_factory=list)


class JournalPage(Struct, frozen=True):
    entries: list[JournalEntry]
    next_page_token: str | None
    # The ids of those actions that this daemon is still running. Their entries say `unknown` until they end.
    running: list[str] = field(default_factory=list)


class Hit(Struct, frozen=True):
    kind: Literal["key", "value", "control", "action"]
    key: str
    value: Value = None
    description: str = ""


class Found(Struct, frozen=True):
    hits: list[Hit]
    total: int
    # The keys of cut data that the search did not reach.
    unsearched: list[str]


class Recorded(Struct, frozen=True):
    recording_id: str
    steps: list[Value]


class Learned(Struct, frozen=True):
    action: ActionSchema
    path: str
    steps: list[Value]
    postcondition: str


class SignatureTrial(Struct, frozen=True, kw_only=True):
    matched: bool
    unresolved_keys: list[str] = field(default_factory=list)
    action_faults: dict[str, str] = field(default_factory=dict)
    object_count: int = 0
    confidence: float = 0.0
    view: str | None = None
