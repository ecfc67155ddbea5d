// The way from a seed to a place in the search's graph, as a function that goes it again. Each step is taken from what
// the app holds now, so data that it has dropped reads as undefined. Nothing here may keep the graph alive.
const { builtinOf } = require("read/builtins");
const { entriesOf, field, isList, step, unwrap } = require("read/view");
const { isFunction, isObject, isReference, own, sourceOf } = require("reflect");
const inspector = require("wire/inspector");

// How a place is reached from its parent. Only a field or the content of a cell is part of the parent's data.
const [SEED, FIELD, CELL, INNER, SCOPE, VARIABLE] = [0, 1, 2, 3, 4, 5];
const MAX_ITEMS = 2000;

const constant = (value) => () => value;
const fromSeed = ({ get, isLive, value }) => (get ? get : () => (!isLive || isLive() ? value : undefined));
const property = (above, name, read) => () => {
  const owner = above();
  return isReference(owner) ? read(owner, name) : undefined;
};
const privateField = (instance, name) => inspector.liveDetailsOf(instance)?.privates[name];
const unwrapped = (above) => () => unwrap(above());
const whileSame = (above, owner, value) => () => (above() === owner ? value : undefined);

// A list's items move about.
const item = (above, value) => () => {
  const list = unwrap(above());
  return isObject(list) && entriesOf(list, MAX_ITEMS).some(([, each]) => each === value) ? value : undefined;
};

// A framework may make the function anew, around a new scope of the same layout. The daemon's parser says which
// variables are a module's own: those need no way to their scope, and a `const` need not be fetched at all.
const variable = (above, holder, index, name, value, binding) => () => {
  if (binding.kind === "const") return value;
  const fn = binding.kind ? holder : above();
  if (fn !== holder && !(isFunction(fn) && sourceOf(fn) === sourceOf(holder))) return undefined;
  return inspector.liveDetailsOf(fn)?.scopes[index].object[name];
};

function routeTo(place) {
  const { parent, name, value, by } = place;
  if (by === SEED) return fromSeed(place.seed);
  if (by === VARIABLE) {
    // A bundle's or a module's scope lasts as long as the page, and so do its functions and stores.
    if (parent.isOutermost && (isFunction(value) || place.adapter?.store)) return constant(value);
    const holder = parent.parent.value;
    inspector.restore(holder, parent.details);
    const above = parent.isOutermost ? constant(holder) : routeTo(parent.parent);
    return variable(above, holder, parent.name, name, value, (place.binding ??= {}));
  }
  const above = routeTo(parent);
  if (by === CELL) return above;
  if (by === INNER) {
    const owner = parent.by === CELL ? unwrapped(above) : above;
    if (name === "") return whileSame(owner, parent.value, value);
    if (!String(name).startsWith("#")) return property(owner, name, own);
    inspector.restore(parent.value, parent.details);
    return property(owner, name, privateField);
  }
  if (typeof name === "number" && !(isList(value) && place.isSlot())) return item(above, value);
  return property(above, name, isFunction(parent.value) || builtinOf(parent.value)?.isPlatform ? field : step);
}

module.exports = { CELL, FIELD, INNER, SCOPE, SEED, VARIABLE, routeTo };
