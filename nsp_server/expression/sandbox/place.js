// One list or map of one tree, as one evaluation sees it. It says what the app would, or that it cannot.
/* global Table, notes, proxyOf, secretOf, stepsOf, typedValue, REDACTED */
/* exported Tree, isContainer, isMapKind, looksAlike */

const MAX_HOPS = 8;
// What the daemon or an agent wrote in place of an object.
const STAND_INS = ["[circular]", "[too deep]"];

const isIndex = (name) => /^(?:0|[1-9]\d*)$/.test(name);
const isMapKind = (kind) => kind === "map" || kind === "number_map" || kind === "mixed_map";
const isContainer = ({ value, children, cut, mark }) =>
  value === undefined ? Boolean(children ?? cut ?? mark?.names) : typeof value === "object" && value !== null;

// False if a plain value shows that two nodes are not of the same object.
function looksAlike(a, b) {
  for (const [name, { value }] of a.children ?? []) {
    const other = b.children?.get(name)?.value;
    const arePlain = [value, other].every((each) => each !== undefined && Object(each) !== each);
    if (arePlain && !Object.is(value, other) && value !== STAND_INS[0] && other !== STAND_INS[0]) return false;
  }
  return true;
}

class Tree {
  // `name` is "now", "before" or "given". `fixes(root)` says whether a name that is missing under it is in doubt.
  constructor(name, node, fixes) {
    this.name = name;
    this.fixes = fixes;
    // One object has one place, and so one proxy.
    this.places = new Table();
    this.root = new Place(node, null, "", this);
  }

  placeAt(key) {
    let place = this.root;
    for (const step of stepsOf(key)) {
      const node = place.node.children?.get(step);
      if (node === undefined) return null;
      place = place.inner(node, step);
    }
    return place;
  }
}

class Place {
  constructor(node, parent, name, tree) {
    this.node = node;
    this.parent = parent;
    this.name = name;
    this.tree = tree;
    this.list = node.cut ? node.cut.kind === "list" : node.children ? node.list : Array.isArray(node.value);
    this.kind = node.mark?.kind;
    this.isFixed = parent?.parent ? parent.isFixed : tree.fixes(name);
    // The top of the fetch that it came in, as each fetch is a walk of its own.
    this.fetch = node.isFetched ? this : (parent?.fetch ?? null);
    // The place and the name by which the expression first came here, which may not be its home.
    this.route = null;
    this.proxy = null;
  }

  get key() {
    return this.parent ? this.parent.keyOf(this.name) : "";
  }

  // Cut at its top, so not even its identity is known.
  get isUnopened() {
    return this.node.cut !== null && this.node.children === null && !this.node.isFetched;
  }

  step(name) {
    if (!this.parent) return name;
    if (this.list && isIndex(name)) return `[${name}]`;
    return /^[A-Za-z_$][\w$]*$/.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
  }

  keyOf(name) {
    return this.key + this.step(name);
  }

  // The key as the expression wrote it.
  shown(name) {
    const [outer, step] = this.route ?? [this.parent, this.name];
    const key = outer
      ? outer.shown(step)
      : this.tree.name !== "before"
        ? ""
        : name === undefined
          ? "before"
          : "before.";
    return name === undefined ? key : key + this.step(name);
  }

  inner(node, name) {
    let place = this.tree.places.get(node);
    if (place === undefined) this.tree.places.set(node, (place = new Place(node, this, name, this.tree)));
    return place;
  }

  firstLeaf() {
    const [name, node] = this.node.children?.entries().next().value ?? [];
    return node ? this.inner(node, name).firstLeaf() : this.key;
  }

  // Of a list it rests on the last item being there, and the next one not.
  size(shownAs) {
    const { cut, children, mark } = this.node;
    if (this.list && mark?.unread.has("length")) notes.want(this, shownAs);
    const size = cut?.size ?? mark?.names?.size ?? children?.size ?? 0;
    if (cut !== null || !this.list) notes.touch(this);
    else if (notes.touched !== null) {
      notes.touch(this, `${size}`);
      if (size) notes.reach(this.inner(children.get(`${size - 1}`), `${size - 1}`));
    }
    return notes.read(this, shownAs, size);
  }

  // Whether it has this as its own name. A name that may lie past a cut has to be fetched first.
  has(name) {
    const { children, cut, mark } = this.node;
    if (children?.has(name)) return true;
    notes.touch(this, name);
    if (cut !== null && (!this.list || (isIndex(name) && Number(name) < cut.size))) notes.want(this, name, this);
    if (!name.isWellFormed() && children?.has(name.toWellFormed())) this.doubt(name, "has half a character in it");
    return Boolean(mark?.names?.has(name));
  }

  // The value of one of its own names.
  child(name) {
    const node = this.node.children?.get(name);
    if (node === undefined) {
      if (this.node.mark.unread.has(name) || this.node.mark.unread.has("*")) notes.want(this, name);
      return notes.read(this, name, undefined);
    }
    // A property or a proxy stands between the app and what the state shows.
    if (this.node.mark?.unread.has(name) && !isMapKind(this.kind) && node.cut === null && !node.isFetched)
      this.doubt(name, "is computed when the app reads it");
    const { value, cut, mark } = node;
    const isPart = cut?.kind === "unknown" && typeof value === "string" && this.key === "screen";
    if (
      mark?.kind === "unread" ||
      (cut !== null && !mark?.same && cut.kind !== "list" && cut.kind !== "map" && !isPart)
    )
      notes.want(this, name);
    if (!mark?.same && !isContainer(node)) {
      notes.touch(this, name);
      if (mark?.kind === "undefined") return notes.read(this, name, undefined);
      if (value === undefined) notes.want(this, name);
      notes.read(this, name, value);
      if (typeof value !== "string") return mark ? typedValue(this, name, node) : value;
      if (value === STAND_INS[0] || value === STAND_INS[1]) this.doubt(name, "was not read");
      if (isPart || value.includes(REDACTED)) return secretOf(node, this.tree, this.shown(name));
      return mark || value.charAt(4) === "-" ? typedValue(this, name, node) : value;
    }
    const place = this.inner(node, name).home();
    notes.reach(place);
    if (place.proxy === null) [place.route, place.proxy] = [[this, name], proxyOf(place)];
    return place.proxy;
  }

  // Where the object is read in full.
  home() {
    let place = this;
    for (let hops = 0; place.node.mark?.same; hops++) {
      notes.reach(place);
      const home = hops < MAX_HOPS ? this.tree.placeAt(place.node.mark.same) : null;
      // A fetch is later than the walk that named the home, and the object may have moved since.
      if (home === null || (home.fetch !== place.fetch && !looksAlike(place.node, home.node)))
        notes.cannotTell(`\`${this.shown()}\` moved while it was read`);
      place = home;
    }
    if (!isContainer(place.node)) notes.cannotTell(`\`${this.shown()}\` was not read`);
    return place;
  }

  // For a name that is not its own. It returns only if the app would not know the name either.
  lacks(name) {
    const { mark } = this.node;
    if (mark?.unread.has(name) || mark?.unread.has("*")) notes.want(this, name);
    this.lacksEntry(name);
  }

  // The same for a map's `has` and `get`, which do not see its fields.
  lacksEntry(name) {
    const { mark, children } = this.node;
    this.checkMiss(name);
    notes.miss(this, name);
    const isMap = !this.list && isMapKind(this.kind);
    const isWhole = this.list ? isIndex(name) || /^-\d+$/.test(name) : isMap || mark?.names;
    if (this.isFixed && !isWhole) this.doubt(name, "is not in the state, and the app may have it");
    if (!this.list && (this.hasHiddenNames ??= children?.keys().some((each) => each.includes(REDACTED)) ?? false))
      this.doubt(name, "may be one of the names that are redacted");
  }

  // For a key or an item that is not there as it was written.
  checkMiss(key) {
    const lookup = this.node.mark?.lookup;
    if (lookup === undefined) return;
    const folded = (text) => (typeof text === "string" ? text.toLowerCase().toUpperCase() : text);
    const held = () => (this.list ? this.names().map((name) => this.child(name)) : this.names());
    if (lookup === "own" || held().some((each) => typeof each === "object" || folded(each) === folded(key)))
      notes.cannotTell(`\`${this.shown()}\` has a comparer or defaults of its own, and may find what the state lacks`);
  }

  doubt(name, cause) {
    notes.cannotTell(`\`${this.shown(name)}\` ${cause}`);
  }

  // Its own names, in the app's order where that is known.
  names() {
    const { cut, children, mark } = this.node;
    if (cut !== null) notes.want(this);
    notes.touch(this);
    if (this.list) return Array.from({ length: children?.size ?? 0 }, (_, index) => `${index}`);
    const names = [...(mark?.names ?? children?.keys() ?? [])];
    notes.hasMetSecret ||= names.some((name) => name.includes(REDACTED));
    return names;
  }
}
