// Turns the places in a searched graph that may be the model into offers.
const { Place } = require("find/graph");
const { holdsRecords, isInstance } = require("find/measure");
const { CELL, FIELD, INNER, SCOPE, SEED, VARIABLE, routeTo } = require("find/route");
const { isMadeUp, isPlumbing, isTelling } = require("keys");
const { isList, isShown, unwrap, viewOf } = require("read/view");
const { attempt, isFunction, isObject, isPlain, peek } = require("reflect");

const MAX_OF_A_KIND = 60;
const MAX_SHOWN = 200;
const MAX_VARIABLES = 600;
const MAX_CLIMB = 6;
const MAX_PATH = 5;
// How many fields may lie between one of the app's variables and data that a library keeps for it.
const MAX_KEPT_STEPS = 3;

const isPart = (place) => place.by === FIELD || place.by === CELL;
const isItem = (place) => typeof place.name === "number" && !(isList(place.value) && place.isSlot());
// An instance of a class belongs to no one module.
const isPassedAround = (value) => isObject(value) && !isPlain(value) && !isList(value);
const constant = (value) => () => value;
const isThere = (get, binding) => () => Boolean(binding?.kind) || get() !== undefined;

// The names from a global down to the place. A variable in the closure of a method counts as a field of its owner.
function pathOf(place) {
  const names = [];
  let at = place;
  for (; at.by !== SEED; at = at.parent) {
    if (at.by === SCOPE) at = at.parent;
    else if (at.by !== CELL) names.unshift(at.name);
    if (at.by === SEED) return undefined;
  }
  if (typeof names.at(-1) !== "string") return undefined;
  const path = at.seed.path && [...at.seed.path, ...names];
  return path?.length <= MAX_PATH && names.slice(0, -1).every(isTelling) && !names.some(isPlumbing) ? path : undefined;
}

// The variable that a place lies under, with the names in between.
function variableAbove(place) {
  const names = [];
  for (; place.by !== VARIABLE && place.by !== SEED; place = place.parent)
    names.unshift(String(place.name ?? "").slice(0, 200));
  return { variable: place.by === VARIABLE ? place : undefined, names };
}

// A factory that was called twice has two variables of one name. The later goes by what holds its closure.
function nameAfterOwner(offer, { parent: user }) {
  const holder = user.by === FIELD ? user.parent : user;
  if (typeof offer.id !== "string" || !(holder.by === FIELD || holder.by === VARIABLE) || !isTelling(holder.name))
    return;
  offer.id += ` ${holder.name}`;
  offer.path = [...offer.path.slice(0, -1), `${holder.name}_${offer.path.at(-1)}`];
}

class Leads {
  // By place.
  offers = new Map();

  constructor(graph) {
    this.graph = graph;
    this.originOf = graph.originOf;
  }

  add(place, source, more = {}) {
    while (place.by === CELL) place = place.parent;
    if (this.offers.has(place)) return this.offers.get(place);
    const { variable, names } = variableAbove(place);
    const [scope, get] = [variable?.parent, routeTo(place)];
    const name = (typeof place.name === "string" && place.name) || "";
    const isModules = source === "variable" && scope.origin;
    const owner = isModules ? !isPassedAround(place.value) && scope.origin.name : !scope && place.seed.owner;
    const store = place.adapter?.store?.(place.value);
    const own = [...(owner ? [owner] : []), name];
    const offer = {
      ...{ source, get, group: scope && (scope.id ??= {}), binding: variable?.binding, originOf: this.originOf },
      id: store ? place.value : isModules ? `${scope.origin.name} ${name}` : {},
      path: (!store && !isModules && pathOf(place)) || own,
      isLive: isThere(get, variable?.binding),
      mark: constant(isModules ? scope.origin.name : [variable?.name, ...names].join()),
      facts: {
        distance: place.depth,
        variable: variable?.name,
        module: scope?.isLast ? scope.origin?.file : undefined,
        way: names.filter(Boolean).slice(-MAX_CLIMB),
        is_in_library: Boolean(place.seed.isLibrary),
        is_near_app: Boolean(scope?.origin) && names.length <= MAX_KEPT_STEPS,
      },
      ...more,
    };
    this.offers.set(place, offer);
    return offer;
  }

  // The data at and around a place, each knowing its parent, for the daemon to choose how much of it to take.
  addAround(start, more) {
    let below;
    for (let at = start, n = 0; n < MAX_CLIMB && at.by !== SCOPE && !at.isSlots; at = at.parent, n++) {
      if (at.by !== CELL && !isItem(at) && !at.parent?.isTable && isObject(attempt(() => unwrap(at.value)))) {
        const isKnown = this.offers.has(at);
        const offer = this.add(at, "closure", more);
        if (below) below.parent = offer.id;
        if (isKnown) break;
        below = offer;
      }
      // Its owner would be read without it.
      const isHidden =
        at.by === FIELD && typeof at.name === "string" && !isShown(at.name, viewOf(at.parent.value), true);
      if (!isPart(at) || isHidden) break;
    }
  }

  // `holders` have strings that the screen shows.
  byScreen(holders) {
    const most = this.offers.size + MAX_SHOWN;
    for (const holder of holders)
      if (this.offers.size < most) attempt(() => this.addAround(holder, { mustShow: true }));
  }

  // Stores, what the app has declared observable, instances of its own classes and, with nothing to see, any table.
  byKind(isBlind) {
    const some = (source, test, add = (place) => this.add(place, source)) =>
      this.graph.places
        .filter((place) => place.by !== SCOPE && attempt(() => test(place)))
        .slice(0, MAX_OF_A_KIND)
        .forEach((place) => add(place));
    const isHeld = (place) => !isPart(place) || (!isPart(place.parent) && !place.parent.adapter && !isItem(place));
    const isSingle = (place) => !isItem(place) && !place.parent?.isTable && !place.seed.isLibrary;
    const isOwn = (value) => isInstance(value) && this.originOf(peek(value, "constructor") ?? Object);
    some("closure", (place) => place.adapter?.store && !place.parent?.adapter?.store);
    some("closure", (at) => (at.adapter?.isModel || at.adapter?.isSignal) && at.by !== INNER && isHeld(at));
    if (this.originOf) some("instance", (place) => isSingle(place) && isOwn(place.value));
    const isTable = ({ value, adapter }) => (Array.isArray(value) || adapter?.isCollection) && holdsRecords(value);
    if (isBlind)
      some(
        "closure",
        (place) => isSingle(place) && isTable(place),
        (place) => this.addAround(place),
      );
  }

  // Variables that have kept their names: those of the app's own scopes, and of small ones that may be its.
  byName(isOwnScopes) {
    const hosts = new Set([...this.offers.keys()].map((place) => place.by === VARIABLE && place.parent));
    const isOwn = (scope) => scope.origin || (!scope.isLarge && scope.seed.isAdopted && scope.hops === 1);
    const isNear = (scope) => !this.originOf && !scope.isLarge && (hosts.has(scope) || scope.parent.by === SEED);
    const isWanted = (scope) => (isOwnScopes ? isOwn(scope) : isNear(scope) && (hosts.has(scope) || scope.seed.isNear));
    const taken = new Set();
    for (const scope of this.graph.scopes.filter(isWanted)) {
      for (const [name, value] of Object.entries(scope.value)) {
        if (this.offers.size > MAX_VARIABLES) return;
        const known = this.graph.byValue.get(value);
        if (isMadeUp(name) || name === "exports" || (isFunction(value) && !known?.adapter)) continue;
        const place = known?.parent === scope ? known : new Place(value, scope, VARIABLE, name);
        const offer = this.add(place, isOwnScopes ? "variable" : "local");
        if (taken.has(offer.id)) nameAfterOwner(offer, scope);
        taken.add(offer.id);
      }
    }
  }
}

module.exports = { Leads, variableAbove };
