// Describes each offer in plain features, as nsp_server/probes/v8/ranking/report.py defines them.
const { Measures, isInstance, isScalar } = require("find/measure");
const { isMadeUp } = require("keys");
const { adapterOf } = require("read/adapters/index");
const { entriesOf, isList, step, unwrap, viewOf } = require("read/view");
const { attempt, classNameOf, isFunction, isObject, isReference, own, peek } = require("reflect");
const { touch } = require("wire/hangs");

const MAX_CANDIDATES = 2000;
const MAX_NAME_LENGTH = 200;
const MAX_PARTS = 150;
const MAX_PART_DEPTH = 2;
// Below this many values, an object that is data is never worth splitting.
const SMALL = 150;
// These have a name of the app's, which their parts can go under.
const SPLIT = new Set(["global", "export", "variable", "instance", "provider", "field", "context"]);
const TURN_MS = 100;

// Numbers stand for the offers' ids in the report.
const numbersOfObjects = new WeakMap();
let numbersOfTexts = new Map();
let lastNumber = 0;

function numberOf(id, former) {
  const [known, kept] = isReference(id) ? [numbersOfObjects, numbersOfObjects] : [former, numbersOfTexts];
  const number = kept.get(id) ?? known.get(id) ?? ++lastNumber;
  kept.set(id, number);
  return number;
}

function hash(text = "") {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) | 0;
  return (sum >>> 0).toString(36);
}

function traitsOf(wrapped, object, isTable) {
  const adapter = adapterOf(wrapped);
  const entries = entriesOf(object, isList(viewOf(object)) ? 1 : MAX_PARTS);
  const record = isTable ? unwrap(entries[0][1]) : object;
  return {
    kind: isList(viewOf(object)) ? "list" : isInstance(object) ? "instance" : "map",
    type: `${adapter?.store?.(wrapped) ?? classNameOf(record)}`.slice(0, 60),
    fields: isList(viewOf(record)) ? [] : entriesOf(record, 6).map(([name]) => name.slice(0, 60)),
    is_table: Boolean(isTable),
    is_store: Boolean(adapter?.store),
    is_observable: Boolean(adapter?.isModel || adapter?.isSignal),
    has_version: Boolean(own(object, "version") ?? own(object, "VERSION")),
    constructors: entries.filter(([name, inner]) => isFunction(inner) && /^[A-Z][a-z]/.test(name)).length,
  };
}

class Report {
  // By number: `{offer, features, node}`.
  candidates = new Map();
  former = numbersOfTexts;
  split = new Set();

  constructor(screen) {
    this.screen = screen;
    this.measures = new Measures(screen);
    numbersOfTexts = new Map();
  }

  // Whole offers come before their parts, and the app gets its thread back now and then.
  *take(offers) {
    const queue = [...offers];
    let turnEnds = Date.now() + TURN_MS;
    for (const offer of queue) {
      if (this.candidates.size >= MAX_CANDIDATES) break;
      queue.push(...(attempt(() => this.add(offer)) ?? []));
      if (Date.now() < turnEnds) continue;
      yield;
      turnEnds = Date.now() + TURN_MS;
    }
  }

  numberOf(id) {
    return id === undefined ? undefined : numberOf(id, this.former);
  }

  // Gives the offer's parts, if it has any worth a look.
  add(offer) {
    const id = this.numberOf(offer.id);
    if (this.candidates.has(id) || offer.path.some((name) => name.length > MAX_NAME_LENGTH)) return [];
    const { source, path, facts, depth = 0 } = offer;
    const features = { id, source, path, depth, ...facts, kind: "unreadable" };
    features.parent = this.numberOf(offer.parent);
    features.group = this.numberOf(offer.group);
    const wrapped = attempt(offer.get);
    // The walker lists what hangs or throws as unreadable.
    const value = isReference(wrapped) && !touch(wrapped) ? false : attempt(() => [unwrap(wrapped)]);
    const object = value?.[0];
    const candidate = { offer, features };
    if (isObject(object)) {
      if (offer.isPart && this.split.has(object)) return [];
      if (SPLIT.has(source)) this.split.add(object);
      attempt(() => this.describe(candidate, wrapped, object));
    } else if (value) {
      if (object === undefined && isReference(wrapped) && !adapterOf(wrapped)?.store) return [];
      if (offer.isPart && !(depth === 1 && (isScalar(object) || object === null))) return [];
      Object.assign(features, { kind: "scalar", values: 1, shown: [] });
      features.is_store = isReference(wrapped) && Boolean(adapterOf(wrapped)?.store);
      if (typeof object === "string") this.screen.collect(object, features.shown);
    }
    // Most of what is passed around is of no interest unless it is on the screen.
    if (offer.mustShow && !features.shown?.length) return [];
    features.mark = offer.mark && hash(attempt(offer.mark));
    this.candidates.set(id, candidate);
    const isWhole = features.is_table || features.is_store || (!features.is_wired && features.values <= SMALL);
    const hasParts = features.kind === "map" || features.kind === "instance";
    return SPLIT.has(source) && hasParts && !isWhole && depth < MAX_PART_DEPTH ? partsOf(offer, id, object) : [];
  }

  describe(candidate, wrapped, object) {
    const { measures } = this;
    const node = (candidate.node = measures.nodeOf(object));
    let { counts, nodes } = measures.measure(object);
    const isTrimmed = Boolean(counts.is_wired && node.isTable);
    if (isTrimmed) ({ counts, nodes } = measures.measure(object, true));
    const features = Object.assign(candidate.features, counts, traitsOf(wrapped, object, node.isTable));
    Object.assign(features, { size: node.size, is_trimmed: isTrimmed });
    features.is_wired ||= Boolean(candidate.offer.isWired);
    if (candidate.offer.originOf && features.kind === "instance")
      features.is_foreign = !candidate.offer.originOf(peek(object, "constructor") ?? Object);
    if (!features.is_wired || features.is_store) for (const each of nodes) each.holders.push(features.id);
  }

  // The texts that the app's memory is known to hold. Storage has only a copy.
  explained() {
    const all = [...this.candidates.values()]
      .map(({ features }) => features)
      .filter(({ source }) => source !== "storage");
    return new Set(all.flatMap((each) => (each.is_wired && !each.is_store ? [] : (each.shown ?? []))));
  }

  // A filtered or sorted copy of a list lies within whatever holds its records.
  holdersOf(node) {
    const records = node.isTable ? node.children.slice(0, 3).map(([, item]) => this.measures.nodeOf(item)) : [];
    const shared = records[0]?.holders.filter((id) => records.every(({ holders }) => holders.includes(id))) ?? [];
    return [...new Set([...node.holders, ...shared])];
  }

  features() {
    return [...this.candidates.values()].map(({ features, node }) => ({
      ...features,
      within: (node ? this.holdersOf(node) : []).filter((id) => id !== features.id).slice(0, 40),
    }));
  }
}

const partsOf = ({ id, source, path, get, isLive, group, mark, binding, originOf, depth = 0 }, number, object) =>
  entriesOf(object, MAX_PARTS)
    .filter(([name]) => !isMadeUp(name))
    .map(([name]) => ({
      ...{ source, isLive, group, mark, binding, originOf, id: `${number} ${name}`, parent: id, isPart: true },
      path: [...path, name],
      get: () => step(get(), name),
      depth: depth + 1,
    }));

module.exports = { Report, hash };
