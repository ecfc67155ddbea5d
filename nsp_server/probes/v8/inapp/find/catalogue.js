// Carries out the daemon's plan: the mounts that the walker reads, and the actions that go with them.
const { method, methodNamesOf, survey } = require("act/methods");
const { leadsOut } = require("find/measure");
const { join, root, split } = require("keys");
const { step } = require("read/view");
const { standInFor } = require("read/weak");
const { attempt } = require("reflect");
const settings = require("settings");

const MAX_NAME_LENGTH = 200;

function mountOf({ key, path, get, isLive, isWeak }, { lean, is_machinery: isMachinery }, { is_trimmed: isTrimmed }) {
  if (isWeak) return { key, path, get: () => standInFor(get()), original: get };
  if (isMachinery) return { key, path, isMachinery, lean: true, get: whileLive(isLive, get) };
  const hidesAsMachinery = (object, name) => leadsOut(name, object) && step(get(), name) !== object;
  return { key, path, get, lean, ...(isTrimmed && { hidesAsMachinery }) };
}

const whileLive = (isLive, get) => (isLive ? (values) => (isLive() ? get(values) : undefined) : get);

class Catalogue {
  mounts = [];
  actions = new Map();
  stores = new Map();
  wrappers = [];
  // How many mounts have no known owner, so that only a garbage collection can tell whether the app still has them.
  weak = 0;
  checks = [];

  // Whether the app still has all that is mounted or offered as an action.
  isIntact() {
    return this.checks.every((isLive) => attempt(isLive));
  }

  // Gives the ids of the offers that are in the state.
  apply(plan, report, actions, { wrappers }) {
    const chosen = plan.picks.map((pick) => {
      const { offer, features } = report.candidates.get(pick.id);
      if (offer.binding) offer.binding.kind = pick.binding;
      return { pick, features, offer: { ...offer, key: pick.key, path: split(pick.key) } };
    });
    const kept = chosen.filter(({ pick }) => !pick.is_machinery).map(({ offer }) => offer);
    const pathsById = new Map(kept.map(({ id, path }) => [id, path]));
    this.mounts = chosen.map(({ offer, pick, features }) => mountOf(offer, pick, features));
    this.weak = kept.filter(({ isWeak }) => isWeak).length;
    this.wrappers = wrappers;
    this.actions = new Map();
    const groups = new Set(kept.map(({ group }) => group));
    const called = new Set(plan.called);
    const owners = chosen.filter(({ pick }) => pick.acts);
    const rooted = actions.map((action) => ({ ...action, path: action.path && [...settings.root, ...action.path] }));
    for (const action of [...rooted, ...this.methodsOf(owners)]) {
      if (action.of !== undefined && !pathsById.has(action.of)) continue;
      // A component that holds none of the state is mostly a library's.
      if (action.group && !groups.has(action.group) && !plan.is_small_app && action.origin === "model")
        action.origin = "machinery";
      this.add(action, action.path ?? pathOfVerb(action.verb, pathsById.get(action.of)), called);
    }
    const checks = new Set([...kept, ...this.actions.values()].map(({ isLive }) => isLive));
    // What is not live now will not be at the next capture, and must not set off one survey after another.
    this.checks = [...checks].filter((isLive) => isLive && attempt(isLive));
    return new Set(pathsById.keys());
  }

  methodsOf(owners) {
    const [weak, strong] = [true, false].map((wanted) => owners.filter(({ offer }) => !offer.isWeak !== wanted));
    const { actions, stores } = survey(strong.map(({ offer: { path, get } }) => ({ path, get, depth: 0 })));
    this.stores = stores;
    for (const { path, get } of weak.map(({ offer }) => offer))
      actions.push(...(attempt(() => methodNamesOf(get()).map((name) => method(path, name, get))) ?? []));
    const byKey = new Map(owners.map((owner) => [owner.offer.key, owner]));
    return actions.map((action) => {
      const above = action.path.map((_, i) => byKey.get(join(action.path.slice(0, i + 1)))).findLast(Boolean);
      const isInner =
        (above.pick.is_machinery || above.pick.acts === "service") && action.path.length > above.offer.path.length + 1;
      const origin = isInner ? "machinery" : (action.origin ?? above.pick.acts);
      return { ...action, origin, isLive: above.offer.isLive };
    });
  }

  add(action, path, called) {
    const name = join([root(path[0]), ...path.slice(1)]);
    if (this.actions.has(name) || name.length > MAX_NAME_LENGTH) return;
    const { origin = "model", isLive, bind } = action;
    const isCalled = origin === "model" && called.has(path.at(-1));
    if (action.mustBeCalled && !isCalled) return;
    const described = { path, name, origin: isCalled ? "control" : origin };
    this.actions.set(name, { ...action, ...described, bind: whileLive(isLive, bind) });
  }
}

function pathOfVerb(verb, path) {
  const name = `${path.at(-1)}`;
  return [path.length > 1 ? path[0] : "app", `${verb}${name[0].toUpperCase()}${name.slice(1)}`];
}

module.exports = { Catalogue };
