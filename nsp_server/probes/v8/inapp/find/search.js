// The slow way in, for what no finder reaches: closures, module scopes, and at last the heap. In a page it runs at the
// attach, when the screen shows new text that nothing found so far holds, and when the app drops what it had found.
const { actionsBeside, actionsOfApp } = require("find/functions");
const { Graph } = require("find/graph");
const { Leads } = require("find/leads");
const { holdsRecords } = require("find/measure");
const { isServerRendered } = require("find/site");
const { isPlumbing } = require("keys");
const { isStandIn } = require("read/weak");
const { attempt, isReference } = require("reflect");
const { isPage, followsPlainPage, root } = require("settings");
const { touch } = require("wire/hangs");
const inspector = require("wire/inspector");

// However slow the machine is, `rounds` are searched. The app gets its thread back after each.
const THOROUGH = { ms: 800, rounds: 8, closures: 400 };
// For the stores near the components, where these explain the screen; and for a page that a server has drawn.
const BRIEF = { ms: 30, rounds: 3, closures: 80 };
const [PLACES_PER_ROUND, CLOSURES_PER_ROUND] = [3000, 40];
const MAX_HOLDERS_OF_TEXT = 12;
const [MAX_HEAP_QUERIES, MAX_FROM_HEAP] = [3, 100];
// A search is followed by this many times its length in rest, and twice as much after each that finds nothing.
const [REST, MIN_REST_MS, MAX_DOUBLINGS] = [4, 200, 6];
// One that is this quick is repeated at once when its find is dropped.
const QUICK_MS = 150;
const LINGER_MS = 2000;
const AFTER_FAILURE_MS = 10_000;

function* instancesOf({ prototype }) {
  inspector.instancesOf(prototype);
  yield;
  return inspector.instancesOf(prototype) ?? [];
}

function weakOffer(object, name, facts) {
  const held = new WeakRef(object);
  return { id: {}, source: "heap", path: [name], facts, isWeak: true, ...readersOf(held) };
}

const readersOf = (held) => ({ get: () => held.deref(), isLive: () => held.deref() !== undefined });

class Search {
  leads = [];
  actions = [];
  // From a heap snapshot, and from a query for the app's own functions.
  seeds = [];
  seenTexts = new Set();
  runs = 0;
  components = 0;
  misses = 0;
  heapQueries = 0;
  hasLoss = false;
  // Until the next walk, the agent itself holds what the app has just dropped, and a heap query would find it.
  isStillHeld = false;
  last = { at: 0, cost: 0, kept: 0 };
  isServerRendered = false;
  loadedAt = null;

  // Offers what earlier searches found, and the app still has.
  offer(found) {
    const live = this.leads.filter(({ isLive }) => attempt(isLive));
    this.actions = this.actions.filter(({ isLive }) => !isLive || attempt(isLive) || !(this.hasLoss = true));
    if (live.length < this.leads.length) [this.hasLoss, this.heapQueries] = [true, 0];
    this.isStillHeld = this.leads.some((lead) => !lead.isWeak && !live.includes(lead));
    this.leads = live;
    for (const lead of live) found.state(lead);
  }

  // Takes what a heap snapshot found: objects by these names, and then functions.
  adopt(names, values) {
    const known = new Set(this.leads.map(({ get }) => attempt(get)));
    this.leads.push(...names.flatMap((name, i) => (known.has(values[i]) ? [] : weakOffer(values[i], name))));
    this.seeds = values.slice(names.length).map((value) => ({ value, isAdopted: true }));
    this.runs = this.last.at = 0;
  }

  // Forgets what the daemon did not choose. A module's variables stay, as they may yet be given data.
  keep(ids) {
    const kept = this.leads.filter(({ id }) => ids.has(id));
    if (kept.length > this.last.kept) this.misses = 0;
    this.last.kept = kept.length;
    this.leads = this.leads.filter(({ id, source }) => ids.has(id) || source === "variable" || source === "instance");
    this.actions = this.actions.filter(({ of }) => of === undefined || ids.has(of));
  }

  // Adds what it finds to the report.
  *run(found, report) {
    const { screen } = report;
    const explained = report.explained();
    const wanted = [...screen.texts].filter(([, { index }]) => !explained.has(index));
    const isNews = wanted.some(([text]) => !this.seenTexts.has(text));
    // An app that has only now mounted its components brings its stores with them.
    if (found.components > 2 * this.components) this.runs = this.last.at = 0;
    this.components = Math.max(this.components, found.components);
    const { at, cost } = this.last;
    const rest = Math.max(MIN_REST_MS, cost * REST) * 2 ** this.misses;
    const began = Date.now();
    if (began < at + (this.hasLoss ? (cost < QUICK_MS ? 0 : cost) : rest)) return;
    if (this.runs && isPage && !isNews && !this.hasLoss && (explained.size || this.leads.length || !screen.isBlind))
      return;
    this.isServerRendered = !found.components && isServerRendered();
    const isPlainPage = !this.runs && followsPlainPage && this.isServerRendered;
    // Every click may load such a page, so only one that stays for a while is searched.
    if (isPlainPage && began < (this.loadedAt ??= began) + LINGER_MS) return;
    const isExplained = found.components > 0 && explained.size > 0 && !wanted.some(([, { kind }]) => kind === "row");
    const isBrief = isPlainPage || (!this.runs && isExplained);
    const indexes = new Set(wanted.map(([, { index }]) => index));
    // If this search is stopped or fails, what the finders found is still good.
    this.last.at = began + AFTER_FAILURE_MS;
    try {
      attempt(() => found.seedMore());
      yield* this.sweep(found, report, indexes, isBrief ? BRIEF : THOROUGH);
      if (!isBrief && !this.isStillHeld && this.heapQueries < MAX_HEAP_QUERIES)
        yield* this.queryHeap(found, report, indexes);
    } catch {
      return;
    }
    this.seenTexts = new Set(screen.texts.keys());
    this.misses = Math.min(this.misses + 1, MAX_DOUBLINGS);
    this.last = { ...this.last, at: Date.now(), cost: Date.now() - began };
    this.hasLoss = this.isStillHeld && wanted.length > 0 && !report.explained().size;
    this.runs += 1;
  }

  *sweep(found, report, wanted, effort) {
    const { graph, holders } = yield* this.explore(found, report.screen, wanted, effort);
    const leads = new Leads(graph);
    attempt(() => leads.byName(true));
    attempt(() => leads.byScreen(holders));
    attempt(() => leads.byKind(report.screen.isBlind));
    attempt(() => leads.byName(false));
    yield;
    const earlier = new Map(this.leads.map((lead) => [attempt(lead.get), lead]));
    const known = new Set([...earlier.keys(), ...[...found.offers, ...this.leads].map(({ id }) => id)]);
    for (const { get } of found.offers) known.add(attempt(get));
    const isKnown = (place, { id, source }) =>
      known.has(id) || (source !== "variable" && isReference(place.value) && known.has(place.value));
    const added = [...leads.offers].filter(([place, offer]) => !isKnown(place, offer));
    const actions = [...leads.offers].flatMap(([place, offer]) => {
      const holder = earlier.get(place.value) ?? offer;
      return (isReference(place.value) && attempt(() => actionsBeside(place, holder))) || [];
    });
    const all = [...this.actions, ...actions, ...actionsOfApp(graph, found)];
    const seen = new Map();
    const isFirst = ({ of, path }) =>
      !seen.get(of)?.has(`${path}`) && seen.set(of, new Set(seen.get(of)).add(`${path}`));
    this.actions = all.filter(isFirst);
    yield* this.report(report, ...added.map(([, offer]) => offer));
    this.opened = new WeakSet(graph.scopes.flatMap(({ users }) => users.map(({ value }) => value)));
  }

  *report(report, ...offers) {
    this.leads.push(...offers);
    yield* report.take(offers);
  }

  *explore(found, screen, wanted, { ms, rounds, closures }) {
    const [holders, counts] = [new Set(), new Map()];
    const isRare = (text) => counts.set(text, (counts.get(text) ?? 0) + 1).get(text) <= MAX_HOLDERS_OF_TEXT;
    const graph = new Graph((place, name, string) => {
      if (name === string || (!place.seed.path && isPlumbing(place.seed.name) && !place.hops)) return;
      if (screen.collect(string, []).some((text) => wanted.has(text) && isRare(text))) holders.add(place);
    }, found.originOf);
    const own = this.seeds.filter(({ value }) => found.originOf?.(value));
    const seeds = [...(own.length ? own : this.seeds), ...found.seeds];
    for (const isLibrary of [false, true])
      for (const seed of seeds) if (!seed.isLibrary !== isLibrary) graph.plant(seed);
    const deadline = Date.now() + ms;
    for (let round = 0, opened = 0; round < rounds || Date.now() < deadline; round++) {
      const hasMore = graph.spread(PLACES_PER_ROUND);
      const batch = opened < closures ? graph.takeClosed(CLOSURES_PER_ROUND) : [];
      if (!hasMore && !batch.length) break;
      opened += batch.length;
      for (const { value } of batch) inspector.ask(value);
      yield;
      for (const place of batch) attempt(() => graph.open(place, inspector.take(place.value)));
    }
    graph.spread(PLACES_PER_ROUND);
    return { graph, holders };
  }

  // What nothing in reach leads to. A query pauses the app for a whole garbage collection.
  *queryHeap(found, report, wanted) {
    // With nothing at all on the main thread, a heap snapshot follows, which finds more.
    if (!this.heapQueries && (report.candidates.size || root.length) && found.mayQueryHeap?.()) {
      // A framework may keep the app's handlers too deep for any search.
      this.heapQueries += 1;
      const isMissed = (fn) => !this.opened.has(fn) && attempt(() => found.originOf(fn));
      const functions = (yield* instancesOf(globalThis.Function)).filter(isMissed).slice(0, MAX_FROM_HEAP);
      this.seeds.push(...functions.map((value) => ({ value })));
      if (functions.length) yield* this.sweep(found, report, wanted, THOROUGH);
    } else if (isPage && wanted.size && !report.explained().size && !found.components) {
      // A timer or an animation frame may be all that holds a list.
      this.heapQueries += 1;
      const isShown = (list) =>
        touch(list) && holdsRecords(list) && report.measures.nodeOf(list).children.slice(0, 40).some(holdsText);
      const holdsText = ([, record]) => !("isLabel" in record) && report.measures.nodeOf(record).texts.length;
      // The walker's list of stand-ins outlives the app's list.
      const isLead = (list) => attempt(() => !isStandIn(list[0]) && isShown(list));
      const lists = (yield* instancesOf(globalThis.Array)).filter(isLead);
      const offers = lists.slice(0, MAX_FROM_HEAP).map((list) => ({ ...weakOffer(list, ""), mustShow: true }));
      yield* this.report(report, ...offers);
    }
  }
}

module.exports = { Search };
