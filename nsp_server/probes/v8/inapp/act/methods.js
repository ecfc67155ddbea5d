// Finds the functions that the offered objects hold, nearest to a root first.
const { adapterOf } = require("read/adapters/index");
const { touch } = require("wire/hangs");
const { isMadeUp, isPlumbing } = require("keys");
const { entriesOf, field, isList, step, unwrap, viewOf } = require("read/view");
const { sampleOf } = require("read/large");
const {
  attempt,
  isFunction,
  isNative,
  isObject,
  isPlain,
  isReference,
  own,
  peek,
  prototypesOf,
  sourceOf,
} = require("reflect");

const MAX_DEPTH = 3;
const MAX_OBJECTS = 800;
const MAX_CHILDREN = 150;
const MAX_NAMES = 20_000;
// More instances of a class than this are records, whose methods would be offered over and over.
const MAX_SIBLINGS = 3;
const LIFECYCLE =
  /^(?:constructor|render|createRenderRoot|subscribe|getState|replaceReducer|(?:add|remove)(?:Event)?Listener|then|initialize|toString|toJSON|valueOf|handleEvent|(?:UNSAFE_)?component(?:Will|Did)\w+|shouldComponentUpdate|get(?:InitialState|DefaultProps|SnapshotBeforeUpdate|DOMNode)|ng(?:On|After|Do)\w+|\w+edCallback|(?:first|will)?[uU]pdated)$/;
// A prototype that has one of these as its own is a framework's base class.
const FRAMEWORK = ["forceUpdate", "$watch", "listenTo", "setMaxListeners", "requestUpdate", "notifyPropertyChange"];

const isBase = (prototype) =>
  FRAMEWORK.some((name) => Object.hasOwn(prototype, name)) ||
  (isFunction(own(prototype, "constructor")) && isNative(own(prototype, "constructor")));

function isPublic(name, fn) {
  if (!isFunction(fn) || !/^[A-Za-z][\w$]*$/.test(name) || LIFECYCLE.test(name)) return false;
  return !isNative(fn) && !sourceOf(fn).startsWith("class") && !adapterOf(fn);
}

// Worth listing unasked.
const isOffered = (name, fn) => /^[a-z].*[^_]$/.test(name) && !isMadeUp(name) && isPublic(name, fn);

function methodOf(owner, name) {
  return peek(owner, name) ?? field(owner, name);
}

function methodNamesOf(object, isWanted = isOffered) {
  // A buffer's methods would spell out its bytes.
  if (ArrayBuffer.isView(object)) return [];
  const chain = prototypesOf(object);
  // Vue 2 gives each array a prototype of its own making.
  const base = chain.findIndex((prototype) => isBase(prototype) || (isList(object) && !own(prototype, "constructor")));
  const holders = [...(isList(object) ? [] : [object]), ...chain.slice(0, base < 0 ? undefined : base)];
  const names = new Set(
    holders.flatMap((holder) => (sampleOf(holder) ?? Object.getOwnPropertyNames(holder)).slice(0, MAX_NAMES)),
  );
  return [...names].filter((name) =>
    isWanted(
      name,
      attempt(() => methodOf(object, name)),
    ),
  );
}

// The function is looked up again for each call, as apps replace theirs.
function method(path, name, getOwner, like = methodOf(getOwner(), name)) {
  return {
    path: [...path, name],
    like,
    bind() {
      const owner = getOwner();
      const fn = isReference(owner) && methodOf(owner, name);
      return isFunction(fn) ? (...values) => Reflect.apply(fn, owner, values) : undefined;
    },
  };
}

// Visits one place, and gives the places under it.
function visit({ path, get, depth }, found) {
  const value = get();
  if (!isReference(value) || found.seen.has(value) || !touch(value)) return [];
  found.seen.add(value);
  const adapter = adapterOf(value);
  if (adapter?.isPlatform || adapter?.isInternal) return [];
  if (adapter?.subscribe) found.stores.set(value, adapter.subscribe);
  const names = [...(adapter?.methods ?? []), ...(adapter?.hidesOwnMethods ? [] : methodNamesOf(value))];
  for (const name of names.filter((each) => isFunction(methodOf(value, each))))
    found.actions.push({ ...method(path, name, get), ...(adapter?.methods?.includes(name) && { origin: "library" }) });
  for (const { path: rest, call, ...action } of adapter?.actions?.(value) ?? []) {
    found.actions.push({ ...action, path: [...path, ...rest], bind: () => (get() === value ? call : undefined) });
  }
  if (adapter?.cell) return [{ path, get: () => unwrap(get()), depth }];
  if (depth >= MAX_DEPTH || !isObject(value) || isList(viewOf(value))) return [];
  const counts = new Map();
  const children = entriesOf(value, MAX_CHILDREN).filter(
    ([name, inner]) => isReference(inner) && !/^[_$]/.test(name) && !isPlumbing(name),
  );
  const typeOf = (inner) =>
    isObject(inner) && !isPlain(inner) && !adapterOf(inner) ? Object.getPrototypeOf(inner) : null;
  for (const [, inner] of children) counts.set(typeOf(inner), (counts.get(typeOf(inner)) ?? 0) + 1);
  return children
    .filter(([, inner]) =>
      isFunction(inner) ? adapterOf(inner) : !typeOf(inner) || counts.get(typeOf(inner)) <= MAX_SIBLINGS,
    )
    .map(([name]) => ({ path: [...path, name], get: () => step(get(), name), depth: depth + 1 }));
}

// The public methods of the object at a path, listed or not.
function methodsAt(path, get) {
  const value = get();
  const adapter = isReference(value) && touch(value) ? adapterOf(value) : { isInternal: true };
  if (adapter?.isPlatform || adapter?.isInternal) return [];
  const names = [...(adapter?.methods ?? []), ...(adapter?.hidesOwnMethods ? [] : methodNamesOf(value, isPublic))];
  const held = adapter?.cell && isObject(unwrap(value)) ? methodsAt(path, () => unwrap(get())) : [];
  return [...names.filter((name) => isFunction(methodOf(value, name))).map((name) => method(path, name, get)), ...held];
}

// `{actions, stores}` of places that are `{path, get, depth}`.
function survey(places) {
  const found = { actions: [], stores: new Map(), seen: new Set() };
  const queue = [...places];
  for (let i = 0; i < queue.length && found.seen.size < MAX_OBJECTS; i++) {
    queue.push(...(attempt(() => visit(queue[i], found)) ?? []));
  }
  return found;
}

module.exports = { isOffered, method, methodNamesOf, methodsAt, survey };
