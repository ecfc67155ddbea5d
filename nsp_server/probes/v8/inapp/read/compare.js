// Tells whether a few keys are as the last walk left them, at the cost of those keys alone. It changes no shadow.
const { split, startsWith } = require("keys");
const { adapterOf } = require("read/adapters/index");
const { isSameText } = require("read/heap");
const { encode, scalar } = require("read/json");
const { countUnlisted } = require("read/marks");
const { UNREAD, UNREADABLE, isShadow } = require("read/shadow");
const { contentOf, isList, leafMarkOf, namesOf, slotOf, viewOf } = require("read/view");
const { isObject, isReference } = require("reflect");
const { note, touch } = require("wire/hangs");

const { stringify } = JSON;

const isPlainScalar = (value) => value === null || typeof value === "number" || typeof value === "boolean";

class Comparison {
  // With `collects`, a number, boolean or null that is itself asked for may differ, and goes into `values`.
  // With `arePrefixes`, a key's last name stands for all the names that start with it.
  constructor(walker, mounts, { collects = false, arePrefixes = false } = {}) {
    this.arePrefixes = arePrefixes;
    this.walker = walker;
    this.mounts = mounts;
    this.collects = collects;
    this.values = "";
  }

  holds(keys) {
    try {
      return !this.walker.isFresh && keys.every((key) => this.holdsAt(key));
    } catch {
      return false;
    } finally {
      note(null);
    }
  }

  holdsAt(prefix) {
    const key = prefix.replace(/[.[]$/, "");
    const path = split(key) ?? [];
    this.isOpenEnded = this.arePrefixes && key === prefix && !key.endsWith("]");
    const { top, mounts: walked } = this.walker;
    const isUnder = (mount) => (this.isOpenEnded ? mount.key.startsWith(key) : startsWith(mount.path, path));
    const isRelated = (mount) => startsWith(path, mount.path) || isUnder(mount);
    const related = this.mounts.filter(isRelated);
    if (related.length !== walked.filter(isRelated).length) return false;
    return related.every((mount) => {
      const i = top.names.indexOf(mount.key);
      if (i < 0 || walked[i].isMachinery !== mount.isMachinery) return false;
      const rest =
        mount.path.length > path.length || !startsWith(path, mount.path) ? null : path.slice(mount.path.length);
      return top.slots[i] === UNREADABLE || this.slotHolds(top, i, mount.get(), rest);
    });
  }

  // `rest` is the steps to the key that is asked for, or null under that key.
  slotHolds(parent, i, value, rest) {
    const old = parent.slots[i];
    if (isReference(value) && !touch(value)) return false;
    if (isReference(value) && !(isShadow(old) && old.source === value)) {
      const content = contentOf(value);
      const mark = leafMarkOf(value, content);
      if (mark && mark !== this.walker.leafMarks.get(parent.keyOf(i))) return false;
      if (mark && old === content) return true;
      value = content;
    }
    if (isShadow(old) || isObject(value)) return isShadow(old) && isObject(value) && this.shadowHolds(old, value, rest);
    const isBlank = value === undefined || typeof value === "symbol";
    if (parent.names && isBlank) return old === (value && UNREAD);
    if (!parent.names && old === null) {
      const mark = this.walker.leafMarks.get(parent.keyOf(i));
      if (mark || isBlank) return isBlank && (mark ? mark.includes("unread") === Boolean(value) : !parent.isHome);
    }
    if (old === value || (old !== old && value !== value)) return true;
    if (typeof old === "string") return isSameText(this.walker.cutStrings.get(parent.keyOf(i))?.text, value);
    if (!this.collects || rest?.length !== 0 || !isPlainScalar(old) || !isPlainScalar(value)) return false;
    this.values += `${this.values && ","}${stringify(parent.keyOf(i))}:${scalar(value)}`;
    return true;
  }

  shadowHolds(shadow, object, rest) {
    const isSame = shadow.source === object;
    // An equal object will do, as some are made anew for each look, unless another key has either of the two.
    if (!isSame && (shadow.isShared || this.walker.homeOf(object))) return false;
    if (shadow.leaf === '"[circular]"') return true;
    const { slots } = shadow;
    const adapter = isSame ? shadow.adapter : adapterOf(object);
    const view = viewOf(object, slots.length + 1, adapter);
    const names = isList(view) ? null : namesOf(view);
    const total = adapter?.size?.(object) ?? (names ?? view).length;
    const isCut = slots.length < shadow.total;
    if (names && !isCut && countUnlisted(object, names, adapter) !== shadow.unlisted) return false;
    if (!slots.length) return total === shadow.total && (total > 0 || !names === !shadow.names);
    if (!names !== !shadow.names || adapter !== shadow.adapter) return false;
    const holds = (i, below) =>
      (names && !shadow.shown[i]) ||
      slots[i] === UNREADABLE ||
      this.slotHolds(shadow, i, slotOf(view, names ? shadow.names[i] : i), below);
    if (rest?.length === 1 && this.isOpenEnded && names) {
      const isWanted = (name) => name.startsWith(rest[0]);
      const wanted = encode(names.filter(isWanted));
      if (isCut || wanted !== encode(shadow.names.filter(isWanted))) return false;
      return shadow.names.every((name, i) => !isWanted(name) || holds(i, null));
    }
    if (rest?.length) {
      const [step, ...below] = rest;
      const [was, is] = names ? [shadow.names.indexOf(`${step}`), names.indexOf(`${step}`)] : [step, step];
      const had = was >= 0 && was < slots.length;
      if (!had) return isCut ? total === shadow.total : !(is >= 0 && is < total);
      return is >= 0 && is < total && holds(was, below);
    }
    if (total !== shadow.total) return false;
    for (let i = 0; i < slots.length; i++) if ((names && names[i] !== shadow.names[i]) || !holds(i, null)) return false;
    return true;
  }
}

const isUnchanged = (walker, mounts, keys) => new Comparison(walker, mounts).holds(keys);

// The JSON members of the plain scalars among the keys that have changed, or null if anything else about them has.
function recheck(walker, mounts, keys, arePrefixes) {
  const comparison = new Comparison(walker, mounts, { collects: !arePrefixes, arePrefixes });
  return comparison.holds(keys) ? comparison.values : null;
}

module.exports = { isUnchanged, recheck };
