// The copy of the last walk, and the edits that bring it up to date while they write out the difference.
const { child } = require("keys");
const { scalar } = require("read/json");
const { UNREAD, isShown } = require("read/view");

const { stringify } = JSON;

const MAX_KEY_LENGTH = 4000;
const NONE = [];
// In a slot whose value could not be read, and is not to be looked at outside a walk.
const UNREADABLE = Symbol("unreadable");

// A list or a map as it was last read. Each slot holds a scalar, a Shadow, UNREAD, UNREADABLE or undefined.
class Shadow {
  constructor(parent, step, key) {
    this.parent = parent;
    this.step = step;
    this.key = key;
    this.depth = parent ? parent.depth + 1 : 0;
    this.mount = null;
    this.source = null;
    this.adapter = null;
    this.isHome = false;
    this.isMachinery = false;
    // The object has been met under two keys, so a condition may rest on its identity.
    this.isShared = false;
    this.walk = 0;
    // The keys and cuts under it.
    this.size = 0;
    // The items or names that the object has, read or not.
    this.total = 0;
    // Its own names that are not enumerable.
    this.unlisted = 0;
    this.instances = 0;
    // Of a record, whose names are all its own and hold one scalar each: the text that it counts for. Else -1.
    this.recordText = -1;
    // Null for a list.
    this.names = NONE;
    this.shown = NONE;
    this.slots = [];
    // What the key itself holds while there is nothing under it: "[]", "{}" or "[circular]", as JSON.
    this.leaf = "";
    // As JSON.
    this.mark = "";
    this.isMarkStale = true;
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
const hasKey = (slot) => slot !== undefined && typeof slot !== "symbol";

// `values` and `removed` hold JSON members, and `marks` the JSON by key. `count` is of the keys and cuts so far.
class Difference {
  values = "";
  removed = "";
  cuts = [];
  marks = new Map();
  count = 0;

  // Moves each slot to where its name now is.
  align(shadow, names, view) {
    const { names: old, slots } = shadow;
    if (!names || !old) {
      if (!names === !old) return;
      this.truncate(shadow, 0);
      shadow.names = names && NONE;
      shadow.isMarkStale = true;
      return this.align(shadow, names, view);
    }
    let same = 0;
    while (same < names.length && names[same] === old[same]) same++;
    if (same === names.length && same === old.length) return;
    const moved = same < slots.length ? new Map() : null;
    for (let i = same; i < slots.length; i++) moved.set(old[i], i);
    const [placed, shown] = [new Array(names.length), new Array(names.length)];
    for (let i = 0; i < names.length; i++) {
      shown[i] = i < same ? shadow.shown[i] : !view || this.shows(shadow, names[i], view);
      placed[i] = i < same ? slots[i] : moved?.size ? slots[moved.get(names[i])] : undefined;
      moved?.delete(names[i]);
    }
    moved?.forEach((i) => this.clear(shadow, i));
    shadow.names = names;
    shadow.shown = shown;
    shadow.slots = placed;
    shadow.isMarkStale = true;
  }

  shows(shadow, name, view) {
    return shadow.key.length + name.length < MAX_KEY_LENGTH && isShown(name, view, shadow.mount.lean);
  }

  truncate(shadow, length) {
    for (let i = length; i < shadow.slots.length; i++) this.clear(shadow, i);
    shadow.slots.length = length;
  }

  // Leaves a slot without a key.
  clear(parent, i, blank = undefined) {
    const old = parent.slots[i];
    if (old === blank) return;
    if (isShadow(old)) this.drop(old, false);
    else if (hasKey(old)) this.remove(parent.keyOf(i));
    parent.slots[i] = blank;
    parent.isMarkStale = true;
  }

  // `keepsKey` is for a shadow whose key is about to get a value.
  drop(shadow, keepsKey) {
    this.truncate(shadow, 0);
    if (shadow.leaf && !keepsKey) this.remove(shadow.key);
    this.setMark(shadow, "");
    shadow.isHome = false;
  }

  setLeaf(shadow, json) {
    if (json) this.count += 1;
    if (json === shadow.leaf) return;
    if (json) this.send(shadow.key, json);
    else this.remove(shadow.key);
    shadow.leaf = json;
  }

  setScalar(parent, i, value) {
    const old = parent.slots[i];
    if (isShadow(old)) this.drop(old, true);
    else if (!hasKey(old)) parent.isMarkStale = true;
    parent.slots[i] = value;
    this.sendSlot(parent, i);
  }

  setMark(shadow, json) {
    if (json !== shadow.mark) this.marks.set(shadow.key, (shadow.mark = json));
  }

  stop(shadow, reason, kind, size) {
    this.truncate(shadow, 0);
    this.setLeaf(shadow, "");
    shadow.total = size;
    this.cut(shadow.key, reason, kind, size);
  }

  unreadable(parent, i) {
    this.clear(parent, i, UNREADABLE);
    this.cut(parent.keyOf(i), "unreadable", "unknown", 0);
  }

  cut(path, reason, kind, size, revision = undefined) {
    this.count += 1;
    this.cuts[this.cuts.length] = { path, reason, kind, size, revision };
  }

  sendSlot(parent, i) {
    this.send(parent.keyOf(i), scalar(parent.slots[i]));
  }

  send(key, json) {
    this.values += `${this.values && ","}${stringify(key)}:${json}`;
  }

  remove(key) {
    this.removed += `${this.removed && ","}${stringify(key)}`;
  }

  // The marks that changed, as a JSON list of groups.
  takeMarks() {
    const groups = new Map();
    this.marks.forEach((mark, key) =>
      groups.set(mark, groups.has(mark) ? `${groups.get(mark)},${stringify(key)}` : stringify(key)),
    );
    this.marks = new Map();
    let text = "";
    groups.forEach((keys, mark) => (text += `${text && ","}{"keys":[${keys}],"mark":${mark || "{}"}}`));
    return `[${text}]`;
  }
}

module.exports = { Difference, MAX_KEY_LENGTH, Shadow, UNREAD, UNREADABLE, hasKey, isShadow };
