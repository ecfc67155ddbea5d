// What a condition must know of an object beyond its keys. docs/agent-protocol.md lists the marks.
const { ENTRIES } = require("read/builtins");
const { encode } = require("read/json");
const { hasKey } = require("read/shadow");
const { isStandIn } = require("read/weak");
const { attempt, isPlain, own, prototypesOf } = require("reflect");
const { isNode } = require("settings");

const { getOwnPropertyNames, getPrototypeOf, keys } = Object;

const ANY = "*";
const FINDERS = new Set(["get", "has"]);
const MAX_UNREAD = 300;
const MAX_INTERNED = 500;
const INSPECTION = {
  showProxy: true,
  depth: 1,
  customInspect: false,
  colors: false,
  getters: false,
  compact: true,
  breakLength: Infinity,
  maxStringLength: 0,
};

const util = isNode && attempt(() => require("find/frameworks/node").appRequire()("node:util"));
const trapped = new WeakMap();
const inherited = new WeakMap();
// Records of one shape share one string.
const interned = new Map();

function inheritedNames(object) {
  if (isPlain(object)) return [];
  let names = inherited.get(getPrototypeOf(object));
  if (!names) {
    // A prototype that belongs to no class is data, and may gain names at any time.
    names = prototypesOf(object).flatMap((each) => (own(each, "constructor") ? getOwnPropertyNames(each) : [ANY]));
    inherited.set(getPrototypeOf(object), names);
  }
  return names;
}

// What the app has added to one of the language's sets or maps, on it or in a subclass.
function membersOf(collection, adapter) {
  if (!adapter.isBuiltIn) return [];
  const added = [collection, ...prototypesOf(collection).slice(0, -1)];
  return added.flatMap((each) => getOwnPropertyNames(each)).filter((name) => name !== "constructor");
}

// Whether a proxy may give something else than its target holds. Vue's is known not to.
function hasGetTrap(proxy, names) {
  if (names.length > MAX_UNREAD) return true;
  if (!trapped.has(proxy)) {
    // Node shows a handler to `inspect` alone, which runs no trap.
    const text = util.inspect(proxy, INSPECTION);
    const [, type, members] = /^Proxy \[ (?!Proxy).*, ([^,{}]*)\{([^{}]*)\} \]$/s.exec(text) ?? [];
    trapped.set(proxy, type === undefined || (type ? !members.includes("_isReadonly") : /\bget:/.test(members)));
  }
  return trapped.get(proxy);
}

function unreadNames({ source, adapter, names, shown, slots }) {
  // A proxy's `get` may know any name. Only Node can tell one from an object.
  if (isStandIn(source)) return [ANY];
  if (util && !adapter && util.types.isProxy(source)) return hasGetTrap(source, names) ? [ANY, ...names] : [ANY];
  const unread = [];
  // An adapter gives undefined for what it does not read.
  const isRead = (i) =>
    shown[i] && (hasKey(slots[i]) || (slots[i] === undefined && (!adapter || adapter.isCollection)));
  for (let i = 0; i < names.length; i++) if (!isRead(i)) unread[unread.length] = names[i];
  // To the app, a map's `size` is never its entry of that name.
  if (adapter?.isCollection)
    return [...unread, ...(names.includes("size") ? ["size"] : []), ...membersOf(source, adapter)];
  const ownNames = getOwnPropertyNames(source);
  if (!adapter && isPlain(source) && ownNames.length === names.length) return unread;
  const listed = new Set(names);
  return [...unread, ...new Set([...ownNames, ...inheritedNames(source)].filter((name) => !listed.has(name)))];
}

// Counting them in a large table would double the cost of reading it.
function countUnlisted(object, names, adapter) {
  if (adapter) return adapter.isBuiltIn ? getOwnPropertyNames(object).length : 0;
  return names.length > MAX_UNREAD ? 0 : getOwnPropertyNames(object).length - names.length;
}

// The mark of a shadow that has just been filled from `view`.
function markOf(shadow, view, isCut) {
  const { source, adapter, names } = shadow;
  const mark = {
    kind: adapter ? (view[ENTRIES]?.kind ?? adapter.kind) : undefined,
    names: undefined,
    unread: undefined,
    lookup: adapter?.isBuiltIn && membersOf(source, adapter).some((name) => FINDERS.has(name)) ? "own" : undefined,
  };
  if (names && !isCut) {
    const unread = unreadNames(shadow);
    mark.names = adapter || isPlain(source) ? names : keys(source);
    if (unread.length) mark.unread = unread.length > MAX_UNREAD && unread[0] !== ANY ? [ANY] : unread;
  } else if (!mark.kind) return "";
  const json = encode(mark);
  if (json.length > MAX_INTERNED) return json;
  if (interned.size >= MAX_INTERNED) interned.clear();
  if (!interned.has(json)) interned.set(json, json);
  return interned.get(json);
}

module.exports = { countUnlisted, markOf };
