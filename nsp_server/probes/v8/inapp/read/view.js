// How any value reads: through its adapter, without the framework's bookkeeping, and running only harmless getters.
const { adapterOf, vouchedFor } = require("read/adapters/index");
const { liveDetailsOf } = require("wire/inspector");
const { ENTRIES } = require("read/builtins");
const { noted, sampleOf } = require("read/large");
const { isMadeUp, isPlumbing } = require("keys");
const { descriptorOf, isFunction, isObject, isPlain, isReference, own, prototypesOf, sourceOf } = require("reflect");

const { getOwnPropertyDescriptor, getPrototypeOf, keys } = Object;
const { isArray } = Array;
const { isView } = ArrayBuffer;
const { apply } = Reflect;

const WIRED = "wired";
// Stands for a value that the app has and NSP does not read.
const UNREAD = Symbol("unread");
const MAX_CELLS = 8;
// Enough entries to tell a list from a map.
const GLANCE = 8;
const BOOKKEEPING =
  /^(?:__(?:ob__|v_|react|ng[A-Z]|ko_|zone_symbol__|emitter__|ember|nextSuper|esModule|mobx)|\$\$|_react|_(?:events(?:Count)?|maxListeners|listeners|listeningTo|listenId)$)/;
const WIRING = /^[_$]*(?:callbacks|listeners|observers|handlers)$|^[_$]+(?:subscribers|events)$|(?:Emitter|Cache)$/;
// The body of a getter that hands over one variable or private field.
const HANDS_OVER = /^[^(]*\(\)\s*(?:=>\s*[\w$]+|(?:=>)?\s*\{\s*return\s+(?:this\.#)?[\w$]+\s*;?\s*\})$/;

const handsOver = (getter) => sourceOf(getter).length < 120 && HANDS_OVER.test(sourceOf(getter));
/** @type {(view: any) => boolean} */
const isList = (view) => isArray(view) || isView(view);

// The value inside any number of cells. Undefined for what is no part of the state.
function unwrap(value) {
  for (let n = 0; isReference(value) && n < MAX_CELLS; n++) {
    const adapter = adapterOf(value);
    if (!adapter?.cell) return isFunction(value) ? undefined : value;
    value = adapter.cell(value);
  }
  return isReference(value) || typeof value === "symbol" ? undefined : value;
}

// What a walk finds in an object or function. Vue hands out both an object and its proxy, which are the same to it.
function contentOf(reference) {
  const value = unwrap(reference);
  if (value === undefined) return UNREAD;
  return isObject(value) && globalThis.__VUE__ === true ? (value.__v_raw ?? value) : value;
}

// The mark of the plain value that a reference reads as, as JSON, if it needs one.
function leafMarkOf(reference, content) {
  if (content !== null && typeof content !== "string") return undefined;
  for (let n = 0; isReference(reference) && n < MAX_CELLS; n++) {
    const adapter = adapterOf(reference);
    if (adapter.markOf) return adapter.markOf(content);
    reference = adapter.cell(reference);
  }
}

// The list or map that an unwrapped object reads as.
function viewOf(object, most = GLANCE, adapter = adapterOf(object)) {
  return adapter?.view ? adapter.view(object, most) : object;
}

const classes = new WeakMap();

// What a class adds to its instances' own properties: getters that hand over a field, and named private fields.
function extrasOf(instance) {
  let extras = classes.get(getPrototypeOf(instance));
  if (extras) return extras;
  extras = { getters: [], hasPrivates: false };
  for (const prototype of prototypesOf(instance)) {
    const type = own(prototype, "constructor");
    const source = isFunction(type) ? sourceOf(type) : "";
    for (const name of Object.getOwnPropertyNames(prototype)) {
      const getter = getOwnPropertyDescriptor(prototype, name).get;
      if (getter && handsOver(getter) && sourceOf(getter).includes("#")) extras.getters.push(name);
    }
    extras.hasPrivates ||= [...source.matchAll(/this\.#([\w$]+)/g)].some(
      ([, name]) => !isMadeUp(name) && !extras.getters.includes(name),
    );
  }
  classes.set(getPrototypeOf(instance), extras);
  return extras;
}

function namesOf(view) {
  const prototype = getPrototypeOf(view);
  if (prototype === null) return own(view, ENTRIES)?.names ?? noted(view, keys(view));
  const names = noted(view, keys(view));
  if (getPrototypeOf(prototype) === null) return names;
  const { getters, hasPrivates } = extrasOf(view);
  const privates = hasPrivates ? keys(liveDetailsOf(view)?.privates ?? {}) : [];
  if (!getters.length && !privates.length) return names;
  return [...new Set([...names, ...getters, ...privates.map((name) => name.slice(1))])];
}

const hasOnlyOwnNames = (object) => isPlain(object) || !extrasOf(object).hasPrivates;

// A name's value, still wrapped, or UNREAD.
function slotOf(view, name) {
  const descriptor = getOwnPropertyDescriptor(view, name);
  if (descriptor !== undefined && descriptor.get === undefined) return descriptor.value;
  // MobX's lists have no descriptors.
  if (descriptor === undefined && typeof name === "number") return view[name];
  const getter = descriptor?.get ?? descriptorOf(view, name)?.get;
  if (getter && (vouchedFor(view) || handsOver(getter))) return apply(getter, view, []);
  const privates = !descriptor && !isPlain(view) && extrasOf(view).hasPrivates && liveDetailsOf(view)?.privates;
  return privates && `#${name}` in privates ? privates[`#${name}`] : getter ? UNREAD : undefined;
}

function field(view, name) {
  const value = slotOf(view, name);
  return value === UNREAD ? undefined : value;
}

const isPrivate = (name, view) => (isMadeUp(name) && !isPlain(view)) || (name[0] === "_" && isPlumbing(name));
const isWiring = (name, view) =>
  !isPlain(view) && (WIRING.test(name) || (name[0] === "_" && isService(own(view, name))));

// `lean` is for what NSP found by itself, where a class's minified fields, private caches and wiring are left out.
// `WIRED` keeps the wiring, which shows that an object is machinery.
function isShown(name, view, lean) {
  if (BOOKKEEPING.test(name)) return false;
  return !lean || !(isPrivate(name, view) || (lean !== WIRED && isWiring(name, view)));
}

const isService = (value) => isObject(value) && !isPlain(value) && !isList(value) && !adapterOf(value);

// The shown `[step, value]` pairs of an unwrapped object, still wrapped.
/** @type {(object: any, most?: number, lean?: boolean | "wired") => any[][]} */
function entriesOf(object, most = Infinity, lean = true) {
  const view = viewOf(object, most);
  if (isList(view)) return Array.from({ length: Math.min(view.length, most) }, (_, i) => [i, field(view, i)]);
  const names = (most < Infinity && sampleOf(view)) || namesOf(view);
  const shown = (names.length > most ? names.slice(0, most) : names).filter((name) => isShown(name, view, lean));
  return shown.map((name) => [name, field(view, name)]);
}

// One step of a key. A proxy gets to wrap the value, so that a change made through it is noticed.
function step(value, name) {
  const object = unwrap(value);
  if (!isObject(object)) return undefined;
  const adapter = adapterOf(object);
  if (adapter?.item && typeof name === "string") return adapter.item(object, name);
  const view = viewOf(object, typeof name === "number" ? name + GLANCE : Infinity, adapter);
  const found = field(view, name);
  return isObject(found) && own(view, name) === found ? view[name] : found;
}

module.exports = {
  UNREAD,
  WIRED,
  contentOf,
  entriesOf,
  field,
  hasOnlyOwnNames,
  isList,
  isShown,
  leafMarkOf,
  namesOf,
  slotOf,
  step,
  unwrap,
  viewOf,
};
