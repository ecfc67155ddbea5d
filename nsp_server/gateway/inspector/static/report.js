// What came of an action, for its form and for the journal.

import { changeLines } from "./changes.js";
import { make } from "./dom.js";
import { clip, count, pretty, prose, visible } from "./values.js";

const MAX_LINES = 6;
const TONES = { succeeded: "good", failed: "bad", unverified: "warn", unknown: "warn", running: "info" };
const CLASSES = {
  read: ["read", ""],
  reversible_write: ["reversible", "info"],
  irreversible_write: ["irreversible", "bad"],
};

export const outcomePill = ({ outcome }) => make("span", { class: `pill ${TONES[outcome]}` }, outcome);

export function reversibilityPill({ reversibility }) {
  const [text, tone] = CLASSES[reversibility];
  return make("span", { class: `pill ${tone}` }, text);
}

const line = (label, text, tone = null) =>
  make(
    "pre",
    { class: "effect" },
    make("span", { class: tone }, label),
    clip(visible(text).replaceAll("\t", " · "), 2000),
  );

function folded(summary, lines) {
  return make("details", { class: "more" }, make("summary", {}, summary), ...lines);
}

function requestLine({ method, url, status, error, json }) {
  const tone = error || status >= 400 ? "error" : status ? "string" : null;
  const head = line(`${status ?? error ?? "unanswered"}`, `${method} ${url}`, tone);
  return json == null ? head : folded(head, [make("pre", {}, pretty(json, 4000))]);
}

function some(lines) {
  const rest = lines.slice(MAX_LINES);
  return [...lines.slice(0, MAX_LINES), rest.length > 0 && folded(`and ${count(rest.length, "more line")}`, rest)];
}

function effectLines(effects) {
  return [
    effects.dialog !== null && line("dialog", effects.dialog),
    effects.navigated_to && line("went to", effects.navigated_to),
    ...effects.opened.map((appId) => line("opened", appId)),
    ...effects.downloads.map(({ path }) => line("saved", path)),
    ...effects.errors.map((message) => line("error", message, "error")),
    ...some(effects.requests.map(requestLine)),
    ...some(effects.appeared.map((text) => line("+", text, "string"))),
    ...some(effects.disappeared.map((text) => line("−", text, "error"))),
  ];
}

export function details(result, mirror) {
  const explanation = result.error_message ?? result.verification?.explanation;
  return [
    explanation && make("p", { class: result.success ? null : "error" }, ...prose(explanation)),
    result.result !== null && make("pre", {}, `returned ${pretty(result.result, 4000)}`),
    ...effectLines(result.effects),
    ...changeLines(result, mirror),
  ].filter(Boolean);
}
