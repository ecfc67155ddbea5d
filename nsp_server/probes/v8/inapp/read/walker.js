// Walks the app against a shadow of the last walk, and reports what differs. docs/agent-protocol.md has the rules.
const { adapterOf } = require("read/adapters/index");
const { ENTRIES } = require("read/builtins");
const { canJoin, heapRoom, isSameText } = require("read/heap");
const { countUnlisted, markOf } = require("read/marks");
const { Difference, MAX_KEY_LENGTH, Shadow, UNREAD, UNREADABLE, hasKey, isShadow } = require("read/shadow");
const { contentOf, hasOnlyOwnNames, isList, leafMarkOf, namesOf, slotOf, viewOf } = require("read/view");
const { isPlain } = require("reflect");
const { note, touch } = require("wire/hangs");

const { getOwnPropertyDescriptor, getOwnPropertyNames } = Object;
const { isView } = ArrayBuffer;
const { now } = Date;
const { stringify } = JSON;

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
// A larger map is too likely to have changed for a first look to pay.
const MAX_RECORD = 32;
// So little fits in any heap that is still in use.
const LEAST = { values: 200, text: 20_000 };

// A mount is `{key, get, lean}`, and may have `isMachinery` and `hidesAsMachinery(object, name)`.
class Walker extends Difference {
  readsBytes = false;
  walks = 0;
  text = 0;
  visited = 0;
  // By key: each cut string with its revision, and the marks of values that have no shadow to keep them.
  cutStrings = new Map();
  leafMarks = new Map();
  mounts = [];

  constructor(limits) {
    super();
    this.limits = limits;
    this.reset();
  }

  reset() {
    this.top = new Shadow(null, "", "");
    this.homes = new WeakMap();
    this.leafMarks = new Map();
    this.isTight = false;
    this.isFresh = true;
  }

  // Afterwards `values`, `removed` and `marks` hold the difference, and `cuts` all the cuts.
  walk(mounts) {
    // What the last walk took is already spent. Garbage counts as spent too, and must not shrink the state.
    const room = heapRoom();
    this.mostValues = Math.min(this.limits.values, Math.max(room.values, this.mostValues ?? LEAST.values));
    this.mostText = Math.min(this.limits.text, Math.max(room.text, this.mostText ?? LEAST.text));
    this.pass(mounts);
    if (this.overflowed && !this.isTight) {
      this.reset();
      this.isTight = true;
      this.pass(mounts);
    }
    if (!this.overflowed)
      [this.mostValues, this.mostText] = [2 * this.count + LEAST.values, 2 * this.text + LEAST.text];
    this.isTight = this.overflowed;
    this.wasFull = this.isFresh;
    this.isFresh = false;
    return this;
  }

  pass(mounts) {
    const { top, leafMarks } = this;
    this.walks += 1;
    this.mounts = mounts;
    this.values = this.removed = "";
    this.cuts = [];
    this.marks = new Map();
    this.leafMarks = new Map();
    [this.oldStrings, this.cutStrings] = [this.cutStrings, new Map()];
    this.aliases = [];
    this.reserved = new Map();
    this.count = this.visited = this.text = this.clockAt = 0;
    this.deadline = now() + this.limits.time_ms;
    this.isLate = this.overflowed = false;
    const keys = [];
    for (let i = 0; i < mounts.length; i++) keys[i] = mounts[i].key;
    this.align(top, keys, null);
    for (let i = 0; i < mounts.length; i++) {
      top.mount = mounts[i];
      try {
        this.put(top, i, mounts[i].get(), null);
      } catch {
        this.unreadable(top, i);
      }
    }
    // Only now is it known which homes still stand.
    for (let i = 0; i < this.aliases.length; i++) this.alias(this.aliases[i]);
    leafMarks.forEach((_, key) => this.leafMarks.has(key) || this.marks.has(key) || this.marks.set(key, ""));
    this.leafMarks.forEach((mark, key) => leafMarks.get(key) === mark || this.marks.set(key, mark));
    this.reserved = this.aliases = this.oldStrings = null;
    note(null);
  }

  // `copy` is null, or `{original, most, room}` inside the copy of a shared object. `room` stops copies within copies.
  put(parent, i, value, copy) {
    const old = parent.slots[i];
    if ((typeof value === "object" && value !== null) || typeof value === "function") {
      if (!touch(value)) return this.unreadable(parent, i);
      const content = isShadow(old) && old.source === value ? value : contentOf(value);
      if (typeof content === "object" && content !== null) return this.putObject(parent, i, content, copy);
      const mark = leafMarkOf(value, content);
      if (mark) this.leafMarks.set(parent.keyOf(i), mark);
      value = content;
    }
    if (typeof value === "string") {
      if (value.length > this.limits.string_length || this.text + value.length > this.mostText)
        value = this.cutString(parent.keyOf(i), value);
      this.text += value.length;
    } else if (value === undefined || typeof value === "symbol") {
      const isInMap = parent.names && parent.parent;
      if (!isInMap && !copy) this.leafMarks.set(parent.keyOf(i), `{"kind":"${value ? "unread" : "undefined"}"}`);
      if (parent.names) return this.clear(parent, i, value && UNREAD);
      value = null;
    }
    this.count += 1;
    this.text += parent.key.length + 8;
    if (old !== value && (old === old || value === value)) this.setScalar(parent, i, value);
  }

  cutString(key, text) {
    const old = this.oldStrings.get(key);
    const isJoinable = canJoin(text);
    const isSame = isSameText(old?.text, text);
    const revision = old ? old.revision + (isSame ? 0 : 1) : 0;
    const most = Math.max(0, Math.min(this.limits.string_length, this.mostText - this.text));
    const start = isJoinable ? text.slice(0, most) : isSame ? old.start : "";
    this.cutStrings.set(key, { text, start, revision });
    this.cut(key, isJoinable || start ? "string_length" : "memory", "string", text.length, revision);
    return start;
  }

  putObject(parent, i, object, copy) {
    let shadow = parent.slots[i];
    if (!isShadow(shadow)) {
      const key = parent.keyOf(i);
      if (key.length > MAX_KEY_LENGTH) return this.clear(parent, i, UNREADABLE);
      const hadScalar = hasKey(shadow);
      shadow = parent.slots[i] = new Shadow(parent, parent.names ? parent.names[i] : i, key);
      if (hadScalar) shadow.leaf = "?";
      else parent.isMarkStale = true;
    }
    const { mount } = parent;
    if (shadow.source !== object) {
      shadow.adapter = adapterOf(object);
      shadow.source = object;
      shadow.isHome = shadow.isShared = false;
      shadow.isMarkStale = true;
      const isInstance = !shadow.adapter && !isPlain(object) && !isList(object);
      shadow.instances = (parent.step === "children" ? 0 : parent.instances) + (isInstance ? 1 : 0);
      shadow.isMachinery = Boolean(parent.parent && mount.hidesAsMachinery?.(object, shadow.step));
    }
    shadow.mount = mount;
    if (parent.parent ? shadow.isMachinery : mount.isMachinery) {
      shadow.isHome = false;
      this.remark(shadow, "");
      return this.stopAtTop(shadow, "machinery", copy);
    }
    if (copy) {
      this.remark(shadow, "");
      return this.share(shadow, copy);
    }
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
    if (!this.passOver(shadow)) this.fill(shadow, null);
  }

  // Most of a large state is records that are as they were. This counts one in, at half the cost of filling it.
  passOver(shadow) {
    const { source, names, slots, recordText } = shadow;
    if (recordText < 0 || shadow.isMarkStale || this.isTight || slots.length !== names.length) return false;
    if (this.count + slots.length + shadow.depth >= this.mostValues || this.text + recordText >= this.mostText)
      return false;
    const own = getOwnPropertyNames(source);
    if (own.length !== names.length) return false;
    for (let i = 0; i < own.length; i++) {
      if (own[i] !== names[i]) return false;
      const { value, enumerable } = getOwnPropertyDescriptor(source, own[i]);
      if (value !== slots[i] || value === undefined || !enumerable) return false;
    }
    if ((this.visited += own.length) > this.clockAt && this.isOverdue()) return false;
    this.count += own.length;
    this.text += recordText;
    shadow.walk = this.walks;
    return true;
  }

  // For a shadow that is not at home. It gets its own mark back if it comes home.
  remark(shadow, json) {
    this.setMark(shadow, json);
    shadow.isMarkStale = true;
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

  copyOf(original, shadow) {
    return { original, most: shadow.mount.lean && shadow.instances ? MAX_LEAN_COPY : MAX_COPY, room: 4 * MAX_COPY };
  }

  alias(shadow) {
    this.count -= 1;
    try {
      const original = this.homeOf(shadow.source);
      if (original) {
        original.isShared = shadow.isShared = true;
        this.remark(shadow, `{"same":${stringify(original.key)}}`);
        return this.share(shadow, this.copyOf(original, shadow));
      }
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
    // An adapter's view may make new objects each time, and those have no home.
    const home = this.homeOf(shadow.source);
    if (!home || this.mayCopy(home, copy)) this.fill(shadow, copy);
    else this.stopAtTop(shadow, "shared", copy);
  }

  mayCopy(home, copy) {
    let inside = home;
    while (inside && inside !== copy.original) inside = inside.parent;
    return Boolean(inside) && home.size <= copy.most && copy.room > 0;
  }

  stopAtTop(shadow, reason, copy) {
    const view = viewOf(shadow.source, 1, shadow.adapter);
    const size = shadow.adapter?.size?.(shadow.source) ?? (isList(view) ? view.length : namesOf(view).length);
    if (size) this.stop(shadow, reason, isList(view) ? "list" : "map", size);
    else this.fill(shadow, copy);
  }

  fill(shadow, copy) {
    const { mostValues, mostText } = this;
    const { source, adapter } = shadow;
    shadow.recordText = -1;
    const view = adapter ? viewOf(source, Math.max(1, mostValues - this.count), adapter) : source;
    const names = isList(view) ? null : namesOf(view);
    const kind = names ? "map" : "list";
    const length = names ? names.length : view.length >>> 0;
    const size = adapter?.size?.(source) ?? length;
    const isTooDeep =
      shadow.depth > this.limits.depth || (shadow.instances > MAX_NESTED_INSTANCES && shadow.mount.lean);
    if (size && (isTooDeep || (size > MAX_BYTES && !this.readsBytes && isView(view)))) {
      // Another key may reach it sooner.
      if (isTooDeep) shadow.isHome = false;
      if (!copy) this.remark(shadow, markOf(shadow, view, true));
      return this.stop(shadow, isTooDeep ? "depth" : "values", kind, size);
    }
    if (shadow.isHome) shadow.walk = this.walks;
    const known = shadow.slots.length;
    this.align(shadow, names, view);
    if (!copy && length > known && length > 1) this.reserve(shadow, view, known, length);
    const { shown, slots } = shadow;
    const before = this.count;
    const textBefore = this.text;
    let room = (names && size <= LARGE_MAP) || !this.isTight ? mostValues : mostValues * LIST_SHARE;
    // What follows the list that overflowed gets half of what is left, so that the next gets some too.
    if (before >= room) room = (before + mostValues) / 2;
    room -= shadow.depth;
    let i = 0;
    for (; i < length; i++) {
      if (this.count >= room || this.text >= mostText || (++this.visited > this.clockAt && this.isOverdue())) break;
      if (names && !shown[i]) continue;
      try {
        note(source);
        if (copy) copy.room -= 1;
        this.put(shadow, i, slotOf(view, names ? names[i] : i), copy);
      } catch {
        this.unreadable(shadow, i);
      }
    }
    if (slots.length > i) this.truncate(shadow, i);
    if (i < size) {
      this.overflowed ||= !this.isLate;
      this.cut(shadow.key, this.isLate ? "time" : mostValues < this.limits.values ? "memory" : "values", kind, size);
    }
    // A map of nothing but functions or elements is no data, though a list's item must keep its place.
    const isEmpty = this.count === before && (size === 0 || !shadow.parent.names);
    if (isEmpty || shadow.leaf) this.setLeaf(shadow, isEmpty ? (names ? "{}" : "[]") : "");
    shadow.size = this.count - before;
    shadow.total = size;
    const unlisted = names ? countUnlisted(source, names, adapter) : 0;
    shadow.isMarkStale ||= unlisted !== shadow.unlisted;
    shadow.unlisted = unlisted;
    if (
      names &&
      !adapter &&
      !copy &&
      size &&
      size <= MAX_RECORD &&
      shadow.size === size &&
      i === size &&
      hasOnlyOwnNames(source)
    )
      shadow.recordText = this.text - textBefore;
    // A key of a `Map` can turn from 1 to "1" while its names stay the same.
    if (!copy && (shadow.isMarkStale || i < size || (adapter && view[ENTRIES] && !this.hasKind(shadow, view)))) {
      this.setMark(shadow, markOf(shadow, view, i < size));
      shadow.isMarkStale = i < size;
    }
  }

  hasKind(shadow, view) {
    return shadow.mark.startsWith(`{"kind":"${view[ENTRIES].kind}"`);
  }

  // A container's new items are at home in it, even if an earlier item points at a later one.
  reserve(shadow, view, from, to) {
    const end = Math.min(to, from + this.mostValues - this.count);
    for (let i = from; i < end && this.reserved.size < this.mostValues; i++) {
      try {
        const item = shadow.names && !shadow.shown[i] ? null : slotOf(view, shadow.names ? shadow.names[i] : i);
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

module.exports = { Walker };
