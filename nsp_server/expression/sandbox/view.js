// Read-only views of the mirror. They note what an expression reads, misses, and finds cut.
/* exported Place, Notes */

const MAX_READS = 8;
const MAX_MISSING = 4;
const MAX_SIBLINGS = 500;
const PLACE = Symbol("place");
// `items.sort()[0]` is a fair question, so these work on a copy.
const MUTATORS = new Set(["copyWithin", "fill", "pop", "push", "reverse", "shift", "sort", "splice", "unshift"]);

class Notes {
  reads = new Map();
  missing = new Map();
  cut = null;
  assigned = null;
  roots = new Set();
  // The lists and maps that it reached, each with whether anything inside was touched.
  reached = new Map();

  constructor(wantsTouched) {
    this.touched = wantsTouched ? new Set() : null;
  }

  touch(place, name) {
    if (this.touched === null || place.tree !== "now") return;
    this.touched.add(name === undefined ? place.key : place.keyOf(name));
    for (let outer = place; outer !== null; outer = outer.parent) this.reached.set(outer, true);
  }

  // That a list or map exists rests on any one value in it, so the others may go on changing.
  restsOn() {
    if (this.touched === null) return [];
    for (const [place, wasEntered] of this.reached) if (!wasEntered) this.touched.add(place.firstLeaf());
    return [...this.touched];
  }
}

// One container of one tree, as one evaluation sees it.
class Place {
  constructor(node, parent, name, tree, notes) {
    this.node = node;
    this.parent = parent;
    this.name = name;
    this.tree = tree;
    this.notes = notes;
    this.list = node.cut ? node.cut.kind === "list" : node.children ? node.list : Array.isArray(node.value);
    // The same child must give the same proxy, for `===` and `includes`.
    this.views = null;
  }

  get key() {
    return this.parent ? this.parent.keyOf(this.name) : "";
  }

  get length() {
    return this.node.cut?.size ?? this.node.children?.size ?? 0;
  }

  keyOf(name) {
    if (!this.parent) return name;
    if (this.list && /^\d+$/.test(name)) return `${this.key}[${name}]`;
    return /^[A-Za-z_$][\w$]*$/.test(name) ? `${this.key}.${name}` : `${this.key}[${JSON.stringify(name)}]`;
  }

  shown(name) {
    return this.tree === "before" ? `before.${this.keyOf(name)}` : this.keyOf(name);
  }

  proxy() {
    const target = this.list ? [] : {};
    target[PLACE] = this;
    return new Proxy(target, TRAPS);
  }

  firstLeaf() {
    const [name, node] = this.node.children?.entries().next().value ?? [];
    return node ? new Place(node, this, name, this.tree, this.notes).firstLeaf() : this.key;
  }

  // A length rests on the last item being there, and the next one not.
  readLength() {
    const { length, notes } = this;
    if (notes.touched !== null && this.node.cut !== null) notes.touch(this);
    else if (notes.touched !== null) {
      notes.touch(this, `${length}`);
      const last = this.node.children?.get(`${length - 1}`);
      if (last) notes.reached.set(new Place(last, this, `${length - 1}`, this.tree, notes), false);
    }
    return this.read("length", length);
  }

  has(name) {
    if (!this.parent && typeof name === "string" && !(name in globalThis)) this.notes.roots.add(name);
    if (this.node.children?.has(name)) {
      if (!this.parent) this.notes.roots.add(name);
      return true;
    }
    if (typeof name === "string" && !(name in (this.list ? Array.prototype : Object.prototype))) this.notes.touch(this, name);
    if (this.node.cut !== null && this.mayHide(name)) this.stopAt(this.key);
    return false;
  }

  mayHide(name) {
    if (typeof name !== "string") return false;
    return this.list ? /^\d+$/.test(name) && Number(name) < this.length : !(name in Object.prototype);
  }

  child(name) {
    const node = this.node.children.get(name);
    if (node.cut !== null && node.cut.kind !== "list" && node.cut.kind !== "map") this.stopAt(this.keyOf(name));
    if (node.children === null && node.cut === null && (node.value === null || typeof node.value !== "object")) {
      this.notes.touch(this, name);
      return this.read(name, node.value);
    }
    let view = (this.views ??= new Map()).get(name);
    if (view === undefined) {
      const place = new Place(node, this, name, this.tree, this.notes);
      if (this.notes.touched !== null && this.tree === "now") this.notes.reached.set(place, false);
      this.views.set(name, (view = place.proxy()));
    }
    return view;
  }

  read(name, value) {
    if (this.notes.reads.size < MAX_READS) this.notes.reads.set(this.shown(name), value);
    return value;
  }

  miss(name) {
    // JSON.stringify asks every object for toJSON.
    if (typeof name !== "string" || name === "toJSON" || this.notes.missing.size >= MAX_MISSING) return;
    const siblings = this.list ? [] : (this.node.children?.keys().take(MAX_SIBLINGS).toArray() ?? []);
    const key = this.shown(name).toWellFormed();
    this.notes.missing.set(key, { key, parent: this.key, name: name.toWellFormed(), siblings });
  }

  // The note outlives any `catch` in the expression.
  stopAt(key) {
    this.notes.cut ??= [this.tree, key];
    throw new RangeError(`${key} was cut`);
  }

  refuse(name) {
    this.notes.assigned ??= typeof name === "string" ? this.shown(name) : this.key;
    throw new TypeError("the state is read-only");
  }

  names() {
    this.notes.touch(this);
    if (this.node.cut !== null) this.stopAt(this.key);
    if (this.list) return [...Array.from({ length: this.length }, (_, index) => `${index}`), "length"];
    // By way of a real object, so that whole-number names come first, as JavaScript orders them.
    const ordered = Object.create(null);
    for (const name of this.node.children?.keys() ?? []) ordered[name] = true;
    return Object.keys(ordered);
  }
}

const TRAPS = {
  get(target, name, receiver) {
    const place = target[PLACE];
    if (place.has(name)) return place.child(name);
    if (place.list && name === "length") return place.readLength();
    if (place.list && MUTATORS.has(name)) return (...given) => Array.from(receiver)[name](...given);
    if (!(name in target)) place.miss(name);
    return Reflect.get(target, name, receiver);
  },
  has(target, name) {
    const place = target[PLACE];
    // Array methods ask this of every index, and then read what they need.
    if (!place.list && typeof name === "string") place.notes.touch(place, name);
    return place.has(name) || name in target;
  },
  ownKeys: (target) => target[PLACE].names(),
  getOwnPropertyDescriptor(target, name) {
    const place = target[PLACE];
    if (place.list && name === "length") return { value: place.length, writable: true };
    if (typeof name === "string") place.notes.touch(place, name);
    return place.has(name) ? { get: () => place.child(name), enumerable: true, configurable: true } : undefined;
  },
  set: (target, name) => target[PLACE].refuse(name),
  defineProperty: (target, name) => target[PLACE].refuse(name),
  deleteProperty: (target, name) => target[PLACE].refuse(name),
  setPrototypeOf: (target) => target[PLACE].refuse(),
  preventExtensions: (target) => target[PLACE].refuse(),
};
