// The keys that an action changed, with what it most likely did first.

import { make } from "./dom.js";
import { clip, count, literal, shown, visible } from "./values.js";

const MAX_LISTED = 8;
// The item of a list that a key lies in, or else its map.
const RECORD = /^(.*\[\d+\])(.+)$|^(.+)(\.[\w$]+|\[".*"\])$/s;

const isEmpty = (value) => value !== null && typeof value === "object";

// The fields of a record that came or went make one change. So do an empty list's end and its first item.
function grouped(fields) {
  const isFilled = ({ path }, others) =>
    fields.some((other) => other[others] && other.path.startsWith(path) && /[.[]/.test(other.path[path.length]));
  const groups = new Map();
  for (const field of fields) {
    const { path, before, after, added, removed } = field;
    if (removed && isEmpty(before) && isFilled(field, "added")) continue;
    const found = (added || removed) && RECORD.exec(path);
    const record = found ? (found[1] ?? found[3]) : path;
    const identity = `${added} ${removed} ${record}`;
    if (!groups.has(identity)) groups.set(identity, { record, ...field, members: [] });
    groups.get(identity).members.push([path.slice(record.length).replace(/^\./, ""), added ? after : before]);
  }
  return [...groups.values()];
}

// When an item comes or goes further up, it is the last index that does, with the values of a neighbour.
function hasShifted({ record, added, members }, fields, isPart) {
  const [, list, index] = /^(.*)\[(\d+)\]$/s.exec(record) ?? [];
  const changed = fields.filter((field) => !field.added && !field.removed && field.path.startsWith(`${list}[`));
  const neighbour = changed.filter(({ path }) => path.startsWith(`${list}[${index - 1}]`));
  const isMoved = ({ before, after }) => members.some(([, value]) => value === (added ? before : after));
  return neighbour.length ? neighbour.every(isMoved) : isPart && changed.length > 0;
}

function lineFor({ record, path, before, after, added, removed, members, isShift }) {
  if (!added && !removed) return make("pre", {}, `${visible(path)} `, shown(before, 80), " → ", shown(after, 80));
  const note = added ? "(new)" : "(removed)";
  if (isShift) return make("pre", {}, `${visible(record)} ${note}, as the items before it moved`);
  if (members.length === 1) return make("pre", {}, `${visible(path)} ${note} `, shown(members[0][1], 80));
  const fields = members.map(([name, value]) => `${visible(name)}: ${literal(value, 60)}`);
  return make("pre", {}, `${visible(record)} ${note} {${clip(fields.join(", "), 2000)}}`);
}

export function changeLines({ changed_fields: fields, changed_count: total }, mirror) {
  // A value that keeps changing by itself is least likely the action's doing.
  const rank = ({ path, added, removed }) => (added || removed ? 0 : (mirror.nodes.get(path)?.changes ?? 1));
  const depth = ({ path }) => path.split("[").length;
  const changes = grouped(fields).sort((a, b) => rank(a) - rank(b) || depth(a) - depth(b));
  for (const change of changes)
    change.isShift = (change.added || change.removed) && hasShifted(change, fields, total > fields.length);
  const rest = changes.slice(MAX_LISTED);
  const more = make("details", { class: "more" }, make("summary", {}, `and ${count(rest.length, "more change")}`));
  more.addEventListener("toggle", () => more.append(...rest.map(lineFor)), { once: true });
  return [
    ...changes.slice(0, MAX_LISTED).map(lineFor),
    rest.length > 0 && more,
    total > fields.length && make("p", {}, `and ${count(total - fields.length, "key")} that the reply had no room for`),
  ];
}
