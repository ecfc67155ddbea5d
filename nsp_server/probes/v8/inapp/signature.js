// A signature inside the app. Its sources and calls are JavaScript, in which what NSP discovered is known by name.
const inspector = require("wire/inspector");
const { split } = require("keys");
const { unwrap } = require("read/view");
const { attempt, isFunction, isObject, isReference, own } = require("reflect");
const { reservedRoots } = require("settings");

const MAX_REST_MS = 30_000;

// The inspector lifts the page's Content Security Policy for as long as its own call runs.
const compile = (scope, body) => new globalThis.Function("$scope", `with ($scope) return ${body}`)(scope);

// The names that expressions take from outside, and at worst a few more.
function freeNamesIn(sources) {
  return sources.flatMap((source) => {
    const code = source.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, "0");
    const declared =
      code
        .match(/\([^()]*\)\s*=>|[\w$]+\s*=>|\b(?:const|let)\s+[\w$]+/g)
        ?.join(" ")
        .split(/[^\w$]+/) ?? [];
    const used = code.replace(/[{,]\s*[\w$]+\s*:/g, " ").match(/(?<![\w$]|(?<!\.\.)\.)[A-Za-z_$][\w$]*/g) ?? [];
    return used.filter((name) => !declared.includes(name) && !reservedRoots.includes(name) && name !== "async");
  });
}

class Signatures {
  chosen = null;
  // The objects that `[probe.find]` describes.
  found = { __proto__: null };
  searchAt = 0;
  rest = 250;
  isSearching = false;

  // `resolve` gives the value of a key, and `actionOf` a discovered action.
  constructor(offered, { resolve, actionOf, extras }) {
    this.offered = offered;
    this.resolve = resolve;
    this.actionOf = actionOf;
    const lookUp = (name) => {
      if (name in this.found) return this.found[name];
      if (name === "$state") return (key) => unwrap(resolve(key));
      if (name === "$action")
        return (key) =>
          (...values) =>
            actionOf(key).bind(values)(...values);
      return Object.hasOwn(extras, name) ? extras[name] : name in globalThis ? undefined : resolve(name);
    };
    this.scope = new Proxy(
      {},
      {
        has: (_, name) => typeof name === "string" && lookUp(name) !== undefined,
        get: (_, name) => (typeof name === "string" ? lookUp(name) : undefined),
      },
    );
  }

  // A key reads as it does in the state, through stores and signals. Anything else is run.
  reader(source) {
    const run = attempt(() => compile(this.scope, `() => (${source}\n)`));
    const root = split(source)?.[0];
    return () => {
      const value = root && !(root in this.found) ? attempt(() => this.resolve(source)) : undefined;
      return value === undefined ? attempt(run) : value;
    };
  }

  // Says whether one has just come into force. An app that is still loading may match later.
  choose() {
    if (this.chosen) return false;
    const index = this.offered.findIndex(({ match }) => match.has.every((path) => this.reader(path)() !== undefined));
    if (index < 0) return false;
    const { bindings, actions, discover, probe } = this.offered[index];
    this.chosen = {
      index,
      discover,
      names: freeNamesIn([...bindings.map(({ source }) => source), ...Object.values(actions).map(({ call }) => call)]),
      required: bindings.filter(({ required }) => required).map(({ source }) => this.reader(source)),
      find: isObject(probe.find) ? Object.entries(probe.find) : [],
      mounts: bindings.map(({ key, source }) => ({ key, path: split(key), get: this.reader(source), lean: false })),
      actions: new Map(Object.entries(actions).map(([name, action]) => [name, this.declared(action)])),
    };
    return true;
  }

  // Whether the signature in force has all that it needs in the globals, so that nothing else has to be looked for.
  standsAlone() {
    const { chosen } = this;
    if (!chosen || chosen.discover) return false;
    const isKnown = (name) =>
      chosen.find.some(([found]) => found === name) ||
      name === "require" ||
      attempt(() => compile({}, `(${name}, true)`));
    return (chosen.standsAlone ||=
      chosen.names.every(isKnown) && chosen.required.every((read) => read() !== undefined));
  }

  declared({ call, schema: { name, parameters } }) {
    const find = attempt(() => compile(this.scope, `() => (${call}\n)`));
    const run = attempt(() => compile(this.scope, `(...$values) => (${call}\n)(...$values)`));
    const discovered = () => (split(call)?.[0] in this.found ? undefined : this.actionOf(call));
    return {
      name,
      parameters,
      get like() {
        const found = discovered()?.like ?? attempt(find);
        return isFunction(found) ? found : undefined;
      },
      bind: (values) => discovered()?.bind(values) ?? (isFunction(attempt(find)) ? run : undefined),
      settle: () => discovered()?.settle?.(),
    };
  }

  // Says whether it is done. If not, the inspector has a question.
  findObjects() {
    const missing = this.chosen?.find.filter(([name]) => !(name in this.found));
    if (!missing?.length || (!this.isSearching && Date.now() < this.searchAt)) return true;
    const objects = inspector.instancesOf(globalThis.Object.prototype);
    this.isSearching = !objects;
    if (!objects) return false;
    const isInstance = (object) =>
      !(isReference(own(object, "constructor")) && own(object.constructor, "prototype") === object);
    for (const [name, members] of missing) {
      const object = objects.find((each) =>
        attempt(() => members.every((member) => member in each) && isInstance(each)),
      );
      if (object) this.found[name] = object;
    }
    this.searchAt = Date.now() + (this.rest = Math.min(this.rest * 2, MAX_REST_MS));
    return true;
  }
}

module.exports = { Signatures };
