// Actions for a model that the search found: the functions that were found beside it.
const { isOffered, method, methodNamesOf } = require("act/methods");
const { camel, isTelling } = require("keys");
const { isList } = require("read/view");
const { attempt, classNameOf, hasMethods, isFunction, isObject, isPlain, peek, sourceOf } = require("reflect");
const { FIELD, SEED, VARIABLE } = require("search/graph");
const { isLabel } = require("search/offers");
const { isAppScope, isPart } = require("search/picks");

const MAX_HOLDERS = 12;

const mentions = (fn, name) => new RegExp(`(?<![\\w$.])${name.replaceAll("$", "\\$")}(?![\\w$])`).test(sourceOf(fn));
// Promises, emitters and the like are any library's.
const isUtility = (object) =>
  isList(object) ||
  ["then", "fire", "dispose", "pending", "noConflict", "callee", "createElement", "not_equal"].some((name) =>
    hasMethods(object, name),
  );

function actionsNear(graph, picked, isClaimed) {
  // A model that has methods of its own needs no others.
  const isExplained = picked.some(
    ({ value, adapter }) =>
      adapter?.store || attempt(() => isObject(value) && !adapter?.hidesOwnMethods && methodNamesOf(value).length),
  );
  const [holders, functions] = [new Set(), new Map()];
  for (let place of picked) {
    // What owns the model, and what leads to the closure that it is in.
    if (place.by === FIELD && !place.adapter?.store && !isFunction(place.parent.value)) holders.add(place.parent);
    while (isPart(place)) place = place.parent;
    if (place.by !== VARIABLE) continue;
    const { parent: scope, name } = place;
    for (const user of scope.users) if (user.by === FIELD && mentions(user.value, name)) holders.add(user.parent);
    for (const [other, fn] of Object.entries(scope.value)) {
      if (isTelling(other) && isOffered(other, fn) && mentions(fn, name) && !graph.originOf) functions.set(fn, [other]);
    }
  }
  for (const scope of graph.scopes.filter((each) =>
    isAppScope(each, isClaimed || isExplained || Boolean(graph.originOf), picked.length ? 1 : 2),
  )) {
    for (const [name, value] of Object.entries(scope.value)) {
      if (!scope.origin) holders.add(graph.byValue.get(value));
      else if (isFunction(value) && isOffered(name, value) && graph.originOf(value))
        functions.set(value, [graph.originOf(value).name, name]);
    }
  }
  const isUseful = (place) =>
    isObject(place?.value) &&
    (!place.adapter || place.adapter.isModel) &&
    !place.seed.isLibrary &&
    !place.seed.path &&
    // An emitter's table of listeners.
    place.name !== "_events" &&
    !(place.by === SEED && isPlain(place.value)) &&
    !picked.includes(place) &&
    !isUtility(place.value) &&
    (!graph.originOf || methodNamesOf(place.value).some((name) => graph.originOf(peek(place.value, name) ?? Object)));
  const methods = [...holders]
    .filter((place) => attempt(() => isUseful(place) && methodNamesOf(place.value).length))
    .slice(0, MAX_HOLDERS)
    .flatMap(({ value, name }) => {
      const root = camel([name, classNameOf(value)].find(isLabel) ?? "app");
      return methodNamesOf(value).map((each) => method([root], each, () => value));
    });
  return [...methods.reverse(), ...[...functions].map(([fn, path]) => ({ path, like: fn, bind: () => fn }))];
}

module.exports = { actionsNear };
