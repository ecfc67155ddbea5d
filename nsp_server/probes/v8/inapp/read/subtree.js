// Walks that stand apart from the state: one subtree that was asked for, and the result of a call.
const { contains } = require("keys");
const { encode, scalar } = require("read/json");
const { hasKey, isShadow } = require("read/shadow");
const { Walker } = require("read/walker");

const { imul } = Math;
const { stringify } = JSON;

// It knows where the last walk of the state keeps an object, so that a condition can tell the two are one.
class SubtreeWalker extends Walker {
  readsBytes = true;

  constructor(limits, key, state) {
    super(limits);
    this.key = key;
    this.state = state;
  }

  setMark(shadow, json) {
    const home = this.state.homeOf(shadow.source);
    super.setMark(shadow, home && !contains(this.key, home.key) ? `{"same":${stringify(home.key)}}` : json);
  }
}

// Two 32-bit FNV-1a sums with different primes.
function digestOf(text) {
  let low = 0x811c9dc5;
  let high = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    low = imul(low ^ code, 0x01000193);
    high = imul(high ^ code, 0x5bd1e995);
  }
  return `${text.length}.${low >>> 0}.${high >>> 0}`;
}

// `{json, digest}` of a capture. `state` is the walker of the state.
function readSubtree(key, mounts, limits, state) {
  const walker = new SubtreeWalker(limits, key, state).walk(mounts);
  const members = `"values":{${walker.values}},"cuts":${encode(walker.cuts)},"marks":${walker.takeMarks()}`;
  const digest = digestOf(members);
  return { json: `{${members},"digest":"${digest}"}`, digest };
}

// Writes a shared object out at each use. Those copies together get one limit, as a dense graph has no end of them.
class ResultWalker extends Walker {
  readsBytes = true;

  constructor(limits, mostCopied) {
    super(limits);
    this.copy = { original: null, most: Infinity, room: mostCopied };
  }

  copyOf() {
    return this.copy;
  }

  mayCopy() {
    return this.copy.room > 0;
  }

  sendSlot() {}
}

function nested(slot, cutKinds) {
  if (!isShadow(slot)) return hasKey(slot) ? scalar(slot) : "null";
  if (slot.leaf) return slot.leaf;
  const { names, slots } = slot;
  if (!slots.length) return cutKinds.get(slot.key) === "list" ? "[]" : "{}";
  let text = "";
  for (let i = 0; i < slots.length; i++) {
    if (!names) text += `${text && ","}${nested(slots[i], cutKinds)}`;
    else if (hasKey(slots[i])) text += `${text && ","}${stringify(names[i])}:${nested(slots[i], cutKinds)}`;
  }
  return names ? `{${text}}` : `[${text}]`;
}

// The JSON of a value, its cuts and its marks. It has the limits of a read.
function readResult(value, limits) {
  const wider = { ...limits, values: limits.values * 10, string_length: limits.text, time_ms: limits.time_ms * 5 };
  const walker = new ResultWalker(wider, limits.values).walk([{ key: "$result", get: () => value }]);
  const cutKinds = new Map(walker.cuts.map(({ path, kind }) => [path, kind]));
  return { value: nested(walker.top.slots[0], cutKinds), cuts: encode(walker.cuts), marks: walker.takeMarks() };
}

module.exports = { readResult, readSubtree };
