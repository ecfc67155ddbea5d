// A copy of one app's state, as a tree that deltas are applied to.

const STEP = /\.[\w$]+|\[\d+\]|\["(?:[^"\\]|\\.)*"\]/g;

// Where a key's last step begins; 0 for a root.
function lastStep(key) {
  if (key.endsWith('"]')) return [...key.matchAll(STEP)].at(-1).index;
  return Math.max(key.lastIndexOf(key.endsWith("]") ? "[" : "."), 0);
}

class Node {
  // Undefined for a list or a map that has members.
  value = undefined;
  was = undefined;
  changedAt = 0;
  changes = 0;
  cut = null;
  #members = null;
  #ordered = null;
  #ranks = null;
  #text = null;

  constructor(key, parent) {
    this.key = key;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : -1;
    // `.name`, `[3]` or `["any name"]`
    this.step = key.slice(parent?.key.length);
  }

  get name() {
    return this.step.startsWith('["') ? this.step.slice(1, -1) : this.step.replace(/^\./, "");
  }

  get size() {
    return this.#members?.size ?? 0;
  }

  get isList() {
    return this.size ? /^\[\d/.test(this.#members.values().next().value.step) : this.cut?.kind === "list";
  }

  get children() {
    if (!this.#ordered) {
      this.#ordered = [...(this.#members ?? [])];
      const rank = ({ name }) => this.#ranks.get(name) ?? this.#ranks.size;
      if (this.#ranks) this.#ordered.sort((a, b) => rank(a) - rank(b));
      if (this.isList) this.#ordered.sort((a, b) => a.step.length - b.step.length || (a.step < b.step ? -1 : 1));
    }
    return this.#ordered;
  }

  // What a search looks in.
  get text() {
    return (this.#text ??= `${this.key}\n${this.value === undefined ? "" : this.value}`.toLowerCase());
  }

  // The value with all that is under it.
  get data() {
    if (!this.size) return this.value === undefined ? null : this.value;
    if (this.isList) return this.children.map((child) => child.data);
    const nameOf = ({ step, name }) => (step.startsWith("[") ? JSON.parse(name) : name);
    return Object.fromEntries(this.children.map((child) => [nameOf(child), child.data]));
  }

  set(value) {
    this.value = value;
    this.#text = null;
  }

  // The members with these names come first.
  arrange(names) {
    this.#ranks = new Map(names.map((name, at) => [name, at]));
    this.#ordered = null;
  }

  add(child) {
    (this.#members ??= new Set()).add(child);
    this.#ordered = null;
  }

  remove(child) {
    this.#members.delete(child);
    this.#ordered = null;
  }
}

export class Mirror {
  root = new Node("", null);
  nodes = new Map([["", this.root]]);
  // The state's fields other than `objects`.
  facets = { actions: {}, context: {} };
  size = 0;
  // Rises whenever a key comes or goes.
  shape = 0;
  // The keys of the rows that are open in the tree.
  open = new Set();
  #isFirst = true;
  #cut = [];

  replace(values, facets) {
    const gone = [];
    for (const { key, value } of this.nodes.values())
      if (value !== undefined && !Object.hasOwn(values, key)) gone.push(key);
    this.apply(values, gone, facets);
  }

  apply(values, removed, facets) {
    const now = this.#isFirst ? 0 : performance.now();
    this.#isFirst = false;
    for (const key of Object.keys(values)) this.#put(this.#reach(key), values[key], now);
    for (const key of removed) {
      const node = this.nodes.get(key);
      if (node) this.#put(node, undefined, now);
    }
    if ("screen.order" in values) this.#arrangeScreen(values["screen.order"]);
    Object.assign(this.facets, facets);
    if (facets.truncated) this.#markCuts(facets.truncated);
  }

  #arrangeScreen(order) {
    this.nodes.get("screen").arrange(["dialogs", "alerts", "controls", "tables"]);
    this.nodes.get("screen.controls")?.arrange(order.split(/\s+/).filter(Boolean));
    this.shape += 1;
  }

  #put(node, value, now) {
    const old = node.value;
    // The only objects among the values are [] and {}.
    if (old === value || (old && value && typeof old === "object" && old.constructor === value.constructor)) return;
    this.size += (value !== undefined) - (old !== undefined);
    node.was = old;
    if (now) node.changes += 1;
    node.set(value);
    for (let above = node; above && above.changedAt !== now; above = above.parent) above.changedAt = now;
    this.#prune(node);
  }

  #reach(key) {
    let node = this.nodes.get(key);
    if (!node) {
      node = new Node(key, this.#reach(key.slice(0, lastStep(key))));
      node.parent.add(node);
      this.nodes.set(key, node);
      this.shape += 1;
    }
    return node;
  }

  #prune(node) {
    for (; node.parent && node.value === undefined && !node.size && !node.cut; node = node.parent) {
      node.parent.remove(node);
      this.nodes.delete(node.key);
      this.shape += 1;
    }
  }

  #markCuts(cuts) {
    const before = this.#cut;
    for (const node of before) node.cut = null;
    this.#cut = cuts.map((cut) => Object.assign(this.#reach(cut.path), { cut }));
    for (const node of before) if (this.nodes.get(node.key) === node) this.#prune(node);
  }
}
