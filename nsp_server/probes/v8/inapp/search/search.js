// The slow way in, for what no finder reaches: closures, module scopes, web storage, and at last the heap.
// It runs at the attach, and again only when the screen shows new text that the state does not hold.
const { judge, reconsider } = require("discover/judge");
const inspector = require("wire/inspector");
const { unwrap } = require("read/view");
const { attempt, isObject, isReference } = require("reflect");
const { Graph } = require("search/graph");
const { actionsNear } = require("search/nearby");
const { offerOf } = require("search/offers");
const { byKind, byScreen, byShape } = require("search/picks");
const { adoptedOffer, listsShown, ownFunctions } = require("search/queries");
const { Screen, textsIn } = require("search/screen");
const storage = require("search/storage");
const { byKeeper, byName } = require("search/variables");
const { calledByListeners, mutationsIn, setterOf, writersOf } = require("search/writers");

const BUDGET_MS = 600;
// However slow the machine is, what is near the seeds is searched. The app gets its thread back after each round.
const MIN_ROUNDS = 8;
const PLACES_PER_ROUND = 3000;
const BATCH = 40;
const MAX_OPENED = 400;
// Where a framework's finder has found what is on the screen, a first search looks only for the stores near it.
const MAX_OPENED_IF_CLAIMED = 80;
const MAX_OFFERS = 300;

const MAX_HEAP_QUERIES = 3;
// A lower-case word under one of these names is the program's, even if the screen shows it too.
const KIND = /^_*(?:key|type|kind|tag|id|op|event|mode)$/;
const MAX_HITS = 5000;
// A search is followed by this many times its length in rest, and twice as much after each that finds nothing.
const REST = 4;
const MIN_REST_MS = 200;
const MAX_DOUBLINGS = 6;

const isInTable = ({ name, parent }) => typeof name === "number" || Boolean(parent?.isTable);

class Search {
  offers = [];
  actions = new Map();
  adopted = { seeds: [], offers: [] };
  seenTexts = new Set();
  runs = 0;
  misses = 0;
  restedAt = 0;
  heapQueries = 0;
  ownFunctions = [];
  // Rows on the screen have been seen to come from data; the state has been seen to hold text on the screen.
  hasMissed = false;
  hasMatched = false;

  offer(found) {
    for (const offer of [...this.adopted.offers, ...this.offers]) found.state(offer);
    for (const { id, verbs } of this.offers) for (const verb of verbs ?? []) found.action({ ...verb, of: id });
    for (const action of this.actions.values()) found.action(action);
  }

  // Takes what a heap snapshot found: objects by these names, and then functions.
  adopt(names, values) {
    this.adopted = {
      offers: names.flatMap((name, i) => attempt(() => adoptedOffer(name, values[i])) ?? []),
      seeds: values.slice(names.length).map((value) => ({ value, isAdopted: true })),
    };
    this.runs = this.restedAt = 0;
  }

  // Says whether it searched.
  *run(site, found, catalogue) {
    const began = Date.now();
    if (began < this.restedAt) return false;
    const screen = new Screen(site);
    const values = catalogue.mounts.map(({ get }) => attempt(get));
    const isModel = (value) => attempt(() => judge(unwrap(value)).values);
    // A library's global is no model, and none of it is on the screen.
    const hasModel =
      values.some(isModel) && (this.runs > 0 || found.isClaimed || screen.isBlind || textsIn(values, screen).size > 0);
    const fresh = [...screen.texts.keys()].filter((text) => !this.seenTexts.has(text));
    const explained = fresh.length || !this.runs ? textsIn(values, screen) : new Set();
    this.hasMatched ||= explained.size > 0;
    const hasMoved = fresh.length > 0 || screen.texts.size !== this.seenTexts.size;
    const isDue =
      !this.runs ||
      !site.isPage ||
      !hasModel ||
      fresh.some((text) => !explained.has(text)) ||
      (hasMoved && this.offers.some((offer) => offer.isLoose));
    if (isDue) {
      // Once there is a model, text that was there all along and is not in it is taken for the app's own labels.
      const wanted = new Set(
        (this.runs && hasModel ? fresh : [...screen.texts.keys()]).filter((text) => !explained.has(text)),
      );
      const most = found.isClaimed && explained.size && !this.runs ? MAX_OPENED_IF_CLAIMED : MAX_OPENED;
      const { graph, hits } = yield* this.explore(found, screen, { wanted, most, isChoosy: hasModel && !this.runs });
      reconsider();
      const offers = this.pick(graph, hits, screen, found, hasModel);
      if (site.isPage) offers.push(...this.pickStorage(screen, wanted, offers, values.some(isModel)));
      if (wanted.size && !values.some(isModel) && !offers.length && this.heapQueries++ < MAX_HEAP_QUERIES)
        offers.push(...(yield* listsShown(screen)));
      this.hasMissed ||= hits.some(([place, text, isExact]) => isExact && isInTable(place) && screen.isRow(text));
      this.hasMissed ||= this.runs > 0 && fresh.some((text) => screen.isRow(text));
      this.hasMatched ||=
        textsIn(
          offers.map(({ get }) => attempt(get)),
          screen,
        ).size > 0;
      this.misses = this.keep(offers, graph) ? 0 : Math.min(this.misses + 1, MAX_DOUBLINGS);
      this.runs += 1;
      // With no state at all, a heap snapshot follows, which finds more.
      if (offers.length + values.length && !this.heapQueries && found.mayQueryHeap?.())
        yield* this.searchRest(graph, found, screen);
    }
    this.seenTexts = new Set(screen.texts.keys());
    const cost = Date.now() - began;
    this.restedAt = Date.now() + (isDue ? Math.max(MIN_REST_MS, cost * REST) * 2 ** this.misses : cost * 100);
    return isDue;
  }

  // Node: the closures of the app's functions that the search did not come to.
  *searchRest(searched, found, screen) {
    this.heapQueries += 1;
    this.ownFunctions = (yield* ownFunctions(found)).filter(({ value }) => !searched.byValue.get(value)?.details);
    if (!this.ownFunctions.length) return;
    const { graph } = yield* this.explore(found, screen, { wanted: new Set(), most: MAX_OPENED });
    this.keep(this.pick(graph, [], screen, found, true), graph);
  }

  *explore(found, screen, { wanted, most, isChoosy }) {
    const hits = [];
    const isLabel = (name, string) =>
      /^[a-z]\w*$/.test(string) && (isChoosy || KIND.test(String(name)) || (this.hasMatched && !screen.isRow(string)));
    const graph = new Graph((place, name, string) => {
      const text = hits.length < MAX_HITS && name !== string && !isLabel(name, string) && screen.textShowing(string);
      if (wanted.has(text)) hits.push([place, text, text === string]);
    }, found.originOf);
    attempt(() => found.seedMore());
    const adopted = this.adopted.seeds.filter(({ value }) => found.originOf?.(value));
    const seeds = [...(adopted.length ? adopted : this.adopted.seeds), ...this.ownFunctions, ...found.seeds];
    for (const seed of [...seeds.filter((each) => !each.isLibrary), ...seeds.filter((each) => each.isLibrary)])
      graph.plant(seed);
    // A search that new text has called for looks harder.
    const deadline = Date.now() + BUDGET_MS * (this.runs ? 2 : 1);
    for (let round = 0, opened = 0; round < MIN_ROUNDS || Date.now() < deadline; round++) {
      const hasMore = graph.spread(PLACES_PER_ROUND);
      const batch = opened < most ? graph.takeClosed(BATCH) : [];
      graph.isComplete = !hasMore && !graph.closed.length;
      if (!hasMore && !batch.length) break;
      opened += batch.length;
      for (const { value } of batch) inspector.ask(value);
      yield;
      for (const place of batch) attempt(() => graph.open(place, inspector.take(place.value)));
    }
    graph.spread(PLACES_PER_ROUND);
    return { graph, hits };
  }

  pick(graph, hits, screen, found, hasModel) {
    const stores = byKind(graph, found.isClaimed);
    const inStores = textsIn(
      stores.map(([{ value }]) => value),
      screen,
    );
    const isChoosy = !this.runs && (hasModel || inStores.size > 0);
    const onScreen = byScreen(
      hits.filter(([, text]) => !inStores.has(text)),
      screen,
      { isChoosy, isFirst: !this.runs },
    );
    const picks = [
      ...stores,
      ...byName(graph, found.isClaimed || hasModel || stores.length > 0, onScreen),
      ...onScreen,
      ...(graph.originOf ? byKeeper(graph) : []),
    ];
    if (!hasModel && screen.isBlind && !picks.some(([place]) => isReference(place.value)))
      picks.push(...byShape(graph));
    const isQuiet = found.isClaimed || (hasModel && !picks.length);
    const actions = [
      ...actionsNear(
        graph,
        picks.map(([place]) => place),
        isQuiet,
      ),
      ...(attempt(() => (isQuiet || !picks.length ? [] : calledByListeners(graph))) ?? []),
      ...(attempt(() => mutationsIn(graph)) ?? []),
    ];
    for (const action of actions) if (this.actions.size < MAX_OFFERS) this.actions.set(action.path.join("."), action);
    // Of two that overlap, the first is kept: the larger, and the one in the module that made it.
    const weight = ([place]) => (place.isImported ? -1 : (attempt(() => judge(unwrap(place.value)).values) ?? 0));
    return picks
      .sort((a, b) => weight(b) - weight(a))
      .map(([place, label]) => ({
        ...offerOf(place, label),
        verbs: attempt(() => [...writersOf(graph, place), ...setterOf(graph, place)]),
      }));
  }

  pickStorage(screen, wanted, offers, hasModel) {
    const known = textsIn(
      offers.map(({ get }) => attempt(get)),
      screen,
    );
    const isAlone = !hasModel && !offers.length;
    const entries = storage
      .entries()
      .filter(
        ({ get }) =>
          (isAlone && isObject(get())) ||
          [...textsIn([get()], screen)].some((text) => wanted.has(text) && !known.has(text)),
      );
    for (const { path } of entries) this.actions.set(path[0], storage.setterOf(path[0]));
    return entries;
  }

  // Takes up new offers, and says whether there were any. One that the app has let go of makes way for its successor.
  keep(offers, graph) {
    const valueOf = (offer) => attempt(offer.source ?? offer.get);
    const identityOf = (offer) =>
      isReference(valueOf(offer)) && typeof offer.id !== "string" ? valueOf(offer) : offer.path.join(".");
    const kept = new Map(this.offers.map((offer) => [identityOf(offer), offer]));
    const lost = [...kept].filter(([value, offer]) => offer.isLoose && isReference(value) && !graph.byValue.has(value));
    const added = offers.filter((offer) => !kept.has(identityOf(offer)));
    for (const offer of added) {
      const index = lost.findIndex(([, old]) => `${old.path}` === `${offer.path}`);
      const [[value, former] = []] = index < 0 ? [] : lost.splice(index, 1);
      kept.delete(value);
      if (kept.size < MAX_OFFERS && !kept.has(identityOf(offer)))
        kept.set(identityOf(offer), { ...offer, id: former?.id ?? offer.id });
    }
    if (graph.isComplete) for (const [value] of lost) kept.delete(value);
    this.offers = [...kept.values()];
    return added.length > 0;
  }
}

module.exports = { Search };
