"""The JSON that the gateway answers with. The OpenAPI document is made from these same types."""

from datetime import UTC, datetime
from math import isfinite
from typing import Annotated, Any, Literal, TypeAlias, cast, get_args

from msgspec import UNSET, Meta, Raw, Struct, UnsetType, json, structs, to_builtins

from nsp_server.model import results, state
from nsp_server.model.actions import ActionSchema, Parameter, Reversibility
from nsp_server.model.apps import ProbeStatus, Runtime
from nsp_server.model.capture import Cut, Unread
from nsp_server.model.effects import Effects
from nsp_server.model.errors import Code
from nsp_server.model.state import SnapshotReason
from nsp_server.model.values import Value, float_name, json_safe

Moment: TypeAlias = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
# The nelieo-nsp client rejects any other, so a newer one is `unknown`, and `runtime_name` tells it.
KnownRuntime: TypeAlias = Literal["v8", "jvm", "clr", "native", "unknown"]


class Error(Struct):
    """A refusal. The message names the cause and the remedy."""

    code: Code
    message: str


class Health(Struct):
    status: Literal["ok"]
    version: str
    grpc_port: int


class App(Struct):
    pid: int
    app_id: str
    app_name: str
    runtime: KnownRuntime
    runtime_name: str
    probe_status: ProbeStatus
    status_detail: str
    confidence: float
    object_count: int
    action_count: int
    last_captured_at: Moment | None
    has_state: bool
    current_view: str | None
    current_url: str | None
    window_id: str | None
    identity: str


class Apps(Struct):
    total: int
    apps: list[App]


class Attached(App):
    trial: results.SignatureTrial | None


class Action(Struct):
    name: str
    signature: str
    description: str
    reversibility: Reversibility
    confidence: float
    parameters: list[Parameter]
    steps: list[str]
    is_ungated: bool


class Learned(Struct):
    action: Action
    path: str
    steps: list[Value]
    postcondition: str


class ProbeMetadata(Struct):
    capture_latency_ms: int
    labeling_latency_ms: int
    total_latency_ms: int
    raw_object_count: int
    filtered_object_count: int
    cache_hit: bool
    probe_tier: str


class SubstrateState(Struct):
    """An app's state. Each key of `objects` is a JavaScript expression for its own value."""

    capture_id: str
    app_id: str
    app_name: str
    pid: int
    runtime: KnownRuntime
    runtime_name: str
    schema_version: str
    captured_at: Moment
    confidence: float
    context: state.Context
    objects: dict[str, Value]
    actions: dict[str, Action]
    truncated: list[Cut]
    unread: list[Unread]
    probe_metadata: ProbeMetadata
    sequence: int
    cursor: str


class Schema(Struct):
    app_id: str
    app_name: str
    schema_version: str
    keys: list[state.KeyShape]
    actions: dict[str, Action]
    reasons: dict[str, str]


class ChangedField(Struct, omit_defaults=True):
    """`added` and `removed` tell a key that is absent from one that holds null."""

    path: str
    before: Value
    after: Value
    added: bool = False
    removed: bool = False


class Verification(Struct):
    passed: bool
    satisfied: bool
    expression: str
    computed_value: Value
    actual_value: Value
    explanation: str
    latency_ms: int
    poll_cycles: int
    changed_fields: list[ChangedField]
    evaluated_at: Moment
    already_true: bool


class ActionResult(Struct):
    success: bool
    outcome: results.Outcome
    action_id: str
    action: str
    executed: bool
    result: Value
    latency_ms: int
    error_message: str | None
    changed_fields: list[ChangedField]
    changed_count: int
    verification: Verification | None
    effects: Effects
    result_key: str | None


class ActionResponse(ActionResult):
    """`raw_return`, `message` and `state_delta` are there for the nelieo-nsp client."""

    raw_return: Value
    message: str
    state_delta: dict[str, Value]


class JournalEntry(Struct):
    started_at: Moment
    key_name: str
    app_id: str
    app_name: str
    pid: int
    reversibility: Reversibility
    parameters: dict[str, Value]
    result: ActionResult


class Journal(Struct):
    entries: list[JournalEntry]
    next_page_token: str | None


class Change(Struct):
    """One message of a watch. With a `reason` it is a snapshot, and `values` replaces all that the client holds."""

    pid: int
    app_id: str
    sequence: int
    cursor: str
    captured_at: Moment
    reason: SnapshotReason | None
    changed_keys: list[str]
    changed_fields: list[ChangedField]
    values: dict[str, Value]
    removed_keys: list[str]
    facets: Annotated[dict[str, Value], Meta(description="The state's other fields that changed, such as `context`.")]
    complete: Annotated[bool, Meta(description="False if the change does not fit in a message: read the state again.")]
    state: SubstrateState | UnsetType = UNSET


def encode(shape: Any) -> bytes:
    return json.encode(json_safe(to_builtins(shape)))


def _fields(model: Struct, **converted: Any) -> dict[str, Any]:
    return structs.asdict(model) | converted


def known_runtime(runtime: Runtime) -> KnownRuntime:
    return cast(KnownRuntime, runtime.value) if runtime in get_args(KnownRuntime) else "unknown"


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def app(summary: state.AppSummary) -> App:
    captured = summary.last_captured_at
    return App(
        **_fields(summary, runtime=known_runtime(summary.runtime), last_captured_at=captured and moment(captured))
    )


def actions(schemas: dict[str, ActionSchema]) -> dict[str, Action]:
    return {
        name: Action(
            name,
            s.signature,
            s.description,
            s.reversibility,
            s.confidence,
            list(s.parameters),
            list(s.steps),
            s.is_ungated,
        )
        for name, s in schemas.items()
    }


def values(contents: state.Contents) -> Any:
    """Encoded once for all who read the same thing."""
    if "json" not in contents.encoded:
        plain = contents.values
        named = {key: float_name(v) for key, v in plain.items() if type(v) is float and not isfinite(v)}
        contents.encoded["json"] = Raw(json.encode(plain | named if named else plain))
    return contents.encoded["json"]


def encode_state(snapshot: state.Snapshot) -> bytes:
    facets, stamp, shared = snapshot.facets, snapshot.stamp, snapshot.contents.encoded
    if "json facets" not in shared:
        shared["json facets"] = Raw(encode(actions(facets.actions))), Raw(json.encode(facets.truncated))
    encoded_actions, encoded_cuts = shared["json facets"]
    return json.encode(
        SubstrateState(
            capture_id=stamp.capture_id,
            app_id=facets.app_id,
            app_name=facets.app_name,
            pid=facets.pid,
            runtime=known_runtime(facets.runtime),
            runtime_name=facets.runtime,
            schema_version=facets.schema_version,
            captured_at=moment(stamp.captured_at),
            confidence=facets.confidence,
            context=facets.context,
            objects=values(snapshot.contents),
            actions=encoded_actions,
            truncated=encoded_cuts,
            unread=list(facets.unread),
            probe_metadata=ProbeMetadata(
                capture_latency_ms=stamp.capture_latency_ms,
                labeling_latency_ms=stamp.labeling_latency_ms,
                total_latency_ms=stamp.capture_latency_ms + stamp.labeling_latency_ms,
                raw_object_count=stamp.raw_object_count,
                filtered_object_count=stamp.filtered_object_count,
                cache_hit=snapshot.cache_hit,
                probe_tier=stamp.probe_tier,
            ),
            sequence=snapshot.sequence,
            cursor=snapshot.cursor,
        )
    )


def schema(found: state.Schema) -> Schema:
    facets = found.facets
    return Schema(
        facets.app_id, facets.app_name, facets.schema_version, found.keys, actions(facets.actions), found.reasons
    )


def changed_fields(changes: list[state.FieldChange]) -> list[ChangedField]:
    return [ChangedField(c.path, json_safe(c.before), json_safe(c.after), c.added, c.removed) for c in changes]


def verification(verdict: results.Verification) -> Verification:
    fields = _fields(
        verdict, changed_fields=changed_fields(verdict.changed_fields), evaluated_at=moment(verdict.evaluated_at)
    )
    return Verification(**fields, satisfied=verdict.passed)


def _result_fields(result: results.ActionResult) -> dict[str, Any]:
    return _fields(
        result,
        success=result.success,
        changed_fields=changed_fields(result.changed_fields),
        verification=result.verification and verification(result.verification),
    )


def action_response(result: results.ActionResult) -> ActionResponse:
    return ActionResponse(
        **_result_fields(result),
        raw_return=result.result,
        message=result.error_message or ("The action succeeded." if result.executed else "Every check passed."),
        # That client's tool adapter crashes on a missing `state_delta`, and on any entry in it.
        state_delta={},
    )


def learned(answer: results.Learned) -> Learned:
    (action,) = actions({answer.action.name: answer.action}).values()
    return Learned(**_fields(answer, action=action))


def journal(page: results.JournalPage) -> Journal:
    entries = [
        JournalEntry(**_fields(e, started_at=moment(e.started_at), result=ActionResult(**_result_fields(e.result))))
        for e in page.entries
    ]
    return Journal(entries, page.next_page_token)
