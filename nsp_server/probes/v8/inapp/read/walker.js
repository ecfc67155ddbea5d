// Walks the app against a shadow of the last walk, and reports what differs. docs/agent-protocol.md has the rules.
const { adapterOf } = require("read/adapters/index");
const { note, touch } = require("wire/hangs");
const { scalar } = require("read/json");
const { Difference, MAX_KEY_LENGTH, Shadow, isShadow } = require("read/shadow");
const { field, isList, namesOf, unwrap, viewOf } = require("read/view");
const { isPlain } = require("reflect");

const { isView } = ArrayBuffer;
const { now } = Date;

const MAX_COPY = 256;
// Services that NSP found by itself all point at one another, so only something the size of a record is copied.
const MAX_LEAN_COPY = 16;
// Bytes would crowd out the model, so a long buffer has to be asked for by name.
const MAX_BYTES = 1024;
// In what NSP found by itself, instances nested deeper than this lead into the app's machinery. Each
// of a tree's `children` starts afresh.
const MAX_NESTED_INSTANCES = 4;
// Once the state has overflowed, lists and large maps stop at this share of the limit, to leave room for what follows.
const LIST_SHARE = 0.9;
const LARGE_MAP = 200;

class Walker extends Difference {
  constructor(limits, { readsBytes = false } = {}) {
    super();
    this.limits = limits;
    this.readsBytes = readsBytes;
    this.walks = 0;
    this.reset();
  }

  reset() {
    this.top = new Shadow(null, "", "");
    this.homes = new WeakMap();
    this.isTight = false;
    this.isFresh = true;
  }

  // `mounts` are `{key, get, lean}`. Afterwards `values` and `removed` hold JSON members, and `cuts` all the cuts.
  walk(mounts) {
    this.pass(mounts);
    if (this.overflowed && !this.isTight) {
      this.reset();
      this.isTight = true;
      this.pass(mounts);
    }
    this.isTight = this.overflowed;
    this.wasFull = this.isFresh;
    this.isFresh = false;
    return this;
  }

  pass(mounts) {
    const { top, limits } = this;
    this.walks += 1;
    this.values = this.removed = "";
    this.cuts = [];
    this.aliases = [];
    this.reserved = new Map();
    this.count = this.visited = this.text = this.clockAt = 0;
    this.deadline = now() + limits.time_ms;
    this.isLate = this.overflowed = false;
    const keys = [];
    for (let i = 0; i < mounts.length; i++) keys[i] = mounts[i].key;
    this.align(top, keys, null);
    for (let i = 0; i < mounts.length; i++) {
      top.lean = mounts[i].lean;
      try {
        this.put(top, i, mounts[i].get(), null);
      } catch {
        this.unreadable(top, i);
      }
    }
    // Only now is it known which homes still stand.
    for (let i = 0; i < this.aliases.length; i++) this.alias(this.aliases[i]);
    this.reserved = null;
    note(null);
  }

  // `copy` is null, or `{original, most, room}` inside the copy of a shared object. `room` stops copies within copies.
  put(parent, i, value, copy) {
    const old = parent.slots[i];
    if ((typeof value === "object" && value !== null) || typeof value === "function") {
      if (!touch(value)) return this.unreadable(parent, i);
      if (!(isShadow(old) && old.source === value)) value = unwrap(value);
      if (typeof value === "object" && value !== null) return this.putObject(parent, i, value, copy);
    }
    if (value === undefined || typeof value === "symbol") {
      if (parent.names) return this.clear(parent, i);
      value = null;
    } else if (typeof value === "string") {
      const room = Math.max(0, Math.min(this.limits.string_length, this.limits.text - this.text));
      if (value.length > room) {
        this.cut(parent.keyOf(i), "string_length", "string", value.length);
        value = value.slice(0, room);
      }
      this.text += value.length;
    }
    this.count += 1;
    this.text += parent.key.length + 8;
    if (old === value || (old !== old && value !== value)) return;
    if (isShadow(old)) this.drop(old, true);
    parent.slots[i] = value;
    this.send(parent.keyOf(i), scalar(value));
  }

  putObject(parent, i, object, copy) {
    let shadow = parent.slots[i];
    if (!isShadow(shadow)) {
      const key = parent.keyOf(i);
      if (key.length > MAX_KEY_LENGTH) return this.clear(parent, i);
      const hadScalar = shadow !== undefined;
      shadow = parent.slots[i] = new Shadow(parent, parent.names ? parent.names[i] : i, key);
      if (hadScalar) shadow.leaf = "?";
    }
    if (shadow.source !== object) {
      shadow.adapter = adapterOf(object);
      shadow.source = object;
      shadow.isHome = false;
      const isInstance = !shadow.adapter && !isPlain(object) && !isList(object);
      shadow.instances = (parent.step === "children" ? 0 : parent.instances) + (isInstance ? 1 : 0);
    }
    shadow.lean = parent.lean;
    if (copy) return this.share(shadow, copy);
    if (!shadow.isHome) {
      const home = this.homes.get(object);
      if ((home?.isHome && home.source === object) || (this.reserved.get(object) ?? parent) !== parent) {
        // Room is kept for the cut that it may become.
        this.count += 1;
        this.aliases[this.aliases.length] = shadow;
        return;
      }
      this.claim(shadow);
    }
    this.fill(shadow, null);
  }

  claim(shadow) {
    const former = this.homes.get(shadow.source);
    if (former?.source === shadow.source) former.isHome = false;
    this.homes.set(shadow.source, shadow);
    shadow.isHome = true;
  }

  homeOf(object) {
    const home = this.homes.get(object);
    return home?.isHome && home.source === object && home.walk === this.walks ? home : null;
  }

  alias(shadow) {
    this.count -= 1;
    try {
      const original = this.homeOf(shadow.source);
      if (original)
        return this.share(shadow, {
          original,
          most: shadow.lean && shadow.instances ? MAX_LEAN_COPY : MAX_COPY,
          room: 4 * MAX_COPY,
        });
      this.claim(shadow);
      this.fill(shadow, null);
    } catch {
      this.stop(shadow, "unreadable", "unknown", 0);
    }
  }

  // Reads an object whose home is elsewhere.
  share(shadow, copy) {
    shadow.isHome = false;
    for (let above = shadow.parent; above; above = above.parent) {
      if (above.source !== shadow.source) continue;
      this.truncate(shadow, 0);
      return this.setLeaf(shadow, '"[circular]"');
    }
    const home = this.homeOf(shadow.source);
    let inside = home;
    while (inside && inside !== copy.original) inside = inside.parent;
    // An adapter's view may make new objects each time, and those have no home.
    if (!home || (inside && home.size <= copy.most && copy.room > 0)) return this.fill(shadow, copy);
    const view = viewOf(shadow.source, 1, shadow.adapter);
    const size = shadow.adapter?.size?.(shadow.source) ?? (isList(view) ? view.length : namesOf(view).length);
    if (size) this.stop(shadow, "shared", isList(view) ? "list" : "map", size);
    else this.fill(shadow, copy);
  }

  fill(shadow, copy) {
    const { limits } = this;
    const view = viewOf(shadow.source, Math.max(1, limits.values - this.count), shadow.adapter);
    const names = isList(view) ? null : namesOf(view);
    const kind = names ? "map" : "list";
    const length = names ? names.length : view.length >>> 0;
    const size = shadow.adapter?.size?.(shadow.source) ?? length;
    const isTooDeep = shadow.depth > limits.depth || (shadow.lean && shadow.instances > MAX_NESTED_INSTANCES);
    if (size && isTooDeep) {
      // Another key may reach it sooner.
      shadow.isHome = false;
      return this.stop(shadow, "depth", kind, size);
    }
    if (size > MAX_BYTES && !this.readsBytes && isView(view)) return this.stop(shadow, "values", kind, size);
    if (shadow.isHome) shadow.walk = this.walks;
    const known = shadow.slots.length;
    this.align(shadow, names, view);
    if (!copy && length > known && length > 1) this.reserve(shadow, view, known, length);
    const { shown } = shadow;
    const before = this.count;
    let room = (names && size <= LARGE_MAP) || !this.isTight ? limits.values : limits.values * LIST_SHARE;
    // What follows the list that overflowed gets half of what is left, so that the next gets some too.
    if (before >= room) room = (before + limits.values) / 2;
    room -= shadow.depth;
    let i = 0;
    for (; i < length; i++) {
      if (this.count >= room || this.text >= limits.text || (++this.visited > this.clockAt && this.isOverdue())) break;
      if (names && !shown[i]) continue;
      try {
        note(shadow.source);
        if (copy) copy.room -= 1;
        this.put(shadow, i, field(view, names ? names[i] : i), copy);
      } catch {
        this.unreadable(shadow, i);
      }
    }
    if (shadow.slots.length > i) this.truncate(shadow, i);
    if (i < size) {
      this.overflowed ||= !this.isLate;
      this.cut(shadow.key, this.isLate ? "time" : "values", kind, size);
    }
    // A map of nothing but functions or elements is no data, though a list's item must keep its place.
    const isEmpty = this.count === before && (size === 0 || !shadow.parent.names);
    if (isEmpty || shadow.leaf) this.setLeaf(shadow, isEmpty ? (names ? "{}" : "[]") : "");

    shadow.size = this.count - before;
  }

  // A container's new items are at home in it, even if an earlier item points at a later one.
  reserve(shadow, view, from, to) {
    for (
      let i = from;
      i < to && i < from + this.limits.values - this.count && this.reserved.size < this.limits.values;
      i++
    ) {
      try {
        const item = shadow.names && !shadow.shown[i] ? null : field(view, shadow.names ? shadow.names[i] : i);
        if (typeof item === "object" && item !== null && !this.reserved.has(item)) this.reserved.set(item, shadow);
      } catch {
        // It is reported when its turn comes.
      }
    }
  }

  isOverdue() {
    this.isLate ||= now() > this.deadline;
    if (!this.isLate) this.clockAt = this.visited + 64;
    return this.isLate;
  }
}

// One value, nested, by the same rules.
function snapshot(value, limits) {
  const plain = (slot) => {
    if (!isShadow(slot)) return slot;
    if (slot.leaf) return JSON.parse(slot.leaf);
    if (!slot.names) return slot.slots.map(plain);
    return Object.fromEntries(slot.slots.map((inner, i) => [slot.names[i], plain(inner)]));
  };
  return plain(new Walker(limits).walk([{ key: "result", get: () => value, lean: false }]).top.slots[0]);
}

module.exports = { Walker, snapshot };
