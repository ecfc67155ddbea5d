// Turns what the finders offer into mounts and actions: one copy of each model, under keys that stay put.
const { survey } = require("act/methods");
const { parametersOf } = require("act/parameters");
const { adapterOf } = require("read/adapters/index");
const { isLibrary, judge, partsOf } = require("discover/judge");
const { shapeOf } = require("discover/naming");
const { Places } = require("discover/places");
const { touch } = require("wire/hangs");
const { join, root } = require("keys");
const { entriesOf, isList, unwrap, viewOf } = require("read/view");
const { attempt, isObject, isReference } = require("reflect");

const MAX_ACTIONS = 2000;
const MAX_OFFERS = 2000;
const MAX_COVERED = 3000;
const COVERED_DEPTH = 4;
const MIN_SHARED_PARTS = 3;

// What finders fill in.
class Found {
  offers = [];
  actions = [];
  seeds = [];
  wrappers = [];
  // A framework's finder has taken charge of the page.
  isClaimed = false;

  // `{id, path, get}`. `id` is the same at each survey, and `get` gives the value as it is now.
  //   isOwn      the app chose the name, so the key is kept whatever else holds the same object
  //   isInside   the path leads into another offer, of which only parts are read
  //   isSought   a search picked it, so it is wanted whatever its name
  //   isDerived  wanted only if it holds data that nothing else does
  //   mark       () => text that tells this data from other data of the same name, and is the same after a reload
  //   variable   the name of the variable that holds it, which tells apart two that have one mark
  //   isNamed    the last name is the app's own, so the mark matters only where other data has that name too
  state(offer) {
    if (this.offers.length < MAX_OFFERS) this.offers.push(offer);
  }

  // Offers the object if it is a store, and says whether it was.
  store(object, name) {
    const label = isReference(object) && adapterOf(object)?.store?.(object);
    if (label) this.state({ id: object, path: [name ?? label], get: () => object, mark: () => shapeOf(object) });
    return Boolean(label);
  }

  // `{path, bind}`, where `bind` gives the function to call now. With `like` or `parameters`, and `description`,
  // `reversibility` and `settle` if need be. In place of a path, `{verb, of}` names it after the key of the offer with
  // that id, so that `app.setItems2` sets `app.items2`.
  action(action) {
    this.actions.push(action);
  }

  // Somewhere for the search to start.
  seed(value, origin = {}) {
    if (isReference(value)) this.seeds.push({ value, ...origin });
  }

  // `(call) => result` runs around every action, for frameworks that must be told to draw.
  around(wrapper) {
    this.wrappers.push(wrapper);
  }
}

// The objects that the admitted offers reach in a few steps.
class Covered extends Set {
  cover(value) {
    const queue = [[value, 0]];
    for (let i = 0; i < queue.length && i < MAX_COVERED; i++) {
      const [wrapped, depth] = queue[i];
      const object = isReference(wrapped) && touch(wrapped) && attempt(() => unwrap(wrapped));
      if (isReference(wrapped) && !isObject(object)) this.add(wrapped);
      if (!isObject(object) || this.has(object)) continue;
      this.add(object).add(wrapped);
      const entries = depth < COVERED_DEPTH ? attempt(() => entriesOf(object, 300)) : [];
      for (const [, inner] of entries ?? []) if (isReference(inner)) queue.push([inner, depth + 1]);
    }
  }

  // A filtered or sorted copy of a list counts too, and so does a shallow copy of a large object.
  holds(value) {
    const object = isReference(value) && unwrap(value);
    if (!isObject(object)) return isReference(value) && this.has(value);
    if (this.has(object)) return true;
    if (isList(viewOf(object))) {
      const items = entriesOf(object, 5);
      return items.length > 0 && items.every(([, item]) => this.has(item));
    }
    const parts = judge(object).isSmall ? [] : entriesOf(object, 100).filter(([, part]) => isObject(part));
    return parts.length >= MIN_SHARED_PARTS && parts.every(([, part]) => this.has(part));
  }
}

const rankOf = (offer) => (offer.isOwn ? 0 : attempt(() => adapterOf(offer.id)?.store) ? 1 : offer.isDerived ? 3 : 2);

class Catalogue {
  places = new Places();
  offers = [];
  mounts = [];
  actions = new Map();
  stores = new Map();
  hasStore = false;
  wrappers = [];

  update(found) {
    const offers = this.admit(found.offers);
    this.places.assign(offers);
    this.offers = offers.map((offer) => ({ ...offer, ...this.places.byId.get(offer.id) }));
    const parts = this.offers.flatMap((offer) => partsOf(offer, offer.memory));
    this.mounts = withoutOverlaps(parts.map((part) => ({ ...part, key: join(part.path) })));
    // A library that holds none of the state has no actions worth offering.
    const roots = new Set(this.mounts.map(({ path }) => path[0]));
    const isUsed = ({ path, get, isOwn }) => !isOwn || roots.has(path[0]) || !attempt(() => isLibrary(unwrap(get())));
    const { actions, stores } = survey(this.offers.filter(isUsed).map(({ path, get }) => ({ path, get, depth: 0 })));
    this.stores = stores;
    this.hasStore = offers.some((offer) => rankOf(offer) === 1);
    this.wrappers = found.wrappers;
    this.actions = new Map();
    for (const action of [...found.actions, ...actions]) {
      const path = action.path ?? this.pathOfVerb(action);
      if (!path) continue;
      const name = join([root(path[0]), ...path.slice(1)]);
      if (this.actions.size >= MAX_ACTIONS || this.actions.has(name) || name.length > 200) continue;
      this.actions.set(name, { ...action, path, name, parameters: action.parameters ?? parametersOf(action.like) });
    }
  }

  pathOfVerb({ verb, of }) {
    const path = this.places.byId.get(of)?.path;
    const name = `${path?.at(-1)}`;
    return path && [path.length > 1 ? path[0] : "app", `${verb}${name[0].toUpperCase()}${name.slice(1)}`];
  }

  admit(offers) {
    const [covered, admitted] = [new Covered(), new Map()];
    const ranked = offers.map((offer) => [rankOf(offer), offer]).sort(([a], [b]) => a - b);
    // Covering costs a walk, which a page with nothing but globals can do without.
    const mayRepeat = offers.some((offer) => !offer.isOwn);
    for (const [rank, offer] of ranked) {
      if (admitted.has(offer.id)) continue;
      const value = attempt(offer.get);
      const isKept = offer.isOwn || offer.isInside || (rank === 2 && this.places.byId.has(offer.id));
      if (!isKept && attempt(() => covered.holds(value)) !== false) continue;
      admitted.set(offer.id, offer);
      if (!mayRepeat) continue;
      const memory = this.places.byId.get(offer.id)?.memory ?? new Map();
      for (const part of partsOf(offer, memory)) covered.cover(attempt(part.get));
    }
    return [...admitted.values()];
  }
}

function withoutOverlaps(mounts) {
  const byKey = new Map(mounts.map((mount) => [mount.key, mount]));
  const isOutermost = ({ path }) => path.every((_, i) => !i || !byKey.has(join(path.slice(0, i))));
  return mounts.filter((mount) => byKey.get(mount.key) === mount && isOutermost(mount));
}

module.exports = { Catalogue, Found };
