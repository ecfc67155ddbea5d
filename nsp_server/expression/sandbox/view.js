// The read-only proxies through which an expression sees a place.
/* global Names, isMapKind, memberOf, notes */
/* exported proxyOf */

const PLACE = Symbol("place");
// `items.sort()[0]` is a fair question, so these work on a copy.
const MUTATORS = new Names(["copyWithin", "fill", "pop", "push", "reverse", "shift", "sort", "splice", "unshift"]);

function proxyOf(place) {
  const target = place.list ? [] : {};
  target[PLACE] = place;
  const proxy = new Proxy(target, TRAPS);
  notes.behind.set(proxy, place);
  return proxy;
}

// Its class may have changed what every object has, and may be iterable.
const isInstance = (place) => place.node.mark?.unread.has("constructor");

// Whether it has the name as its own. What the language gives every object is not looked for past a cut.
function owns(place, target, name) {
  if (typeof name !== "string") return false;
  return name in target || name === "toJSON" ? isListed(place.node, name) : place.has(name);
}

const isListed = ({ children, mark }, name) => Boolean(children?.has(name) || mark?.names?.has(name));

function inherited(place, target, name) {
  if (typeof name !== "string") {
    if (name === Symbol.iterator && !place.list && isInstance(place))
      notes.cannotTell(`\`${place.shown()}\` is no list`);
  } else if (place.node.mark?.unread.has(name)) notes.want(place, name);
  // JSON.stringify asks every object for toJSON.
  else if (!(name in target) && name !== "toJSON") place.lacks(name);
}

const refuse = (target, name) => notes.refuse(target[PLACE].shown(typeof name === "string" ? name : undefined));

const TRAPS = {
  get(target, name, receiver) {
    const place = target[PLACE];
    if (place.kind !== undefined) {
      const member = memberOf(place, name);
      if (member !== undefined) return member;
    }
    if (owns(place, target, name)) return place.child(name);
    if (place.list && name === "length") return place.size(name);
    if (place.list && MUTATORS.has(name)) return (...given) => Array.from(receiver)[name](...given);
    inherited(place, target, name);
    return Reflect.get(target, name, receiver);
  },
  has(target, name) {
    const place = target[PLACE];
    if (!owns(place, target, name)) {
      if (place.node.mark?.unread.has(name)) return true;
      inherited(place, target, name);
      return name in target;
    }
    // Every method of a list asks, just before it reads the item.
    if (!place.list) notes.touch(place, name);
    return true;
  },
  ownKeys(target) {
    const place = target[PLACE];
    if (place.list) return [...place.names(), "length"];
    // By way of a real object, so that whole-number names come first, as JavaScript orders them.
    const ordered = Object.create(null);
    for (const name of place.names()) ordered[name] = true;
    return Object.keys(ordered);
  },
  getOwnPropertyDescriptor(target, name) {
    const place = target[PLACE];
    if (place.list && name === "length") return { value: place.size(name), writable: true };
    if (!owns(place, target, name)) return void (name === "constructor" || inherited(place, target, name));
    notes.touch(place, name);
    const enumerable = place.node.mark?.names?.has(name) ?? true;
    return { get: () => place.child(name), enumerable, configurable: true };
  },
  getPrototypeOf(target) {
    const place = target[PLACE];
    if (isInstance(place)) notes.cannotTell(`the class of \`${place.shown()}\` was not read`);
    return place.kind === "set" ? Set.prototype : isMapKind(place.kind) ? Map.prototype : Object.getPrototypeOf(target);
  },
  set: refuse,
  defineProperty: refuse,
  deleteProperty: refuse,
  setPrototypeOf: refuse,
  preventExtensions: refuse,
};
