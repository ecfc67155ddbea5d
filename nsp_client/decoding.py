"""From the daemon's messages to the SDK's types."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp
from msgspec import msgpack

from nsp_client import results, state
from nsp_client.v1 import action_pb2, service_pb2, state_pb2, value_pb2, verify_pb2
from nsp_client.values import from_map, from_message


def _names(enum: Any) -> dict[int, str]:
    prefix = enum.Name(0).removesuffix("UNSPECIFIED")
    return {number: name.removeprefix(prefix).lower() for name, number in enum.items() if number}


_RUNTIMES = _names(state_pb2.Runtime)
_STATUSES = _names(state_pb2.ProbeStatus)
_OUTCOMES = _names(action_pb2.Outcome)
_REVERSIBILITIES = _names(action_pb2.Reversibility)
SNAPSHOT_REASONS = _names(service_pb2.SnapshotReason)


def _moment(stamp: Timestamp) -> datetime:
    return datetime.fromtimestamp(stamp.seconds + stamp.nanos / 1e9, UTC)


def _optional(message: Any, field: str) -> Any:
    return getattr(message, field) if message.HasField(field) else None


def app(message: state_pb2.App) -> state.AppSummary:
    return state.AppSummary(
        pid=message.pid,
        app_id=message.app_id,
        app_name=message.app_name,
        runtime=_RUNTIMES.get(message.runtime, "unknown"),
        runtime_name=message.runtime_name,
        probe_status=_STATUSES.get(message.probe_status, "unknown"),
        status_detail=message.status_detail,
        confidence=message.confidence,
        object_count=message.object_count,
        action_count=message.action_count,
        last_captured_at=_moment(message.last_captured_at) if message.has_state else None,
        has_state=message.has_state,
        current_view=_optional(message, "current_view"),
        current_url=_optional(message, "current_url"),
        window_id=_optional(message, "window_id"),
        identity=message.identity,
    )


def _parameter(message: action_pb2.Parameter) -> state.ActionParameter:
    return state.ActionParameter(
        name=message.name,
        type_name=message.type_name,
        required=message.required,
        description=message.description,
        allowed_values=[from_message(value) for value in message.allowed_values] or None,
        default_value=from_message(message.default_value),
        minimum=from_message(message.minimum),
        maximum=from_message(message.maximum),
        type_is_guess=message.type_is_guess,
        json_schema=from_message(message.json_schema),
    )


def _action(message: action_pb2.ActionSchema) -> state.ActionSchema:
    return state.ActionSchema(
        name=message.name,
        signature=message.signature,
        description=message.description,
        reversibility=state.Reversibility(_REVERSIBILITIES[message.reversibility]),
        confidence=message.confidence,
        parameters=[_parameter(parameter) for parameter in message.parameters],
        steps=list(message.steps),
        is_ungated=message.is_ungated,
    )


def _actions(messages: Mapping[str, action_pb2.ActionSchema]) -> dict[str, state.ActionSchema]:
    return {name: _action(messages[name]) for name in sorted(messages)}


def _context(message: state_pb2.Context) -> state.AppContext:
    return state.AppContext(*(_optional(message, field) for field in state.AppContext.__struct_fields__))


def _metadata(message: state_pb2.ProbeMetadata) -> state.ProbeMetadata:
    return state.ProbeMetadata(*[getattr(message, field) for field in state.ProbeMetadata.__struct_fields__])


def _truncated(messages: Iterable[state_pb2.Truncation]) -> list[state.Truncation]:
    return [state.Truncation(cut.path, cut.reason, cut.kind, cut.size) for cut in messages]


def _unread(messages: Iterable[state_pb2.Unread]) -> list[state.Unread]:
    return [state.Unread(each.what, each.why) for each in messages]


def unpack(packed: bytes) -> dict[str, Any]:
    return msgpack.decode(packed) if packed else {}


def snapshot(pages: list[state_pb2.SubstrateState]) -> state.SubstrateState:
    first = pages[0]
    objects = unpack(first.packed_objects)
    for page in pages[1:]:
        more = unpack(page.packed_objects)
        for key in page.continued_keys:
            more[key] = objects[key] + more[key]
        objects.update(more)
    return state.SubstrateState(
        capture_id=first.capture_id,
        app_id=first.app_id,
        app_name=first.app_name,
        pid=first.pid,
        runtime=_RUNTIMES.get(first.runtime, "unknown"),
        schema_version=first.schema_version,
        captured_at=_moment(first.captured_at),
        confidence=first.confidence,
        context=_context(first.context),
        objects=objects,
        actions=_actions(first.actions),
        probe_metadata=_metadata(first.probe_metadata),
        truncated=_truncated(cut for page in pages for cut in page.truncated),
        sequence=first.sequence,
        cursor=first.cursor,
        unread=_unread(first.unread),
    )


def advanced(old: state.SubstrateState, delta: state_pb2.StateDelta) -> state.SubstrateState:
    """The state that a delta leads to. It shares with the old one whatever did not change."""
    objects, has = old.objects, delta.HasField
    if delta.packed_values or delta.removed_keys:
        objects = objects | unpack(delta.packed_values)
        for key in delta.removed_keys:
            objects.pop(key, None)
    return state.SubstrateState(
        capture_id=delta.capture_id,
        app_id=old.app_id,
        app_name=delta.app_name if has("app_name") else old.app_name,
        pid=delta.pid or old.pid,
        runtime=old.runtime,
        schema_version=delta.schema_version or old.schema_version,
        captured_at=_moment(delta.captured_at),
        confidence=delta.confidence if has("confidence") else old.confidence,
        context=_context(delta.context) if has("context") else old.context,
        objects=objects,
        actions=_actions(delta.actions.actions) if has("actions") else old.actions,
        probe_metadata=_metadata(delta.probe_metadata),
        truncated=_truncated(delta.truncated.truncated) if has("truncated") else old.truncated,
        sequence=delta.sequence,
        cursor=delta.cursor,
        unread=_unread(delta.unread.unread) if has("unread") else old.unread,
    )


def schema(message: service_pb2.GetSchemaResponse) -> state.AppSchema:
    shapes = [state.KeyShape(key.shape, list(key.type_names), key.count) for key in message.keys]
    return state.AppSchema(
        message.app_id,
        message.app_name,
        message.schema_version,
        shapes,
        _actions(message.actions),
        dict(message.reasons),
    )


def _changes(messages: Iterable[value_pb2.FieldChange]) -> list[results.FieldChange]:
    return [
        results.FieldChange(
            c.path, from_message(c.before), from_message(c.after), not c.HasField("before"), not c.HasField("after")
        )
        for c in messages
    ]


def verification(message: verify_pb2.Verification) -> results.VerificationResult:
    return results.VerificationResult(
        passed=message.passed,
        satisfied=message.passed,
        expression=message.expression,
        computed_value=from_message(message.computed_value),
        actual_value=from_message(message.actual_value),
        explanation=message.explanation,
        latency_ms=message.latency_ms,
        poll_cycles=message.poll_cycles,
        changed_fields=_changes(message.changed_fields),
        evaluated_at=_moment(message.evaluated_at),
        already_true=message.already_true,
    )


def _effects(message: action_pb2.Effects) -> results.Effects:
    return results.Effects(
        requests=[
            results.NetworkRequest(r.method, r.url, _optional(r, "status"), _optional(r, "error"), from_message(r.json))
            for r in message.requests
        ],
        errors=list(message.errors),
        appeared=list(message.appeared),
        disappeared=list(message.disappeared),
        navigated_to=_optional(message, "navigated_to"),
        opened=list(message.opened),
        dialog=_optional(message, "dialog"),
        downloads=[results.Download(download.name, download.path) for download in message.downloads],
    )


def action_result(message: action_pb2.ActionResult) -> results.ActionResponse:
    return results.ActionResponse(
        success=message.success,
        outcome=results.Outcome(_OUTCOMES[message.outcome]),
        action_id=message.action_id,
        action=message.action,
        executed=message.executed,
        result=from_message(message.result),
        latency_ms=message.latency_ms,
        error_message=_optional(message, "error_message"),
        changed_fields=_changes(message.changed_fields),
        changed_count=message.changed_count,
        verification=verification(message.verification) if message.HasField("verification") else None,
        effects=_effects(message.effects),
        result_key=_optional(message, "result_key"),
    )


def journal_page(message: service_pb2.ListJournalResponse) -> results.JournalPage:
    entries = [
        results.JournalEntry(
            started_at=_moment(entry.started_at),
            key_name=entry.key_name,
            app_id=entry.app_id,
            app_name=entry.app_name,
            pid=entry.pid,
            reversibility=state.Reversibility(_REVERSIBILITIES[entry.reversibility]),
            parameters=from_map(entry.parameters),
            result=action_result(entry.result),
        )
        for entry in message.entries
    ]
    return results.JournalPage(entries, message.next_page_token or None)


def trial(message: service_pb2.SignatureTrial) -> results.SignatureTrial:
    return results.SignatureTrial(
        matched=message.matched,
        unresolved_keys=list(message.unresolved_keys),
        action_faults=dict(sorted(message.action_faults.items())),
        object_count=message.object_count,
        confidence=message.confidence,
        view=_optional(message, "view"),
    )


def search_result(message: service_pb2.SearchResponse) -> results.SearchResult:
    hits = [results.SearchHit(hit.kind, hit.key, from_message(hit.value), hit.description) for hit in message.hits]
    return results.SearchResult(hits, message.total, list(message.unsearched))


def recording(message: service_pb2.RecordResponse) -> results.Recording:
    return results.Recording(message.recording_id, [from_message(step) for step in message.steps])


def learned(message: service_pb2.LearnResponse) -> results.LearnedAction:
    steps = [from_message(step) for step in message.steps]
    return results.LearnedAction(_action(message.action), message.path, steps, message.postcondition)
