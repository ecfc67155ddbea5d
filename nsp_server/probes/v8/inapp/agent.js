// What the daemon calls. Each connection has an agent of its own, and nothing but the daemon keeps it alive.
const { Exchange } = require("act/exchange");
const functions = require("act/functions");
const { kept } = require("act/invoke");
const { methodsAt } = require("act/methods");
const proof = require("act/proof");
const changes = require("wire/changes");
const { Discovery, now } = require("find/discovery");
const site = require("find/site");
const globals = require("find/frameworks/globals");
const { retry, suspect } = require("wire/hangs");
const inspector = require("wire/inspector");
const session = require("wire/session");
const { join, split, startsWith } = require("keys");
const { isUnchanged, recheck } = require("read/compare");
const { encode, wellFormed } = require("read/json");
const passwords = require("read/passwords");
const { readSubtree } = require("read/subtree");
const { entriesOf, step, unwrap } = require("read/view");
const { Walker } = require("read/walker");
const { attempt } = require("reflect");
const settings = require("settings");
const { Signatures } = require("signature");

const MAX_RETRIED = 1000;
const MAX_METHODS = 2000;
// The next round of one capture follows within this time, and needs nothing fetched again.
const ROUND_MS = 100;

const { limits } = settings;
const discovery = new Discovery(() => {
  takeUpSignature();
  return !signatures.standsAlone();
});
const { catalogue } = discovery;
const walker = new Walker(limits);
const signatures = new Signatures(settings.signatures, {
  resolve: (key) => resolve(key, catalogue.mounts),
  actionOf: (name) => catalogue.actions.get(name),
  extras: settings.isNode ? { require: require("find/frameworks/node").appRequire() } : {},
});

// The daemon reaches the agent through this. `trials` and `read` are calls for it to run with side effects forbidden.
const handle = { __proto__: null, agent: null, trials: [], read: () => exchange.runRead() };
let mounts = [];
let unresolved = [];
let surveyed = null;
let sent = { cuts: null, actions: null, context: null };
let listing = "[]";
let isWorking = false;
let askedAt = -Infinity;
let fetchMs = 0;
let caller;

function resolve(key, places) {
  const path = split(key) ?? [];
  const longest = (a, b) => b.path.length - a.path.length;
  const place = places.filter((each) => startsWith(path, each.path)).sort(longest)[0];
  if (place) return path.slice(place.path.length).reduce(step, (place.original ?? place.get)());
  // A root such as `app` is no object of the app's, but stands for all that is mounted under it.
  const names = places
    .filter((each) => path.length && startsWith(each.path, path))
    .map((each) => each.path[path.length]);
  if (names.length)
    return Object.fromEntries([...new Set(names)].map((name) => [name, resolve(join([...path, name]), places)]));
}

function schemaOf(action) {
  const { name, description, origin } = action;
  return {
    name,
    parameters: functions.parametersOf(action),
    description,
    origin,
    reversibility: proof.isProven(action) ? "read" : action.reversibility,
  };
}

function takeUpSignature() {
  if (signatures.choose()) walker.reset();
}

// Takes up what the last survey found.
function remount() {
  const { chosen } = signatures;
  const discovers = chosen?.discover ?? true;
  const bound = (chosen?.mounts ?? []).map((mount) => ({
    ...mount,
    get() {
      const value = mount.get();
      if (value === undefined) unresolved.push(mount.key);
      return value;
    },
  }));
  const isFree = ({ path }) => !bound.some((other) => startsWith(path, other.path) || startsWith(other.path, path));
  mounts = [...bound, ...(discovers ? catalogue.mounts.filter(isFree) : [])];
  handle.trials = discovers ? proof.plan([...catalogue.actions.values()]) : [];
  listing = null;
  surveyed = catalogue.mounts;
  changes.listenTo(catalogue.stores);
}

function list() {
  return encode(signatures.chosen?.discover === false ? [] : [...catalogue.actions.values()].map(schemaOf));
}

// Says whether the mounts are ready to be read. If not, the inspector has questions.
function advance() {
  if (!discovery.advance()) return false;
  if (surveyed !== catalogue.mounts) {
    takeUpSignature();
    if (signatures.chosen?.discover !== false && !functions.areDescribed([...catalogue.actions.values()])) return false;
    remount();
  }
  return signatures.findObjects() && !handle.trials.length && !inspector.hasQuestions();
}

const contextOf = () =>
  site.isPage ? `,"url":${encode(`${location.href}`)},"title":${encode(`${document.title}`)}` : "";

function walk() {
  const began = now();
  changes.reset();
  site.observe();
  unresolved = [];
  inspector.beginWalk();
  walker.walk(mounts);
  if (inspector.endWalk()) changes.announce();
  if (walker.wasFull) sent = { cuts: null, actions: null, context: null };
  const cuts = walker.cuts.length ? encode(walker.cuts) : "[]";
  const latest = { cuts, actions: (listing ??= list()), context: contextOf() };
  let answer = `{"full":${walker.wasFull},"fixed_fields":true,"values":{${walker.values}},"removed":[${walker.removed}]`;
  const typed = site.isPage && passwords.report(walker.wasFull, walker.values !== "");
  if (typed) answer += `,"passwords":${encode(typed)}`;
  if (walker.marks.size) answer += `,"marks":${walker.takeMarks()}`;
  if (latest.cuts !== sent.cuts) answer += `,"cuts":${latest.cuts}`;
  if (latest.actions !== sent.actions) answer += `,"actions":${latest.actions}`;
  sent = latest;
  walker.values = walker.removed = "";
  if (!signatures.chosen?.mounts.length) answer += discovery.testimony(walker.wasFull);
  return `${answer}${latest.context},"unresolved":${encode(unresolved)},"visited":${walker.visited},"walk_ms":${now() - began + fetchMs}}`;
}

function read(key, wider) {
  const path = split(key) ?? [];
  const holder = [...mounts, ...kept].find((mount) => startsWith(path, mount.path));
  const wanted = holder
    ? [{ ...holder, key, get: () => resolve(key, [holder]), isMachinery: false }]
    : mounts.filter((mount) => startsWith(mount.path, path));
  return readSubtree(key, wanted, wider, walker);
}

const reach = (key) => resolve(key, key.startsWith("$returned[") ? kept : mounts);

function methodsOf(key, name = undefined) {
  const path = split(key);
  const found = (path && attempt(() => methodsAt(path, () => reach(key)))) || [];
  return (name ? found.filter((action) => action.path.at(-1) === name) : found.slice(0, MAX_METHODS)).map((action) => ({
    ...action,
    name: join(action.path),
  }));
}

function actionOf(name) {
  const listed = signatures.chosen?.actions.get(name) ?? catalogue.actions.get(name);
  const path = listed ? [] : (split(name) ?? []);
  return path.length > 1 ? methodsOf(join(path.slice(0, -1)), path.at(-1))[0] : listed;
}

const hasSameContext = (keys) => !keys.some((key) => /^context\b/.test(key)) || contextOf() === sent.context;
const holdsKeys = (keys) => !keys.length || (hasSameContext(keys) && isUnchanged(walker, mounts, keys));

function fetchWatched() {
  const began = now();
  const isDone = !inspector.status().watched || session.fetchWatched();
  fetchMs = now() - began;
  return isDone;
}

const exchange = new Exchange({
  actionOf,
  resolve: reach,
  holds({ keys, fetched, limits: wider }) {
    if (keys.length && session.isAvailable() && !fetchWatched()) return false;
    return holdsKeys(keys) && Object.keys(fetched).every((key) => read(key, wider).digest === fetched[key]);
  },
  around(call) {
    discovery.isStale = true;
    return catalogue.wrappers.reduce((inner, wrapper) => () => wrapper(inner), call);
  },
});

// Each gives the JSON of its `ok`, or nothing while the inspector has questions. docs/agent-protocol.md has them.
const OPERATIONS = {
  capture({ full }) {
    if (full) walker.reset();
    return advance() ? walk() : "";
  },
  recheck({ full, keys, are_prefixes: arePrefixes }) {
    if (full) walker.reset();
    if (!advance()) return "";
    // A read comes with the actions and the context.
    const isAsSent = arePrefixes
      ? (listing ??= list()) === sent.actions && contextOf() === sent.context
      : hasSameContext(keys);
    const values = isAsSent ? recheck(walker, mounts, keys, arePrefixes) : null;
    return values === null ? walk() : `{"rechecked":true,"values":{${values}}}`;
  },
  read: ({ key, limits: wider }) => read(key, wider).json,
  methods({ key }) {
    const found = methodsOf(key);
    if (!functions.areDescribed(found)) return "";
    return encode({
      actions: found.map((action) => ({ name: action.name, parameters: functions.parametersOf(action) })),
    });
  },
  invoke(request) {
    if (request.full) walker.reset();
    if (!advance()) return "";
    const action = actionOf(request.action);
    if (action && !functions.areDescribed([action])) return "";
    const [holds, { actions }, missing] = [holdsKeys(request.guard.keys), sent, encode(unresolved)];
    const before = walk();
    const isStale = !holds || walker.wasFull || sent.actions !== actions || encode(unresolved) !== missing;
    if (!isStale) exchange.arm(request);
    return `{"before":${before},"stale":${isStale}}`;
  },
  // The walk after a call. Closures would first have to be fetched again.
  after({ is_refreshed: isRefreshed }, isBehind) {
    if (exchange.running) return '{"pending":true}';
    return ((isRefreshed && !isBehind) || !inspector.status().watched) && advance() ? `{"after":${walk()}}` : "{}";
  },
};

// A reply is a line of status, and then the answer.
function ask(json) {
  const request = JSON.parse(json);
  // A page that comes back from the browser's cache brings its old agent, under the same name as the new one.
  if ((caller ??= request.caller) !== request.caller) throw new Error("the page has navigated");
  // With no call before it there is nothing to report, and a walk that was stopped is still to be looked into.
  if (request.op === "after" && !exchange.takeBegun()) return "";
  // If the last request never ended, the daemon stopped it inside one of the app's proxies.
  if (isWorking) {
    walker.reset();
    discovery.isUrgent = true;
  }
  isWorking = true;
  // With `is_refreshed` the daemon has not fetched what is watched. It has sent the private fields just ahead, or
  // leaves it to the agent, and either may fail.
  const isNextRound = request.op === "capture" && now() < askedAt + ROUND_MS;
  const isCurrent = inspector.takeRefreshed() || (session.isAvailable() && (isNextRound || fetchWatched()));
  const isBehind = request.is_refreshed && !isCurrent;
  const answer = isBehind && request.op !== "after" ? "" : OPERATIONS[request.op](request, isBehind);
  isWorking = false;
  askedAt = answer ? -Infinity : now();
  const status = {
    ...inspector.status(),
    is_behind: isBehind,
    has_session: session.isAvailable(),
    trials: handle.trials.length,
    sources: functions.asked(),
    signature: signatures.chosen?.index,
    clock: Date.now(),
    report: discovery.report && wellFormed(discovery.report),
    weak: catalogue.weak,
  };
  return wellFormed(`${encode(status)}\n${answer}`);
}

module.exports = {
  ask,
  exchange,
  handle,
  inspector,
  nextChange: changes.next,
  suspect,
  retrySuspect() {
    retry((object) => attempt(() => entriesOf(unwrap(object), MAX_RETRIED)));
  },
  revokeRead() {
    exchange.revokeRead();
    listing = null;
  },
  learnFunctions: functions.learn,
  learnTrials(passed) {
    proof.learn(passed);
    handle.trials = [];
  },
  learnLexicals(getters) {
    globals.learnLexicals(getters);
    discovery.isUrgent = true;
  },
  lookAgain: () => (discovery.isUrgent = true),
  takePlan: (plan) => discovery.takePlan(plan),
  adopt(names, ...values) {
    discovery.search.adopt(names, values);
    discovery.isUrgent = true;
  },
  close() {
    site.pause();
    changes.listenTo(new Map());
    passwords.stop();
    changes.announce();
    delete globalThis[settings.handle];
  },
};

handle.agent = new WeakRef(module.exports);
Object.defineProperty(globalThis, settings.handle, { value: handle, configurable: true });
