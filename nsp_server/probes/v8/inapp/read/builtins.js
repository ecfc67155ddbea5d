// How the language's own classes read, and which objects belong to the platform and not to the app.
const { isNative, isObject, nameOf, own, peek, prototypesOf } = require("reflect");
const { isNode } = require("settings");

const { apply } = Reflect;
const { getPrototypeOf } = Object;
const { entries: entriesOfMap, get: getOfMap, has: hasOfMap } = Map.prototype;
const { values: valuesOfSet } = Set.prototype;
const { getTime: dateValue } = Date.prototype;
const sizeOf = (type) => Object.getOwnPropertyDescriptor(type.prototype, "size").get;
const [sizeOfMap, sizeOfSet] = [sizeOf(Map), sizeOf(Set)];

const HIDDEN = { cell: () => undefined, isPlatform: true };
// A built-in's methods refuse Vue's proxy of it.
const unproxied = (object, method, ...rest) => {
  try {
    return apply(method, object, rest);
  } catch {
    return apply(method, object.__v_raw, rest);
  }
};

// On the view of a map: its `kind`, and its `names` in order, as an object would put whole numbers first.
const ENTRIES = Symbol("entries");

// A map if every key can be a name, and else a list of entries.
function fromEntries(each) {
  const [named, names, listed] = [{ __proto__: null }, [], []];
  let isNamed = true;
  let numbers = 0;
  each((value, key) => {
    isNamed &&= (typeof key === "string" || typeof key === "number") && !(key in named);
    if (!isNamed) return;
    named[(names[names.length] = `${key}`)] = value;
    if (typeof key === "number") numbers += 1;
  });
  if (!isNamed) each((value, key) => void (listed[listed.length] = { key, value }));
  const view = isNamed ? named : listed;
  const kind = !isNamed || !numbers ? "map" : numbers === names.length ? "number_map" : "mixed_map";
  view[ENTRIES] = { kind, names };
  return view;
}

function first(iterator, most) {
  const items = [];
  for (let next; items.length < most && !(next = iterator.next()).done; ) items[items.length] = next.value;
  return items;
}

const MAP = {
  view(map, most) {
    const entries = first(unproxied(map, entriesOfMap), most);
    return fromEntries((visit) => {
      for (let i = 0; i < entries.length; i++) visit(entries[i][1], entries[i][0]);
    });
  },
  size: (map) => unproxied(map, sizeOfMap),
  item: (map, name) =>
    unproxied(map, getOfMap, unproxied(map, hasOfMap, name) || `${Number(name)}` !== name ? name : Number(name)),
  isCollection: true,
  isBuiltIn: true,
};

function isoDate(date) {
  const time = apply(dateValue, date, []);
  return time === time ? new Date(time).toISOString() : null;
}

const LABEL = '{"kind":"label"}';
const boxed = (type) => ({ cell: (box) => apply(type.prototype.valueOf, box, []) });
const ADAPTERS = {
  __proto__: null,
  Array: null,
  EventTarget: null,
  EventEmitter: null,
  Map: MAP,
  Set: {
    view: (set, most) => first(unproxied(set, valuesOfSet), most),
    size: (set) => unproxied(set, sizeOfSet),
    kind: "set",
    isCollection: true,
    isBuiltIn: true,
  },
  TypedArray: { view: (array) => array, isCollection: true },
  Date: { cell: isoDate, markOf: (text) => text === null && '{"kind":"unread"}' },
  RegExp: { cell: (pattern) => apply(RegExp.prototype.toString, pattern, []), markOf: () => LABEL },
  URL: { cell: (url) => url.href, markOf: () => LABEL },
  Error: { view: (error) => ({ name: peek(error, "name"), message: peek(error, "message"), ...dataOf(error) }) },
  Number: boxed(Number),
  String: boxed(String),
  Boolean: boxed(Boolean),
};
// Node writes these in JavaScript.
const NODE_CLASSES = new Set(
  `Stream Server Timeout Immediate ChildProcess Module Agent Interface InterfaceConstructor Worker FSWatcher Console
  process AsyncLocalStorage AsyncResource AbortSignal AbortController KeyObject SecureContext URL`.split(/\s+/),
);

function dataOf(object) {
  return Object.fromEntries(Object.keys(object).map((name) => [name, own(object, name)]));
}

function classify(object) {
  const chain = prototypesOf(object);
  const names = chain.map((prototype) => nameOf(own(prototype, "constructor")));
  for (const known of ["TypedArray", "Error"]) if (names.includes(known)) return ADAPTERS[known];
  for (const [i, prototype] of chain.entries()) {
    const name = names[i];
    const isPlatform = name && (isNative(own(prototype, "constructor")) || (isNode && isNodeClass(name, prototype)));
    if (isPlatform) return name in ADAPTERS ? ADAPTERS[name] : HIDDEN;
    // Node's modules hide their constructor behind a getter.
    if (isNode && own(prototype, "_compile")) return HIDDEN;
    // Generators and iterators have no constructor of their own.
    if (!name && /Generator|Iterator/.test(own(prototype, Symbol.toStringTag))) return HIDDEN;
  }
  return null;
}

// An app may have a `Server` or an `Agent` of its own.
function isNodeClass(name, prototype) {
  const telltale = { Server: "getConnections", Agent: "reuseSocket", Worker: "getHeapSnapshot", Module: "_compile" }[
    name
  ];
  return NODE_CLASSES.has(name) && (!telltale || telltale in prototype);
}

const environment = isNode && process.env;
const byPrototype = new WeakMap();

// Null for an object that is read by its properties.
function builtinOf(object) {
  if (object === environment) return HIDDEN;
  const prototype = getPrototypeOf(object);
  if (!isObject(prototype)) return null;
  let adapter = byPrototype.get(prototype);
  if (adapter === undefined) byPrototype.set(prototype, (adapter = classify(object)));
  return adapter;
}

module.exports = { ENTRIES, HIDDEN, builtinOf, fromEntries };
