// Sets and maps read as lists and maps in the state. To an expression they also answer as JavaScript's own do.
/* global Names, isMapKind, notes, same */
/* exported memberOf */

const SET_ALGEBRA = new Names(
  "union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom".split(" "),
);
// What other languages call a map's members. A missing entry is undefined, and these must not pass for one.
const FOREIGN = new Names(["length", "Length", "Count", "isEmpty", "IsEmpty", "empty", "Keys", "Values"]);

const isSameKey = (a, b) => same(a, b) || (a !== a && b !== b);
const itemsOf = (place) => place.names().map((name) => place.child(name));

function keyOf(place, name) {
  if (place.kind === "mixed_map" && `${Number(name)}` === name)
    place.doubt(name, "may have a number or text as its key");
  return place.kind === "number_map" ? Number(name) : name;
}

// `[key, value]` pairs, which also answer as the entries that the state shows.
function* entriesOf(place) {
  for (const name of place.names()) {
    const entry = place.list ? place.child(name) : { key: keyOf(place, name), value: place.child(name) };
    yield Object.assign([entry.key, entry.value], { key: entry.key, value: entry.value });
  }
}

// A function that gives the value, or undefined if the map lacks the key.
function lookUp(place, key) {
  if (place.list) {
    const entry = itemsOf(place).find((each) => isSameKey(each.key, key));
    return entry ? () => entry.value : place.checkMiss(key);
  }
  same(key, "\0");
  if (typeof key !== "string" && typeof key !== "number" && typeof key !== "bigint")
    return (place.size("size"), place.checkMiss(key));
  const name = `${key}`;
  if (!place.has(name)) return place.lacksEntry(name);
  notes.touch(place, name);
  return typeof key === "bigint" || isSameKey(keyOf(place, name), key) ? () => place.child(name) : undefined;
}

const MAP = {
  __proto__: null,
  has: (place, key) => lookUp(place, key) !== undefined,
  get: (place, key) => lookUp(place, key)?.(),
  keys: (place) =>
    (place.list ? itemsOf(place).map(({ key }) => key) : place.names().map((name) => keyOf(place, name))).values(),
  values: (place) => (place.list ? itemsOf(place).map(({ value }) => value) : itemsOf(place)).values(),
  entries: entriesOf,
  forEach: (place, visit) => entriesOf(place).forEach(([key, value]) => visit(value, key)),
  [Symbol.iterator]: entriesOf,
};

const SET = {
  __proto__: null,
  has: (place, item) =>
    Array.prototype.some.call(place.proxy, (each) => isSameKey(each, item)) || (place.checkMiss(item), false),
  keys: (place) => itemsOf(place).values(),
  entries: (place) =>
    itemsOf(place)
      .map((item) => [item, item])
      .values(),
  forEach: (place, visit) => itemsOf(place).forEach((item) => visit(item, item)),
};

// Undefined for a name that is no member of a set or a map.
function memberOf(place, name) {
  const isMap = isMapKind(place.kind);
  if (!isMap && place.kind !== "set") return undefined;
  if (place.node.children?.has(name)) {
    if (place.node.mark.unread.has(name)) place.doubt(name, `is also an entry, which \`.get("${name}")\` gives`);
    return undefined;
  }
  if (name === "size") return place.size(name);
  if (SET_ALGEBRA.has(name) && place.node.mark.lookup) place.doubt(name, "rests on a comparer that was not read");
  if (FOREIGN.has(name) && !(place.list && name === "length")) place.doubt(name, "is not in the state; write `.size`");
  const member = (isMap ? MAP : SET)[name];
  if (member) return (argument) => member(place, argument);
  return !isMap && SET_ALGEBRA.has(name) ? (other) => new Set(itemsOf(place))[name](other) : undefined;
}
