// Turns what the finders offer into mounts and actions: one copy of each model, under keys that stay put.
const { survey } = require("act/methods");
const { parametersOf } = require("act/parameters");
const { adapterOf } = require("adapters/index");
const { partsOf } = require("discover/judge");
const { touch } = require("hangs");
const { join, root, startsWith } = require("keys");
const { entriesOf, isList, unwrap, viewOf } = require("read/view");
const { attempt, isObject, isReference } = require("reflect");

const MAX_ACTIONS = 2000;
const MAX_OFFERS = 2000;
const MAX_COVERED = 3000;
const COVERED_DEPTH = 4;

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
  //   isDerived  wanted only if it holds data that nothing else does
  state(offer) {
    if (this.offers.length < MAX_OFFERS) this.offers.push(offer);
  }

  // Offers the object if it is a store, and says whether it was.
  store(object, name) {
    const label = isReference(object) && adapterOf(object)?.store?.(object);
    if (label) this.state({ id: object, path: [name ?? label], get: () => object });
    return Boolean(label);
  }

  // `{path, bind}`, where `bind` gives the function to call now. With `like` or `parameters`, and `description`,
  // `reversibility` and `settle` if need be.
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

  // A filtered or sorted copy of a list counts too.
  holds(value) {
    const object = isReference(value) && unwrap(value);
    if (!isObject(object)) return isReference(value) && this.has(value);
    if (this.has(object)) return true;
    const items = isList(viewOf(object)) ? entriesOf(object, 5) : [];
    return items.length > 0 && items.every(([, item]) => this.has(item));
  }
}

const rankOf = (offer) => (offer.isOwn ? 0 : attempt(() => adapterOf(offer.id)?.store) ? 1 : offer.isDerived ? 3 : 2);
const overlap = (a, b) => startsWith(a, b) || startsWith(b, a);

class Catalogue {
  // By id: `{path, memory}`.
  places = new Map();
  offers = [];
  mounts = [];
  actions = new Map();
  stores = new Map();
  wrappers = [];

  update(found) {
    const offers = this.admit(found.offers);
    this.name(offers);
    this.offers = offers.map((offer) => ({ ...offer, ...this.places.get(offer.id) }));
    const parts = this.offers.flatMap((offer) => partsOf(offer, offer.memory));
    this.mounts = withoutOverlaps(parts.map((part) => ({ ...part, key: join(part.path) })));
    const { actions, stores } = survey(this.offers.map(({ path, get }) => ({ path, get, depth: 0 })));
    this.stores = stores;
    this.wrappers = found.wrappers;
    this.actions = new Map();
    for (const action of [...found.actions, ...actions]) {
      const name = join([root(action.path[0]), ...action.path.slice(1)]);
      if (this.actions.size >= MAX_ACTIONS || this.actions.has(name) || name.length > 200) continue;
      this.actions.set(name, { ...action, name, parameters: action.parameters ?? parametersOf(action.like) });
    }
  }

  admit(offers) {
    const [covered, admitted] = [new Covered(), new Map()];
    const ranked = offers.map((offer) => [rankOf(offer), offer]).sort(([a], [b]) => a - b);
    // Covering costs a walk, which a page with nothing but globals can do without.
    const mayRepeat = offers.some((offer) => !offer.isOwn);
    for (const [rank, offer] of ranked) {
      if (admitted.has(offer.id)) continue;
      const value = attempt(offer.get);
      const isKept = offer.isOwn || offer.isInside || (rank === 2 && this.places.has(offer.id));
      if (!isKept && attempt(() => covered.holds(value)) !== false) continue;
      admitted.set(offer.id, offer);
      if (!mayRepeat) continue;
      const memory = this.places.get(offer.id)?.memory ?? new Map();
      for (const part of partsOf(offer, memory)) covered.cover(attempt(part.get));
    }
    return [...admitted.values()];
  }

  name(offers) {
    const former = this.places;
    this.places = new Map();
    const taken = new Map();
    const inside = new Set();
    const isFree = (path) => !taken.get(path[0])?.some((other) => overlap(other, path));
    const place = (offer, path) => {
      this.places.set(offer.id, { path, memory: former.get(offer.id)?.memory ?? new Map() });
      if (offer.isInside) inside.add(join(path));
      else taken.set(path[0], [...(taken.get(path[0]) ?? []), path]);
    };
    for (const offer of offers) if (former.has(offer.id)) place(offer, former.get(offer.id).path);
    for (const offer of offers.filter(({ id }) => !former.has(id))) {
      const path = [root(offer.path[0]), ...offer.path.slice(1)];
      // The name to number is the first that some other offer ends with, or else the last.
      const clash = offer.isInside ? undefined : taken.get(path[0])?.find((other) => startsWith(path, other));
      const at = (clash ?? path).length - 1;
      const stem = path[at];
      for (let n = 2; offer.isInside ? inside.has(join(path)) : !isFree(path); n++) path[at] = `${stem}${n}`;
      place(offer, path);
    }
  }
}

function withoutOverlaps(mounts) {
  const byKey = new Map(mounts.map((mount) => [mount.key, mount]));
  const isOutermost = ({ path }) => path.every((_, i) => !i || !byKey.has(join(path.slice(0, i))));
  return mounts.filter((mount) => byKey.get(mount.key) === mount && isOutermost(mount));
}

module.exports = { Catalogue, Found };
