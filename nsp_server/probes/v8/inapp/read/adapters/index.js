// An adapter says how one library's objects read, wherever they turn up.
//
//   marker     a property that each such object has, which makes the common case quick; or
//   symbol     the description of a symbol that each has as its own
//   isFunction whether they are functions
//   is          (object) => whether it really is one
//   cell       (object) => the one value that it holds; or
//   view       (object, most) => the list or map that it reads as. If it stops at `most` entries, it needs
//   size       (object) => their true number, and may have `item` (object, name) to fetch one
//   markOf     (value) => the JSON of a mark, if the plain value in its cell is something else to the app
//   kind       "set", if the list that it reads as is one
//   store      (object) => a name for it. Stores are taken as the app's model wherever they are found.
//   methods    the names of its library's methods that are worth offering
//   actions    (object) => [{path, call, like, parameters, description}], where `like` lends its parameters
//   subscribe  (object, notify) => a function that ends the subscription
//
// And flags: `isCollection`, `isBuiltIn` (a Set or a Map), `isModel` (the app has declared it observable), `isSignal`
// (likewise, for one value), `isInternal` (never looked into) and `hidesOwnMethods` (only `methods` and `actions` are
// offered).
const { builtinOf } = require("read/builtins");
const { isLarge } = require("read/large");
const { descriptorOf, isFunction } = require("reflect");

const LIBRARIES = [
  "internals",
  "redux",
  "query",
  "vue",
  "rxjs",
  "signals",
  "mobx",
  "immutable",
  "backbone",
  "knockout",
  "commands",
  "caches",
  "weak",
];
const adapters = LIBRARIES.flatMap((name) => require(`read/adapters/${name}`));
const marked = adapters.filter((adapter) => adapter.marker && !adapter.isFunction);
const bySymbol = new Map(adapters.filter((adapter) => adapter.symbol).map((adapter) => [adapter.symbol, adapter]));
const ofFunctions = adapters.filter((adapter) => adapter.isFunction);

const { getOwnPropertySymbols } = Object;
const { isArray } = Array;

function adapterOf(object) {
  if (isArray(object)) return null;
  const builtin = isFunction(object) ? null : builtinOf(object);
  if (builtin) return builtin;
  const candidates = isFunction(object) ? ofFunctions : marked;
  for (let i = 0; i < candidates.length; i++) {
    const adapter = candidates[i];
    if ((!adapter.marker || adapter.marker in object) && adapter.is(object)) return adapter;
  }
  if (isLarge(object)) return null;
  const symbols = getOwnPropertySymbols(object);
  for (let i = 0; i < symbols.length; i++) {
    const adapter = bySymbol.get(symbols[i].description);
    if (adapter?.is(object, symbols[i])) return adapter;
  }
  return null;
}

// Vue 2 turns each data property into a getter that does nothing else outside a render.
const vouchedFor = (object) => Boolean(descriptorOf(object, "__ob__"));

module.exports = { adapterOf, vouchedFor };
