// Picks the model by the variables of the app's own code, as picks.js does by what the data is like.
const { methodNamesOf } = require("act/methods");
const { isScalar, isTable, judge } = require("discover/judge");
const { touch } = require("wire/hangs");
const { isPlumbing } = require("keys");
const { entriesOf, isList, unwrap, viewOf } = require("read/view");
const { attempt, isFunction, isObject, isPlain, own, prototypesOf } = require("reflect");
const { FIELD, INNER, Place, SEED, VARIABLE } = require("search/graph");
const { isLabel, objectAt } = require("search/offers");
const { isAppScope } = require("search/picks");

const MAX_KEPT = 12;
const MAX_KEEPERS = 2000;
const MAX_STEPS = 3;

const isFromLibrary = (object, originOf) =>
  entriesOf(object, 50).some(([, inner]) => isFunction(inner) && !originOf(inner));

function isStateIn(name, value, originOf) {
  const object = unwrap(value);
  // A constant is no state.
  if (/^[A-Z_\d]+$/.test(name)) return false;
  if (!isObject(object)) return isScalar(object) || value === null;
  // What a module imports is another's, and so is its package.json.
  if (isPlain(object) && (Symbol.toStringTag in object || (own(object, "version") && own(object, "dependencies"))))
    return false;
  const view = viewOf(object);
  if (!isPlain(view) && !isList(view) && originOf) return Boolean(originOf(object.constructor));
  const { isData, isNamed, isInert, values } = judge(object);
  const isToolbox =
    methodNamesOf(object).length > values && !entriesOf(object, 50).some(([, inner]) => isObject(inner));
  return isData && isNamed && !isToolbox && (isInert || !originOf || !isFromLibrary(object, originOf));
}

function isImported(name, { origin }) {
  const lines = origin?.text.match(/^import\b[^;"']{0,2000}|\b(?:const|let|var)\b[^;=]{0,2000}=\s*require\(/gm);
  return Boolean(lines?.some((line) => line.split(/[^\w$]+/).includes(name)));
}

// Variables that have kept their names, in scopes that are the app's. `isKnown` says that the model has been found
// by other means, and `onScreen` is what was picked by the screen.
function byName(graph, isKnown, onScreen) {
  const hosts = new Set(onScreen.filter(([place]) => place.by === VARIABLE).map(([place]) => place.parent));
  // Failing that, a listener's own closure, if it holds more than settings.
  const isLikely = (scope) =>
    !onScreen.length &&
    scope.parent.by === SEED &&
    Object.values(scope.value).some((value) => Array.isArray(value) || typeof value === "number");
  const scopes = graph.scopes.filter(
    (scope) =>
      isAppScope(scope, true) ||
      (!graph.originOf && !scope.isLarge && (hosts.has(scope) || (isAppScope(scope, isKnown) && isLikely(scope)))),
  );
  return scopes.flatMap((scope) =>
    Object.entries(scope.value)
      .filter(
        ([name]) =>
          (isLabel(name) || (scope.origin && name.length > 2)) && !name.startsWith("__") && name !== "exports",
      )
      .filter(([name, value]) => attempt(() => isStateIn(name, value, graph.originOf)))
      .map(([name, value]) =>
        Object.assign(new Place(value, scope, VARIABLE, name), { isImported: isImported(name, scope) }),
      )
      .filter((place) => !place.isImported || isObject(place.value))
      // What merely stands beside the model is not worth thousands of keys.
      .filter(
        (place) =>
          !hosts.has(scope) || isAppScope(scope, true) || !isObject(objectAt(place)) || judge(objectAt(place)).isSmall,
      )
      .map((place) => [place]),
  );
}

// In Node: the records and instances that the app has handed to a library to keep, as in `app.locals`.
function byKeeper({ scopes, originOf }) {
  const isOwnData = (value) =>
    isTable(value)
      ? judge(value).isInert && judge(value).isNamed
      : !isPlain(value) && !isList(value) && originOf(own(prototypesOf(value)[0], "constructor") ?? Object);
  const queue = scopes
    .filter((scope) => scope.origin)
    .flatMap((scope) =>
      Object.entries(scope.value)
        .filter(
          ([name, value]) =>
            isObject(value) && name !== "exports" && !/^[A-Z_\d]+$/.test(name) && !isImported(name, scope),
        )
        .filter(([name, value]) => attempt(() => touch(value) && !isPlain(value) && !isStateIn(name, value, originOf)))
        .map(([name, value]) => [new Place(value, scope, VARIABLE, name), 0]),
    );
  const [picks, seen] = [[], new Set()];
  const visit = (place, steps) => {
    const object = unwrap(place.value);
    if (!isObject(object)) return;
    if (steps && isLabel(place.name) && isOwnData(object)) return picks.push([place]);
    if (steps === MAX_STEPS || isList(viewOf(object))) return;
    const [base] = prototypesOf(object);
    if (base && !own(base, "constructor")) queue.push([new Place(base, place, INNER, ""), steps]);
    for (const [name, inner] of entriesOf(object, 100))
      if (isObject(inner) && !isPlumbing(name)) queue.push([new Place(inner, place, FIELD, name), steps + 1]);
  };
  for (const [place, steps] of queue) {
    if (seen.size >= MAX_KEEPERS || picks.length >= MAX_KEPT) break;
    if (!seen.has(place.value) && seen.add(place.value) && touch(place.value)) attempt(() => visit(place, steps));
  }
  return picks;
}

module.exports = { byKeeper, byName };
