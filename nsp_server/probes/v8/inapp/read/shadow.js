// The copy of the last walk, and the edits that bring it up to date while they write out the difference.
const { child } = require("keys");
const { isShown } = require("read/view");

const { stringify } = JSON;

const MAX_KEY_LENGTH = 4000;
const NONE = [];

// A list or a map as it was last read. Each slot holds a scalar, a Shadow, or undefined for nothing.
class Shadow {
  constructor(parent, step, key) {
    this.parent = parent;
    this.step = step;
    this.key = key;
    this.depth = parent ? parent.depth + 1 : 0;
    this.source = null;
    this.adapter = null;
    this.isHome = false;
    this.walk = 0;
    this.size = 0;
    this.instances = 0;
    this.lean = false;
    // Null for a list.
    this.names = NONE;
    this.shown = NONE;
    this.slots = [];
    // What the key itself holds while there is nothing under it: "[]", "{}" or "[circular]", as JSON.
    this.leaf = "";
  }

  get isNspInternal() {
    return true;
  }

  keyOf(i) {
    if (!this.parent) return this.names[i];
    return child(this.key, this.names ? this.names[i] : i);
  }
}

const isShadow = (slot) => typeof slot === "object" && slot !== null;

// `values` and `removed` hold JSON members. `count` is of the keys and cuts so far.
class Difference {
  values = "";
  removed = "";
  cuts = [];
  count = 0;

  // Moves each slot to where its name now is.
  align(shadow, names, view) {
    const { names: old, slots } = shadow;
    if (!names || !old) {
      if (!names === !old) return;
      this.truncate(shadow, 0);
      shadow.names = names && NONE;
      return this.align(shadow, names, view);
    }
    let same = 0;
    while (same < names.length && names[same] === old[same]) same++;
    if (same === names.length && same === old.length) return;
    const moved = new Map();
    for (let i = same; i < slots.length; i++) moved.set(old[i], i);
    const [placed, shown] = [[], []];
    for (let i = 0; i < names.length; i++) {
      shown[i] = i < same ? shadow.shown[i] : !view || this.shows(shadow, names[i], view);
      placed[i] = i < same ? slots[i] : moved.size ? slots[moved.get(names[i])] : undefined;
      if (moved.size) moved.delete(names[i]);
    }
    moved.forEach((i) => this.clear(shadow, i));
    shadow.names = names;
    shadow.shown = shown;
    shadow.slots = placed;
  }

  shows(shadow, name, view) {
    return shadow.key.length + name.length < MAX_KEY_LENGTH && isShown(name, view, shadow.lean);
  }

  truncate(shadow, length) {
    for (let i = length; i < shadow.slots.length; i++) this.clear(shadow, i);
    shadow.slots.length = length;
  }

  clear(parent, i) {
    const old = parent.slots[i];
    if (isShadow(old)) this.drop(old, false);
    else if (old !== undefined) this.remove(parent.keyOf(i));
    parent.slots[i] = undefined;
  }

  // `keepsKey` is for a shadow whose key is about to get a value.
  drop(shadow, keepsKey) {
    this.truncate(shadow, 0);
    if (shadow.leaf && !keepsKey) this.remove(shadow.key);
    shadow.isHome = false;
  }

  setLeaf(shadow, json) {
    if (json) this.count += 1;
    if (json === shadow.leaf) return;
    if (json) this.send(shadow.key, json);
    else this.remove(shadow.key);
    shadow.leaf = json;
  }

  stop(shadow, reason, kind, size) {
    this.truncate(shadow, 0);
    this.setLeaf(shadow, "");
    this.cut(shadow.key, reason, kind, size);
  }

  unreadable(parent, i) {
    this.clear(parent, i);
    this.cut(parent.keyOf(i), "unreadable", "unknown", 0);
  }

  cut(path, reason, kind, size) {
    this.count += 1;
    this.cuts[this.cuts.length] = { path, reason, kind, size };
  }

  send(key, json) {
    this.values += `${this.values && ","}${stringify(key)}:${json}`;
  }

  remove(key) {
    this.removed += `${this.removed && ","}${stringify(key)}`;
  }
}

module.exports = { Difference, MAX_KEY_LENGTH, Shadow, isShadow };
