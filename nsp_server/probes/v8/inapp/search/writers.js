// Actions for minified functions, which are named after what they do to the model.
const { isOffered, method } = require("act/methods");
const { declared } = require("act/parameters");
const { touch } = require("wire/hangs");
const { attempt, hasMethods, isFunction, isObject, isPlain, own, peek, sourceOf } = require("reflect");
const { CELL, SEED, VARIABLE, constant } = require("search/graph");
const { isPart } = require("search/picks");

const MAX_SOURCE = 1500;
const VALUE = [{ name: "value", type_name: "string", type_is_guess: true }];
const TAKES_EVENT =
  /\.(?:preventDefault|target|currentTarget|key|keyCode|which)\b|\b(?:target|currentTarget):|\.get\(["'`]|\bthis\b/;
// `@` stands for the variable, or a field under it.
const VERBS = {
  addTo: String.raw`@\.(?:push|unshift|add)\(|@\.set\([^,()]*,|@ ?= ?(?:\[\.\.\.@,|\[[^;]*, ?\.\.\.@\]|@\.concat\()`,
  removeFrom: String.raw`@\.(?:splice\([^,]*, ?1\)|delete\()|@ ?= ?@\.filter\(`,
  clear: String.raw`@ ?= ?\[\]|@\.length ?= ?0|@\.clear\(`,
};

const word = (name) => String.raw`(?<![\w$]|[^.]\.)${name.replaceAll("$", "\\$")}(?![\w$])`;

// Minifiers use one name over and over, so a function that declares it means something else by it.
function isDeclaredIn(fn, name) {
  const local = String.raw`\b(?:let|var|const)\b(?:[^;]*,)? ?${word(name)}(?!\.)|${word(name)}(?:,[\w$,]*)?\)? ?=>`;
  return new RegExp(word(name)).test(declared(sourceOf(fn))[0].join()) || new RegExp(local).test(sourceOf(fn));
}

function verbOf(fn, name) {
  const source = sourceOf(fn);
  if (!name || source.length > MAX_SOURCE || !new RegExp(word(name)).test(source)) return undefined;
  if (source.startsWith("class") || TAKES_EVENT.test(source) || isDeclaredIn(fn, name)) return undefined;
  const target = String.raw`${word(name)}(?:\.[\w$]+)*`;
  const verbs = Object.keys(VERBS).filter((verb) => new RegExp(VERBS[verb].replaceAll("@", () => target)).test(source));
  return verbs.length === 1 ? verbs[0] : undefined;
}

// The functions beside the model's variable, and the listeners that close over it. A verb that fits two names neither.
function writersOf(graph, place) {
  while (isPart(place)) place = place.parent;
  if (place.by !== VARIABLE || place.parent.origin) return [];
  const { value: variables, users } = place.parent;
  const listeners = users.filter(({ by, seed }) => by === SEED && seed.isNear).map(({ value }) => value);
  // A function from another module has its own name for the model, or none.
  const nameIn = (fn) => {
    const scopes = graph.byValue.get(fn)?.details?.scopes;
    if (!scopes) return place.name;
    return scopes.flatMap(({ object }) => Object.entries(object)).find(([, value]) => value === place.value)?.[0];
  };
  const writers = [...new Set([...Object.values(variables).filter(isFunction), ...listeners])]
    .map((fn) => ({ fn, verb: verbOf(fn, nameIn(fn)) }))
    .filter(({ verb }) => verb);
  return writers
    .filter((writer) => writers.every((other) => other === writer || other.verb !== writer.verb))
    .map(({ fn, verb }) => ({ verb, like: fn, bind: constant(fn), description: sourceOf(fn).slice(0, 160) }));
}

// Solid's setter is a closure over the signal.
function setterOf(graph, place) {
  const signal = (place.by === CELL ? place.parent : place).value;
  // A store's own signals have no comparator, and setting one would leave the store's data behind.
  if (!isObject(signal) || !Object.hasOwn(signal, "observerSlots") || !own(signal, "comparator")) return [];
  const setter = graph.scopes
    .filter((scope) => !scope.isLarge && Object.values(scope.value).includes(signal))
    .flatMap((scope) => scope.users)
    .find(({ value }) => /^\(?([\w$]+)\)? ?=>[\s({]*(?:if \()?typeof \1 ?==/.test(sourceOf(value)))?.value;
  return setter ? [{ verb: "set", parameters: VALUE, bind: constant(setter), reversibility: "reversible_write" }] : [];
}

// `jars.shelve(…)` in a listener: a method that has kept its name, on an object that has lost its own.
function calledByListeners(graph) {
  return graph.scopes
    .filter((scope) => scope.isLarge)
    .flatMap(({ value: variables, users }) =>
      users
        .filter(({ by, seed }) => by === SEED && seed.isNear && seed.element)
        .flatMap(({ value }) =>
          [...sourceOf(value).matchAll(/(?<![\w$.])([\w$]+)\.([a-z]\w+)\(/g)].map((call) => [value, ...call]),
        )
        .filter(([listener, , holder, name]) => {
          const object = own(variables, holder);
          return (
            isObject(object) && isPlain(object) && isOffered(name, own(object, name)) && !isDeclaredIn(listener, holder)
          );
        })
        .map(([, , holder, name]) => methodOn(variables[holder], name)),
    );
}

const methodOn = (object, name) => method(["app"], name, () => object);

// RTK Query's mutations are thunks, for the store that has their slice.
function mutationsIn(graph) {
  const stores = graph.places.filter(
    ({ adapter, value }) => adapter?.store && hasMethods(value, "dispatch", "getState"),
  );
  return (stores.length ? graph.places : [])
    .filter(({ by, value }) => by === VARIABLE && touch(value) && attempt(() => own(value, "injectEndpoints")))
    .flatMap(({ value: api }) => {
      const store = stores.find(({ value }) => peek(value.getState(), api.reducerPath))?.value;
      return Object.entries(store ? api.endpoints : {})
        .filter(([, endpoint]) => hasMethods(endpoint, "useMutation"))
        .map(([name, endpoint]) => mutationOf(store, [api.reducerPath, name], endpoint));
    });
}

const mutationOf = (store, path, { initiate }) => ({
  path,
  parameters: VALUE,
  bind: () => (value) => store.dispatch(initiate(value)).unwrap(),
});

module.exports = { calledByListeners, mutationsIn, setterOf, writersOf };
