// What one evaluation read, missed and could not tell.
/* global Table, Names */
/* exported Notes, notes */

const MAX_READS = 8;
const MAX_MISSING = 4;
const MAX_SIBLINGS = 500;

// Those of the evaluation that is under way.
let notes = null;

class Notes {
  reads = new Table();
  missing = new Table();
  roots = new Names();
  // What each proxy stands for: a Place or a Secret.
  behind = new Table();
  // The lists and maps that it reached, each with whether anything inside was touched.
  reached = new Table();
  hasMetSecret = false;
  // What typed.js must know again: the text that stands for another type, and the doubles that are decimals.
  hasMetTyped = false;
  typed = new Table();
  decimals = new Names();
  largestDecimal = 0;
  hasMetDate = false;
  hasMetInteger = false;
  // The plain values that went into a Set, a Map or a `switch`.
  keys = new Names();
  // The first place that went into a Set or a Map.
  keyed = null;
  // Each of these voids the result, and outlives any `catch` in the expression.
  wanted = null;
  unknown = null;
  assigned = null;

  constructor(wantsTouched, hasFixedFields) {
    this.touched = wantsTouched ? new Names() : null;
    this.hasFixedFields = hasFixedFields;
  }

  touch(place, name) {
    if (this.touched === null || place.tree.name !== "now") return;
    this.touched.add(name === undefined ? place.key : place.keyOf(name));
    for (let outer = place; outer !== null; outer = outer.parent) this.reached.set(outer, true);
  }

  reach(place) {
    if (this.touched !== null && place.tree.name === "now" && !this.reached.has(place)) this.reached.set(place, false);
  }

  // That a list or map exists rests on any one value in it, so the others may go on changing.
  restsOn() {
    if (this.touched === null) return [];
    for (const [place, wasEntered] of this.reached) if (!wasEntered) this.touched.add(place.firstLeaf());
    return [...this.touched];
  }

  read(place, name, value) {
    if (this.reads.size < MAX_READS) this.reads.set(place.shown(name), value);
    return value;
  }

  miss(place, name) {
    if (this.missing.size >= MAX_MISSING) return;
    const names = place.list ? [] : (place.node.children?.keys().take(MAX_SIBLINGS).toArray() ?? []);
    const key = place.shown(name).toWellFormed();
    const siblings = names.map((each) => each.toWellFormed());
    this.missing.set(key, { key, parent: place.key, name: name.toWellFormed(), siblings });
  }

  // The daemon may be able to fetch it. `within` is the cut list or map that it is part of.
  want(place, name, within = null) {
    if (this.unknown === null) {
      const [key, shown] = name === undefined ? [place.key, place.shown()] : [place.keyOf(name), place.shown(name)];
      this.wanted ??= { tree: place.tree.name, key, shown, within: within?.key ?? null };
    }
    throw new RangeError("not read");
  }

  cannotTell(cause) {
    if (this.wanted === null) this.unknown ??= cause.toWellFormed();
    throw new RangeError("cannot tell");
  }

  refuse(key) {
    this.assigned ??= key;
    throw new TypeError("the state is read-only");
  }
}
