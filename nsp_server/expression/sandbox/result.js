// A result as the daemon takes it. Past the budget or a cut, "…" stands for the rest.
/* global Names, Secret, Table, isContainer, notes */
/* exported tag */

const MAX_RESULT_DEPTH = 20;
const REST = Symbol("rest");

const hasState = (node) => node.value !== undefined || node.cut !== null || node.children?.values().some(hasState);

// A list or map as the state shows it, so what was not read is left out and voids nothing.
class Shown {
  constructor(place) {
    const { cut, mark } = place.node;
    this.place = (cut && mark?.same && place.tree.placeAt(mark.same)) || place;
    notes.touch(this.place);
  }

  *entries() {
    const { place } = this;
    const { children, cut, mark } = place.node;
    const listed = Array.from({ length: place.list ? (children?.size ?? 0) : 0 }, (_, i) => `${i}`);
    for (const name of place.list ? listed : new Names([...(mark?.names ?? []), ...(children?.keys() ?? [])])) {
      const node = children?.get(name);
      if (!node || !hasState(node)) continue;
      const isOpen = isContainer(node) && (!node.cut || node.cut.kind === "list" || node.cut.kind === "map");
      yield [name, isOpen ? new Shown(place.inner(node, name)) : node.cut ? `${node.value ?? ""}…` : node.value];
    }
    if (cut) yield REST;
  }
}

function tag(value, budget, depth) {
  const found = typeof value === "object" ? notes.behind.get(value) : undefined;
  if (found) value = found instanceof Secret ? found.text : new Shown(found);
  budget.left -= 8;
  if (typeof value === "string") {
    const kept = value.length > budget.left ? `${value.slice(0, Math.max(budget.left, 0))}…` : value;
    budget.left -= kept.length;
    return kept.toWellFormed();
  }
  if (typeof value === "bigint") return ["bigint", tag(`${value}`, { left: 1000 }, 0)];
  if (typeof value === "number") return Math.abs(value) <= 2 ** 53 ? value : ["number", `${value}`];
  if (typeof value === "boolean") return value;
  if (typeof value !== "object" || value === null) return null;
  if (value instanceof Date) return tag(Date.prototype.toJSON.call(value), budget, depth);
  if (depth >= MAX_RESULT_DEPTH) return "…";
  const isList = value instanceof Shown ? value.place.list : Array.isArray(value) || value instanceof Names;
  const hasEntries = isList || value instanceof Shown || value instanceof Table;
  const items = [];
  for (const entry of hasEntries ? value.entries() : Object.entries(value)) {
    const isRest = entry === REST || budget.left <= 0;
    if (isList) items.push(isRest ? "…" : tag(entry[1], budget, depth + 1));
    else items.push(isRest ? ["…", "…"] : [tag(`${entry[0]}`, budget, depth), tag(entry[1], budget, depth + 1)]);
    if (isRest) break;
  }
  return [isList ? "list" : "map", items];
}
