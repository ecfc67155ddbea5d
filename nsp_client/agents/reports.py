"""Apps, actions and verifications, as a model sees them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from nsp_client.agents.changes import told
from nsp_client.agents.outcomes import changed
from nsp_client.agents.reply import DATA_BYTES, Reply, counted, listing
from nsp_client.agents.sketch import clip, need, sketch
from nsp_client.results import LearnedAction, VerificationResult
from nsp_client.state import ActionParameter, ActionSchema, AppSummary, ranked

EXPLANATION_BYTES = 600
DIFF_BYTES = 1500
# The daemon cuts an expression's value that is much larger than this.
MAY_BE_CUT_BYTES = 20_000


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
        is_gated = not action.steps and confidence < action.min_confidence_required
        gate = f", blocked below confidence {action.min_confidence_required}" if is_gated else ""
        notes = [action.description, *(f"{p.name}: {p.description}" for p in action.parameters if p.description)]
        call = _call(action)
        return f"{clip(call, 1500)} [{action.reversibility}{gate}] {clip(' '.join(filter(None, notes)), 600)}".rstrip()

    matching = ranked(schemas, query)
    return listing("action", len(matching), map(line, matching), page)


def _call(action: ActionSchema) -> str:
    return f"{action.name}({', '.join(map(_parameter, action.parameters))})"


def _parameter(parameter: ActionParameter) -> str:
    kind = "any" if parameter.type_is_guess else parameter.type_name
    if parameter.json_schema:
        kind = clip(json.dumps(parameter.json_schema, ensure_ascii=False, separators=(",", ":")), 1000)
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
    return Reply(
        f"not passed within {verdict.latency_ms} ms.", lines + changed(told(verdict.changed_fields), DIFF_BYTES)
    )


def learned(saved: LearnedAction) -> Reply:
    lines = [
        clip(_call(saved.action), 600),
        "proved by: " + clip(saved.postcondition.replace("\n", " "), 1500),
        f"in {sketch(saved.path, 300)}",
    ]
    return Reply(f"Learned, in {counted(len(saved.steps), 'step')}.", lines, "execute_action runs it.")
