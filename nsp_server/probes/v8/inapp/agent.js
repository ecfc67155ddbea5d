// What the daemon calls. Each connection has an agent of its own, and nothing but the daemon keeps it alive.
const { Refusal, argumentsFor, outcomeOf, returned, threw } = require("act/invoke");
const proof = require("act/proof");
const changes = require("wire/changes");
const { Discovery, now } = require("discover/discovery");
const site = require("discover/site");
const globals = require("finders/globals");
const { retry, suspect } = require("wire/hangs");
const inspector = require("wire/inspector");
const { join, split, startsWith } = require("keys");
const { encode, wellFormed } = require("read/json");
const { entriesOf, step, unwrap } = require("read/view");
const { Walker } = require("read/walker");
const { attempt } = require("reflect");
const settings = require("settings");
const { Signatures } = require("signature");

const MAX_RETRIED = 1000;

const { limits } = settings;
const discovery = new Discovery(() => {
  takeUpSignature();
  return !signatures.standsAlone();
});
const { catalogue } = discovery;
const walker = new Walker(limits);
const signatures = new Signatures(settings.signatures, {
  resolve: (key) => resolve(key, [...catalogue.mounts, ...catalogue.offers]),
  actionOf: (name) => catalogue.actions.get(name),
  extras: site.isPage ? {} : { require: require("finders/node").appRequire() },
});

// The daemon reaches the agent through this. `trials` and `read` are calls for it to run with side effects forbidden.
const handle = { __proto__: null, agent: null, trials: [], read: null };
let mounts = [];
let unresolved = [];
let surveyed = null;
let sent = { cuts: null, actions: null };
let listing = "[]";
let isWorking = false;
let prepared = null;
// The daemon's number for the last call that has ended.
let ended = 0;

function resolve(key, places) {
  const path = split(key) ?? [];
  const longest = (a, b) => b.path.length - a.path.length;
  const place = places.filter((each) => startsWith(path, each.path)).sort(longest)[0];
  if (place) return path.slice(place.path.length).reduce(step, place.get());
  // A root such as `app` is no object of the app's, but stands for all that is mounted under it.
  const names = places
    .filter((each) => path.length && startsWith(each.path, path))
    .map((each) => each.path[path.length]);
  if (names.length)
    return Object.fromEntries([...new Set(names)].map((name) => [name, resolve(join([...path, name]), places)]));
}

function schemaOf(action) {
  const { name, parameters, description } = action;
  return { name, parameters, description, reversibility: proof.isProven(action) ? "read" : action.reversibility };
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

// A reply is a line of status, and then the answer if there is one yet.
function reply(answer) {
  isWorking = false;
  const status = { ...inspector.status(), trials: handle.trials.length, signature: signatures.chosen?.index, ended };
  status.claims = catalogue.places.takeClaims();
  return wellFormed(`${encode(status)}\n${answer}`);
}

// If the last call never ended, the daemon stopped it inside one of the app's proxies.
function begin() {
  if (isWorking) {
    walker.reset();
    discovery.isUrgent = true;
  }
  isWorking = true;
}

function capture(full) {
  begin();
  if (full) walker.reset();
  if (!discovery.advance()) return reply("");
  if (surveyed !== catalogue.mounts) {
    takeUpSignature();
    remount();
  }
  if (!signatures.findObjects() || handle.trials.length || inspector.hasQuestions()) return reply("");
  const began = now();
  changes.reset();
  site.observe();
  unresolved = [];
  inspector.beginWalk();
  walker.walk(mounts);
  if (inspector.endWalk()) changes.announce();
  if (walker.wasFull) sent = { cuts: null, actions: null };
  const latest = { cuts: walker.cuts.length ? encode(walker.cuts) : "[]", actions: (listing ??= list()) };
  let answer = `{"full":${walker.wasFull},"values":{${walker.values}},"removed":[${walker.removed}]`;
  if (latest.cuts !== sent.cuts) answer += `,"cuts":${latest.cuts}`;
  if (latest.actions !== sent.actions) answer += `,"actions":${latest.actions}`;
  sent = latest;
  walker.values = walker.removed = "";
  if (discovery.search.hasMissed && !discovery.search.hasMatched && !catalogue.hasStore) answer += ',"relevance":0';
  if (site.isPage) answer += `,"url":${encode(`${location.href}`)},"title":${encode(`${document.title}`)}`;
  return reply(`${answer},"unresolved":${encode(unresolved)},"visited":${walker.visited},"walk_ms":${now() - began}}`);
}

function read(key, wider) {
  begin();
  const path = split(key) ?? [];
  const holder = mounts.find((mount) => startsWith(path, mount.path));
  const wanted = holder
    ? [{ key, get: () => resolve(key, [holder]), lean: holder.lean }]
    : mounts.filter((mount) => startsWith(mount.path, path));
  const { values, cuts } = new Walker(wider, { readsBytes: true }).walk(wanted);
  return reply(`{"values":{${values}},"cuts":${encode(cuts)}}`);
}

function invoke(name, json, isDryRun, number) {
  const declared = signatures.chosen?.actions.get(name);
  const action = declared ?? catalogue.actions.get(name);
  let call, values;
  try {
    const names = action?.parameters.map((parameter) => parameter.name) ?? [];
    values = argumentsFor(names, JSON.parse(json), (key) => resolve(key, mounts));
    call = attempt(() => action?.bind(values));
    if (!call)
      throw new Refusal(
        "action_not_available",
        `The app has no function for \`${name}\` at present. Read its state and actions again.`,
      );
  } catch (error) {
    return (error instanceof Refusal ? error : new Refusal("invalid_request", "The arguments could not be converted."))
      .reply;
  }
  if (isDryRun) return "{}";
  if (!declared && proof.isProven(action)) {
    prepared = action;
    handle.read = () => {
      try {
        return [call(...values)];
      } catch (error) {
        return [undefined, { error }];
      }
    };
    return '{"is_read":true}';
  }
  discovery.isStale = true;
  const wrapped = catalogue.wrappers.reduce(
    (inner, wrapper) => () => wrapper(inner),
    () => call(...values),
  );
  return outcomeOf(wrapped, action.settle, limits, () => (ended = number));
}

module.exports = {
  capture,
  handle,
  inspector,
  invoke,
  read,
  nextChange: changes.next,
  suspect,
  retrySuspect() {
    retry((object) => attempt(() => entriesOf(unwrap(object), MAX_RETRIED)));
  },
  finishRead([value, failure]) {
    handle.read = null;
    return failure ? threw(failure.error, limits) : returned(value, limits);
  },
  revokeRead() {
    handle.read = null;
    proof.revoke(prepared);
    listing = null;
  },
  learnTrials(passed) {
    proof.learn(passed);
    handle.trials = [];
  },
  learnLexicals(getters) {
    globals.learnLexicals(getters);
    discovery.isUrgent = true;
  },
  adopt(names, ...values) {
    discovery.search.adopt(names, values);
    discovery.isUrgent = true;
  },
  close() {
    site.pause();
    changes.listenTo(new Map());
    changes.announce();
    delete globalThis[settings.handle];
  },
};

handle.agent = new WeakRef(module.exports);
Object.defineProperty(globalThis, settings.handle, { value: handle, configurable: true });
