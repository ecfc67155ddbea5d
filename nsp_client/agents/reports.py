"""Apps, actions and verdicts, as a model sees them."""

from collections.abc import Iterable, Sequence
from typing import Any

from nsp_client.agents.reply import DATA_BYTES, Reply, listing, paged
from nsp_client.agents.sketch import clip, need, sketch
from nsp_client.results import ActionResponse, FieldChange, Outcome, VerificationResult
from nsp_client.state import ActionParameter, ActionSchema, AppSummary

RESULT_BYTES = 1200
EXPLANATION_BYTES = 600
DIFF_BYTES = 1500
# The daemon cuts an expression's value that is much larger than this.
MAY_BE_CUT_BYTES = 20_000

_HEADINGS = {
    Outcome.FAILED: "failed: the app threw.",
    Outcome.UNVERIFIED: "unverified: it ran, but the condition never held. Read the state before running it again.",
    Outcome.UNKNOWN: "unknown: the app did not answer, and it may have run. Read the state before running it again.",
}


def apps(found: Sequence[AppSummary], page: int) -> Reply:
    def line(app: AppSummary) -> str:
        facts = {
            "app": app.app_id,
            "name": app.app_name,
            "runtime": app.runtime_name,
            "pid": app.pid,
            "url": app.current_url,
            "status": app.probe_status not in ("available", "active") and app.probe_status,
            "detail": app.status_detail,
        }
        return ", ".join(f"{name}: {sketch(value, 300)}" for name, value in facts.items() if value)

    return listing("app", len(found), map(line, found), page, "" if found else "launch_app opens a URL.")


def actions(schemas: Iterable[ActionSchema], confidence: float, query: str, page: int) -> Reply:
    def line(action: ActionSchema) -> str:
        is_gated = confidence < action.min_confidence_required
        gate = f", blocked below confidence {action.min_confidence_required}" if is_gated else ""
        notes = [action.description, *(f"{p.name}: {p.description}" for p in action.parameters if p.description)]
        call = f"{action.name}({', '.join(map(_parameter, action.parameters))})"
        return f"{clip(call, 1500)} [{action.reversibility}{gate}] {clip(' '.join(filter(None, notes)), 600)}".rstrip()

    wanted = query.lower()
    matching = [action for action in schemas if wanted in f"{action.name} {action.description}".lower()]
    return listing("action", len(matching), map(line, matching), page)


def _parameter(parameter: ActionParameter) -> str:
    kind = "any" if parameter.type_is_guess else parameter.type_name
    if parameter.allowed_values:
        kind = f"one of {sketch(parameter.allowed_values, 300)}"
    limits = (("≥", parameter.minimum), ("≤", parameter.maximum), ("=", parameter.default_value))
    rest = "".join(f" {sign} {sketch(value, 60)}" for sign, value in limits if value is not None)
    return f"{parameter.name}{'' if parameter.required else '?'}: {kind}{rest}"


def answer(value: Any, note: str = "") -> Reply:
    lines = [sketch(value, DATA_BYTES - EXPLANATION_BYTES), *filter(None, [clip(note, EXPLANATION_BYTES)])]
    may_be_cut = need(value, MAY_BE_CUT_BYTES) >= MAY_BE_CUT_BYTES
    return Reply("", lines, "The true sizes may be larger. Ask for .length, or for a slice." if may_be_cut else "")


def findings(verdict: VerificationResult) -> str:
    """The keys that the expression read or missed, without the verdict."""
    return verdict.explanation.partition(" — ")[2]


def verification(verdict: VerificationResult) -> Reply:
    lines = [clip(found, EXPLANATION_BYTES)] if (found := findings(verdict)) else []
    if verdict.passed:
        return Reply(f"passed after {verdict.latency_ms} ms.", lines)
    return Reply(f"not passed within {verdict.latency_ms} ms.", lines + _diff(verdict.changed_fields)[0])


def outcome(response: ActionResponse) -> Reply:
    verdict = response.verification
    if not response.success:
        heading = _HEADINGS[response.outcome]
    elif not response.executed:
        return Reply("Dry run: every check passed, and nothing ran.")
    elif verdict is None or not verdict.expression:
        heading = "succeeded; no condition was checked."
    elif verdict.already_true:
        heading = "succeeded, but the condition held beforehand too, so it proves nothing."
    else:
        heading = "succeeded and verified."
    lines = []
    if response.result is not None:
        lines.append(f"returned {sketch(response.result, RESULT_BYTES)}")
    if response.error_message:
        lines.append(clip(response.error_message, EXPLANATION_BYTES))
    changes, shown = _diff(response.changed_fields)
    total = max(response.changed_count, len(response.changed_fields))
    part = f", showing {shown}" if shown < total else ""
    count = "" if response.outcome == Outcome.UNKNOWN else f" Keys changed: {total}{part}."
    return Reply(heading + count, lines + changes, code="ok" if response.success else response.outcome)


def _diff(changes: Sequence[FieldChange]) -> tuple[list[str], int]:
    def line(change: FieldChange) -> str:
        before = "(new)" if change.added else sketch(change.before, 120)
        return f"{clip(change.path, 300)}: {before} → {'(removed)' if change.removed else sketch(change.after, 120)}"

    # A removal from a list shifts every later item, which must not crowd out the counters and flags.
    telling_first = sorted(changes, key=lambda change: change.path.count("["))
    lines = paged(map(line, telling_first), 1, DIFF_BYTES)[1]
    return lines, len(lines)
