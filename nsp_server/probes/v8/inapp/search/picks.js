// Picks the model out of a searched graph, and names it from what survives minification.
const { isOffered, methodNamesOf } = require("act/methods");
const { holdsRecords, isScalar, judge } = require("discover/judge");
const { camel, isTelling } = require("keys");
const { isList, unwrap, viewOf } = require("read/view");
const { attempt, classNameOf, isFunction, isObject, isPlain, isReference, sourceOf } = require("reflect");
const { CELL, FIELD, Place, SCOPE, SEED, VARIABLE } = require("search/graph");

const MAX_PICKS = 12;
const MAX_HELPERS = 12;
const MAX_GLOBAL_PATH = 5;
const VAGUE =
  /^(?:value|current|data|self|that|this|_this\d*|exports|default|object|array|map|set|args|context|target|ctx|deps|props|\$\$props)$/i;

const bare = (name) => (typeof name === "string" ? name.replace(/^[_#$]+|[_$]+$/g, "") : "");
const isLabel = (name) => isTelling(bare(name)) && !VAGUE.test(bare(name));
const isPart = (place) => place.by === FIELD || place.by === CELL;
const objectAt = (place) => (place.by === SCOPE ? undefined : attempt(() => unwrap(place.value)));

function isModel(place) {
  const object = objectAt(place);
  const verdict = isObject(object) && judge(object);
  return verdict && verdict.isData && verdict.isNamed;
}

// The key under a global, if the way there has a name at each step. A closure's variable counts as its owner's field.
function globalPathOf(place) {
  const names = [];
  for (let at = place; at.by !== SEED; at = at.parent) {
    if (at.by === SCOPE) at = at.parent;
    else if (at.by !== CELL) names.unshift(at.name);
    if (at.by === SEED) return undefined;
  }
  const path = place.seed.path && [...place.seed.path, ...names];
  return path && path.length <= MAX_GLOBAL_PATH && names.every((name) => isTelling(name)) ? path : undefined;
}

function labelOf(place, fallback) {
  const object = objectAt(place);
  const label = [place.name, isObject(object) && !isList(object) && classNameOf(object)].find(isLabel);
  if (label) return /^[A-Z][A-Z_]+$/.test(label) ? label : camel(label);
  return (
    place.adapter?.store?.(place.value) ?? fallback ?? (isObject(object) && isList(viewOf(object)) ? "items" : "state")
  );
}

function offerOf(place, fallback) {
  const path = !place.adapter?.store && globalPathOf(place);
  let scope = place;
  while (scope && scope.by !== SCOPE) scope = scope.parent;
  const owner =
    place.by === VARIABLE ? scope.origin?.name : place.seed.isOpen && place.seed.name && camel(place.seed.name);
  return {
    id: place.adapter?.store ? place.value : {},
    path: path || [...(owner ? [owner] : []), labelOf(place, fallback)],
    isInside: Boolean(path),
    get: place.adapter?.store ? () => place.value : place.reader(),
    // What hangs on one element alone may go when the element does.
    element: scope?.isOutermost ? undefined : place.seed.element,
  };
}

// The outermost data around a string, and whether the string lies in an item of a collection.
function modelAround(holder) {
  let [top, isItem] = [undefined, false];
  for (let at = holder; at && isModel(at); at = isPart(at) ? at.parent : undefined) {
    const object = objectAt(at);
    const isCollection = isList(viewOf(object)) || attempt(() => holdsRecords(object));
    // Past the collection, a large owner brings in more than the model.
    if (isItem && at.by !== CELL && !judge(object).isSmall && judge(object).values > 3 * judge(objectAt(top)).values)
      break;
    isItem ||= isCollection;
    top = at;
  }
  // A list's item is read through its list or not at all.
  return top && typeof top.name !== "number" ? { top, isItem } : undefined;
}

// `hits` are `{place, text, isExact}`. Each pick must show some text that no earlier one does.
function byScreen(hits, screen) {
  const [candidates, around] = [new Map(), new Map()];
  for (const { place, text, isExact } of hits) {
    if (!around.has(place))
      around.set(
        place,
        attempt(() => modelAround(place)),
      );
    const { top, isItem } = around.get(place) ?? {};
    // A large map of strings is a table of translations.
    if (!top || (top.seed.isLibrary && !isItem) || !(isItem || (isExact && judge(objectAt(top)).values < 30))) continue;
    if (!candidates.has(top)) candidates.set(top, { top, texts: new Set(), isItem });
    candidates.get(top).texts.add(text);
  }
  const worth = ({ top, texts, isItem }) =>
    (texts.size * (isItem ? 2 : 1) * (attempt(() => holdsRecords(objectAt(top))) ? 1.2 : 1)) / (1 + top.depth / 20);
  const [picks, shown] = [[], new Set()];
  for (const { top, texts } of [...candidates.values()].sort((a, b) => worth(b) - worth(a))) {
    if (picks.length >= MAX_PICKS || [...texts].every((text) => shown.has(text))) continue;
    for (const text of texts) shown.add(text);
    picks.push([top, isList(viewOf(objectAt(top))) ? screen.labelNear([...texts][0]) : undefined]);
  }
  return picks;
}

// With nothing on the screen to go by, as on a canvas: the largest collections of records.
function byShape(places) {
  const tops = new Set();
  for (const place of places) {
    if (tops.size > 50) break;
    if (place.seed.isLibrary || place.by === SCOPE || !(Array.isArray(place.value) || place.adapter?.isCollection))
      continue;
    const top = attempt(() => holdsRecords(place.value) && modelAround(place)?.top);
    if (top) tops.add(top);
  }
  const size = (top) => judge(objectAt(top)).values;
  return [...tops]
    .sort((a, b) => size(b) - size(a))
    .slice(0, 3)
    .map((top) => [top]);
}

// Scopes that the app's own code is known to have made, or that are small and right behind a listener.
const isAppScope = (scope, isClaimed) =>
  scope.origin || (!isClaimed && !scope.isLarge && scope.seed.isNear && scope.hops <= 2);

// Variables whose names say that they are data.
function byName(graph, isClaimed) {
  const picks = [];
  for (const scope of graph.scopes.filter((each) => isAppScope(each, isClaimed) && (each.origin || !graph.originOf))) {
    for (const [name, value] of Object.entries(scope.value).filter(
      ([each]) => isLabel(each) && !each.startsWith("__"),
    )) {
      const place = new Place(value, scope, VARIABLE, name);
      const object = attempt(() => unwrap(value));
      if (isScalar(object) || value === null) {
        // A constant is no state.
        if (!/^[A-Z_\d]+$/.test(name) && (scope.origin || typeof object !== "string")) picks.push([place]);
      } else if (isObject(object) && !(Symbol.toStringTag in object && isPlain(object))) {
        const isOwnClass = !isPlain(object) && graph.originOf?.(object.constructor);
        const isData =
          isModel(place) && (judge(object).values || isList(viewOf(object)) || !methodNamesOf(object).length);
        if (isOwnClass || (isData && (isPlain(viewOf(object)) || isList(viewOf(object)) || !scope.origin)))
          picks.push([place]);
      }
    }
  }
  return picks;
}

function mentions(fn, name) {
  return new RegExp(`(?<![\\w$.])${name.replaceAll("$", "\\$")}(?![\\w$])`).test(sourceOf(fn));
}

// Objects whose methods work on what was picked, and the app's named functions that do.
function helpersOf(graph, picked, isClaimed) {
  const [holders, functions] = [new Set(), new Map()];
  const variables = picked
    .map((place) => {
      while (place.parent && isPart(place)) place = place.parent;
      return place;
    })
    .filter((place) => place.by === VARIABLE);
  for (const { parent: scope, name } of variables) {
    for (const user of scope.users) if (user.by === FIELD && mentions(user.value, name)) holders.add(user.parent);
    for (const [other, fn] of Object.entries(scope.value)) {
      if (isTelling(other) && isOffered(other, fn) && mentions(fn, name)) functions.set(fn, [scope, other]);
    }
  }
  for (const place of picked) if (isPart(place) && isObject(place.parent.value)) holders.add(place.parent);
  for (const scope of graph.scopes.filter((each) => isAppScope(each, isClaimed))) {
    for (const [name, value] of Object.entries(scope.value)) {
      const place = isReference(value) && graph.byValue.get(value);
      if (scope.origin && isFunction(value) && isTelling(name) && isOffered(name, value) && graph.originOf(value))
        functions.set(value, [scope, name]);
      else if (place && isObject(value) && !graph.originOf && !place.adapter && !place.seed.path) holders.add(place);
    }
  }
  const useful = [...holders].filter(
    (place) => !place.seed.isLibrary && attempt(() => methodNamesOf(place.value).length),
  );
  return {
    holders: useful.slice(0, MAX_HELPERS).map(({ value, name }) => ({
      id: value,
      path: [[name, classNameOf(value)].filter(isLabel).map(camel)[0] ?? "actions"],
      get: () => value,
      isHidden: true,
      depth: 2,
    })),
    actions: [...functions].map(([fn, [scope, name]]) => ({
      path: [...(scope.origin ? [scope.origin.name] : []), name],
      like: fn,
      bind: () => fn,
    })),
  };
}

module.exports = { byName, byScreen, byShape, helpersOf, offerOf };
