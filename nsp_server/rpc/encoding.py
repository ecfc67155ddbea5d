"""From the model to the service's messages. Field names are the same on both sides."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from typing import Any

from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
from msgspec import structs

from nsp_client.v1 import action_pb2, service_pb2, state_pb2, value_pb2, verify_pb2
from nsp_client.values import fill_map, to_message
from nsp_server.model.actions import ActionSchema, Parameter
from nsp_server.model.capture import Cut, Unread
from nsp_server.model.effects import Effects
from nsp_server.model.results import ActionResult, Found, JournalPage, Learned, Recorded, Verification
from nsp_server.model.state import AppSummary, Delta, FieldChange, Schema, Snapshot, Update


@cache
def member(enum: EnumTypeWrapper, value: StrEnum) -> Any:
    return enum.Value(enum.Name(0).removesuffix("UNSPECIFIED") + value.name)


def _moment(seconds: float) -> Any:
    return {"seconds": int(seconds), "nanos": int(seconds % 1 * 1000) * 1_000_000}


def app(summary: AppSummary) -> state_pb2.App:
    converted = {
        "runtime": member(state_pb2.Runtime, summary.runtime),
        "probe_status": member(state_pb2.ProbeStatus, summary.probe_status),
        "last_captured_at": summary.last_captured_at and _moment(summary.last_captured_at),
    }
    return state_pb2.App(**structs.asdict(summary) | converted)


def _parameter(parameter: Parameter) -> action_pb2.Parameter:
    fields = structs.asdict(parameter)
    for name in ("default_value", "minimum", "maximum", "json_schema"):
        fields[name] = None if fields[name] is None else to_message(fields[name])
    fields["allowed_values"] = [to_message(value) for value in parameter.allowed_values or ()]
    return action_pb2.Parameter(**fields)


def actions(schemas: dict[str, ActionSchema]) -> dict[str, action_pb2.ActionSchema]:
    return {
        name: action_pb2.ActionSchema(
            name=name,
            signature=schema.signature,
            description=schema.description,
            reversibility=member(action_pb2.Reversibility, schema.reversibility),
            confidence=schema.confidence,
            is_ungated=schema.is_ungated,
            parameters=map(_parameter, schema.parameters),
            steps=schema.steps,
        )
        for name, schema in schemas.items()
    }


def truncations(cuts: Iterable[Cut]) -> list[state_pb2.Truncation]:
    return [state_pb2.Truncation(**structs.asdict(cut)) for cut in cuts]


def _unread(entries: Iterable[Unread]) -> list[state_pb2.Unread]:
    return [state_pb2.Unread(what=each.what, why=each.why) for each in entries]


def _stamp_fields(update: Update) -> dict[str, Any]:
    stamp = update.stamp
    return {
        "capture_id": stamp.capture_id,
        "captured_at": _moment(stamp.captured_at),
        "sequence": update.sequence,
        "cursor": update.cursor,
        "probe_metadata": {
            "capture_latency_ms": stamp.capture_latency_ms,
            "labeling_latency_ms": stamp.labeling_latency_ms,
            "total_latency_ms": stamp.capture_latency_ms + stamp.labeling_latency_ms,
            "raw_object_count": stamp.raw_object_count,
            "filtered_object_count": stamp.filtered_object_count,
            "cache_hit": update.cache_hit,
            "probe_tier": stamp.probe_tier,
        },
    }


def header(snapshot: Snapshot) -> state_pb2.SubstrateState:
    """A state without its values, actions and cuts."""
    facets = snapshot.facets
    return state_pb2.SubstrateState(
        **_stamp_fields(snapshot),
        app_id=facets.app_id,
        app_name=facets.app_name,
        pid=facets.pid,
        runtime=member(state_pb2.Runtime, facets.runtime),
        schema_version=facets.schema_version,
        confidence=facets.confidence,
        unread=_unread(facets.unread),
        context=state_pb2.Context(**structs.asdict(facets.context)),
    )


def delta(change: Delta, *, packed: bool) -> state_pb2.StateDelta:
    facets, contents = change.facets, change.contents
    fields = _stamp_fields(change)
    for name in change.changed_facets:
        match name:
            case "context":
                fields[name] = structs.asdict(facets.context)
            case "actions":
                fields[name] = state_pb2.ActionSet(actions=actions(facets.actions))
            case "truncated":
                fields[name] = state_pb2.TruncationList(truncated=truncations(facets.truncated))
            case "unread":
                fields[name] = state_pb2.UnreadList(unread=_unread(facets.unread))
            case _:
                fields[name] = getattr(facets, name)
    message = state_pb2.StateDelta(**fields)
    if contents.values or contents.removed:
        message.changed_keys.extend([*contents.values, *contents.removed])
        message.removed_keys.extend(contents.removed)
        if packed:
            message.packed_values = contents.packed()
        else:
            fill_map(message.values, contents.values)
    return message


def schema(found: Schema) -> service_pb2.GetSchemaResponse:
    return service_pb2.GetSchemaResponse(
        app_id=found.facets.app_id,
        app_name=found.facets.app_name,
        schema_version=found.facets.schema_version,
        keys=[state_pb2.KeyShape(**structs.asdict(shape)) for shape in found.keys],
        actions=actions(found.facets.actions),
        reasons=found.reasons,
    )


def _changes(changes: list[FieldChange]) -> list[value_pb2.FieldChange]:
    return [
        value_pb2.FieldChange(
            path=change.path,
            before=None if change.added else to_message(change.before),
            after=None if change.removed else to_message(change.after),
        )
        for change in changes
    ]


def verification(verdict: Verification) -> verify_pb2.Verification:
    converted = {
        "computed_value": to_message(verdict.computed_value),
        "actual_value": to_message(verdict.actual_value),
        "changed_fields": _changes(verdict.changed_fields),
        "evaluated_at": _moment(verdict.evaluated_at),
    }
    return verify_pb2.Verification(**structs.asdict(verdict) | converted)


def _effects(effects: Effects) -> action_pb2.Effects:
    converted: dict[str, Any] = {
        "requests": [structs.asdict(request) | {"json": to_message(request.json)} for request in effects.requests],
        "downloads": [structs.asdict(download) for download in effects.downloads],
    }
    return action_pb2.Effects(**structs.asdict(effects) | converted)


def action_result(result: ActionResult) -> action_pb2.ActionResult:
    converted = {
        "success": result.success,
        "outcome": member(action_pb2.Outcome, result.outcome),
        "result": to_message(result.result),
        "changed_fields": _changes(result.changed_fields),
        "verification": result.verification and verification(result.verification),
        "effects": _effects(result.effects),
    }
    return action_pb2.ActionResult(**structs.asdict(result) | converted)


def found(answer: Found) -> service_pb2.SearchResponse:
    hits = [
        service_pb2.SearchHit(kind=hit.kind, key=hit.key, value=to_message(hit.value), description=hit.description)
        for hit in answer.hits
    ]
    return service_pb2.SearchResponse(hits=hits, total=answer.total, unsearched=answer.unsearched)


def recorded(answer: Recorded) -> service_pb2.RecordResponse:
    return service_pb2.RecordResponse(recording_id=answer.recording_id, steps=map(to_message, answer.steps))


def learned(answer: Learned) -> service_pb2.LearnResponse:
    (action,) = actions({answer.action.name: answer.action}).values()
    steps = map(to_message, answer.steps)
    return service_pb2.LearnResponse(action=action, path=answer.path, steps=steps, postcondition=answer.postcondition)


def journal_page(page: JournalPage) -> service_pb2.ListJournalResponse:
    reply = service_pb2.ListJournalResponse(next_page_token=page.next_page_token or "")
    for entry in page.entries:
        converted = {
            "started_at": _moment(entry.started_at),
            "reversibility": member(action_pb2.Reversibility, entry.reversibility),
            "parameters": {name: to_message(value) for name, value in entry.parameters.items()},
            "result": action_result(entry.result),
        }
        reply.entries.add(**structs.asdict(entry) | converted)
    return reply
