// Goes breadth first through everything that the seeds reach, closures included, and remembers the way to each object.
const { adapterOf } = require("read/adapters/index");
const { holdsRecords } = require("find/measure");
const { CELL, FIELD, INNER, SCOPE, SEED, VARIABLE } = require("find/route");
const { touch } = require("wire/hangs");
const { isPlumbing, isTelling } = require("keys");
const { isLarge } = require("read/large");
const { entriesOf, isList, unwrap } = require("read/view");
const {
  attempt,
  isFunction,
  isNative,
  isObject,
  isPlain,
  isReference,
  own,
  prototypesOf,
  sourceOf,
} = require("reflect");

const MAX_PLACES = 300_000;
const MAX_ITEMS = 400;
const MAX_NAMES = 3000;
const MAX_DEPTH = 30;
const LIBRARY_DEPTH = 4;
// An object's functions mostly share their closures, and so do copies of one function.
const FUNCTIONS_PER_HOLDER = 2;
const COPIES = 8;
// A scope with more variables than this is a whole bundle's or a library's.
const LARGE_SCOPE = 40;

class Place {
  // A heap query must not take these for the app's records.
  get isNspInternal() {
    return true;
  }

  constructor(value, parent, by, name) {
    this.value = value;
    this.parent = parent;
    this.by = by;
    this.name = name;
    // How far it is from a seed. A bundle has many variables, so each is a long step.
    this.depth = parent ? parent.depth + (parent.isLarge ? 2 : 1) : 0;
    this.seed = parent?.seed;
    // The scopes that lie between it and the seed.
    this.hops = (parent?.hops ?? 0) + (by === SCOPE ? 1 : 0);
    this.functions = 0;
    this.repeats = 0;
    this.size = 0;
    this.isTable = false;
    // A list that holds functions is a framework's slots, as Svelte's context is.
    this.isSlots = false;
    this.adapter = null;
  }

  // Of all that hold an object, its owner is the longest collection, or else an instance that has a name for it.
  prefer(parent, name) {
    if (this.by === SEED || this.by === SCOPE || (this.by === CELL && this.parent.adapter.store)) return;
    const isUnderGlobal = this.seed.path && !this.hops && isTelling(this.name) && !isPlumbing(this.name);
    const held = this.by === FIELD ? Math.max(claimOf(this.parent, this.name), isUnderGlobal ? 1 : -1) : 0;
    if (claimOf(parent, name) <= held) return;
    for (let above = parent; above; above = above.parent) if (above === this) return;
    Object.assign(this, { parent, name, by: FIELD, seed: parent.seed, hops: parent.hops });
  }

  // A list that has its own fixed place in a list of unlike things.
  isSlot() {
    return this.by === FIELD && isList(this.parent.value) && !holdsRecords(this.parent.value);
  }
}

function claimOf(holder, name) {
  if (isPlumbing(name) || isPlumbing(holder.name) || isFunction(holder.value) || holder.isSlots) return -1;
  if (typeof name === "number" || holder.isTable || holder.adapter?.isCollection) return 1 + holder.size / 1000;
  return isTelling(name) && !isPlain(holder.value) ? 1 : 0;
}

class Graph {
  places = [];
  byValue = new Map();
  // The places that have yet to be expanded, by depth.
  waiting = Array.from({ length: MAX_DEPTH + 2 }, () => ({ places: [], next: 0 }));
  // Places whose closures or private fields have yet to be asked for.
  closed = [];
  scopes = [];
  copies = new Map();
  scopesByNames = new Map();

  // `onString(place, name, string)` hears of each string. `originOf` tells the app's functions from libraries', if it can.
  constructor(onString, originOf) {
    this.onString = onString;
    this.originOf = originOf;
  }

  plant(seed) {
    if (this.byValue.has(seed.value)) return;
    this.enter(
      Object.assign(new Place(seed.value, null, SEED, seed.name), { seed, depth: seed.isLibrary ? LIBRARY_DEPTH : 0 }),
    );
  }

  add(value, parent, by, name) {
    if (typeof value === "string") return void (by !== INNER && this.onString(parent, name, value));
    const known = this.byValue.get(value);
    if (known) return void (by === FIELD && known.prefer(parent, name));
    if (!isReference(value) || this.places.length >= MAX_PLACES || parent?.depth >= MAX_DEPTH) return undefined;
    return this.enter(new Place(value, parent, by, name));
  }

  enter(place) {
    this.byValue.set(place.value, place);
    this.places.push(place);
    this.waiting[place.depth].places.push(place);
    return place;
  }

  // Expands the nearest places, and says whether any are left.
  spread(most) {
    for (const level of this.waiting) {
      for (; level.next < level.places.length; most--) {
        if (!most) return true;
        const place = level.places[level.next++];
        if (touch(place.value)) attempt(() => this.expand(place));
      }
    }
    return false;
  }

  expand(place) {
    const { value } = place;
    if (place.by === SCOPE) {
      for (const name of Object.keys(value)) this.add(value[name], place, VARIABLE, name);
      return;
    }
    const adapter = (place.adapter = adapterOf(value));
    // In Node, sockets and servers lead to the app's listeners.
    if (adapter?.isInternal || (adapter?.isPlatform && !this.originOf && !(place.by === SEED && place.seed.isOpen)))
      return;
    if (isFunction(value)) {
      if (isNative(value)) return;
      this.close(place);
    }
    if (adapter?.cell && !adapter.isPlatform) this.add(unwrap(value), place, CELL);
    else if (isObject(value) && !adapter?.isPlatform) {
      if (ArrayBuffer.isView(value)) return;
      const entries = entriesOf(value, isList(value) ? MAX_ITEMS : MAX_NAMES, false);
      place.size = entries.length;
      place.isSlots = isList(value) && entries.some(([, inner]) => isFunction(inner) && !adapterOf(inner));
      place.isTable =
        !isList(value) &&
        place.size > 0 &&
        entries.slice(0, 2).every(([, inner]) => isObject(inner)) &&
        holdsRecords(value);
      for (const [name, inner] of entries) this.add(inner, place, FIELD, name);
    }
    if (isList(value) || adapter?.isCollection || isLarge(value)) return;
    const by = isFunction(value) || (adapter?.isPlatform && !this.originOf) ? FIELD : INNER;
    for (const name of Reflect.ownKeys(value).slice(0, MAX_NAMES)) {
      const inner = name === "prototype" ? undefined : own(value, name);
      if (isReference(inner) && !this.byValue.has(inner))
        this.add(inner, place, typeof name === "string" ? by : INNER, name);
    }
    if (isObject(value) && !isPlain(value)) this.addClass(place);
  }

  addClass(place) {
    const type = own(prototypesOf(place.value)[0], "constructor");
    // What an object was made from with `Object.create` holds its shared fields.
    if (!isFunction(type)) return void this.add(prototypesOf(place.value)[0], place, INNER, "");
    if (this.originOf?.(type)) this.add(type, place, INNER, "");
    if ((place.depth < 8 || this.originOf?.(type)) && this.count(type) <= 2 && sourceOf(type).includes("this.#"))
      this.closed.push(place);
  }

  count(key) {
    return this.copies.set(key, (this.copies.get(key) ?? 0) + 1).get(key);
  }

  close(place) {
    const { parent, value } = place;
    const isOwn = this.originOf?.(value);
    if (!isOwn && place.by === VARIABLE && parent.isLarge) return;
    const share = place.by === VARIABLE || isOwn ? 4 * FUNCTIONS_PER_HOLDER : FUNCTIONS_PER_HOLDER;
    if ((parent && ++parent.functions > share && !isList(parent.value)) || this.count(sourceOf(value)) > COPIES) return;
    place.origin = isOwn;
    // An object's second function, and a function's second copy, are less likely to lead somewhere new.
    place.repeats = this.copies.get(sourceOf(value)) - 1 + (parent?.functions > 1 && place.by !== VARIABLE ? 2 : 0);
    this.closed.push(place);
  }

  // The next places to ask the inspector about: the app's own first, a library's last.
  takeClosed(most) {
    const rank = (place) => (place.origin ? -100 : 0) + place.depth + place.repeats;
    return this.closed.sort((a, b) => rank(a) - rank(b)).splice(0, most);
  }

  open(place, details) {
    const { scopes, privates, target, boundThis, boundArguments } = (place.details = details);
    if (scopes.some(({ object }) => "__nspOwn" in object)) return;
    for (const inner of [target, boundThis, boundArguments]) this.add(inner, place, INNER, "");
    for (const name of Object.keys(privates)) this.add(privates[name], place, INNER, name);
    scopes.forEach(({ description, object }, index) => {
      const names = Object.keys(object);
      const id = `${description} ${names.length} ${names.slice(0, 20)}`;
      const alike = this.scopesByNames.get(id) ?? [];
      let scope = alike.find((other) =>
        names.slice(0, 200).every((name) => Object.is(other.value[name], object[name])),
      );
      // Top-level `let` and `const` are found as globals.
      if (description === "Script") return;
      if (!scope && (scope = this.add(object, place, SCOPE, index))) {
        Object.assign(scope, {
          details,
          isLast: index === scopes.length - 1,
          origin: place.origin,
          isLarge: names.length > LARGE_SCOPE,
          users: [],
        });
        scope.isOutermost = scope.isLarge || description === "Module";
        this.scopesByNames.set(id, [...alike, scope]);
        this.scopes.push(scope);
      }
      if (scope) scope.origin ??= place.origin;
      scope?.users.push(place);
    });
  }
}

module.exports = { Graph, Place };
