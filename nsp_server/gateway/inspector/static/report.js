// What came of an action, for its form and for the journal.

import { make } from "./dom.js";
import { count, pretty, shown, visible } from "./values.js";

const MAX_CHANGES = 12;
const TONES = { succeeded: "good", failed: "bad", unverified: "warn", unknown: "warn" };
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

function changeLine({ path, before, after, added, removed }) {
  return make(
    "pre",
    {},
    `${visible(path)} `,
    added ? "(new)" : shown(before, 80),
    " → ",
    removed ? "(removed)" : shown(after, 80),
  );
}

export function details(result) {
  const changes = result.changed_fields
    .toSorted((a, b) => a.path.split("[").length - b.path.split("[").length)
    .slice(0, MAX_CHANGES);
  const rest = result.changed_count - changes.length;
  const explanation = result.error_message ?? result.verification?.explanation;
  return [
    explanation && make("p", { class: result.success ? null : "error" }, visible(explanation)),
    result.result !== null && make("pre", {}, `returned ${pretty(result.result, 4000)}`),
    ...changes.map(changeLine),
    rest > 0 && make("p", {}, `and ${count(rest, "more change")}`),
  ].filter(Boolean);
}
