// The ways to pick the model out of a searched graph. Each gives `[place, label]` pairs; the label is a last resort.
const { methodNamesOf } = require("act/methods");
const { adapterOf } = require("adapters/index");
const { holdsRecords, isScalar, judge } = require("discover/judge");
const { isPlumbing } = require("keys");
const { entriesOf, isList, unwrap, viewOf } = require("read/view");
const { attempt, isFunction, isObject, isPlain } = require("reflect");
const { CELL, FIELD, Place, SCOPE, SEED, VARIABLE } = require("search/graph");
const { isLabel, objectAt } = require("search/offers");

const MAX_PICKS = 12;
// A collection of which less than this share is on the screen is more likely a table of constants.
const MIN_SHOWN = 1 / 40;
const MAX_SPARSE_PICKS = 2;
const MAX_LONE_RECORD = 30;

const isPart = (place) => place.by === FIELD || place.by === CELL;
const isCollection = (object) => isList(viewOf(object)) || holdsRecords(object);

function isModel(place) {
  const object = objectAt(place);
  const verdict = isObject(object) && judge(object);
  return Boolean(verdict) && verdict.isData && verdict.isNamed;
}

// Scopes that the app's own code is known to have made, or that are small and right behind a listener.
const isAppScope = (scope, isKnown, hops = 1) =>
  Boolean(scope.origin) ||
  (!scope.isLarge &&
    ((scope.seed.isAdopted && scope.hops === 1) || (!isKnown && scope.seed.isNear && scope.hops <= hops)));

// Stores wherever they are, and variables that hold what the app has declared observable.
function byKind(graph, isClaimed) {
  const isHeld = (place) =>
    place.by === VARIABLE ||
    place.by === SEED ||
    (place.by === FIELD &&
      (place.parent.by === VARIABLE || place.parent.by === SEED) &&
      !place.parent.adapter &&
      !isList(place.parent.value));
  const isDeclared = (place) =>
    (place.adapter?.isModel || (place.adapter?.isSignal && !isClaimed)) &&
    isHeld(place) &&
    !place.seed.isLibrary &&
    isModel(place) &&
    judge(objectAt(place)).values;
  const stores = graph.places.filter((place) => place.adapter?.store && !place.parent?.adapter?.store);
  return [...stores, ...graph.places.filter(isDeclared)].slice(0, MAX_PICKS).map((place) => [place]);
}

// The outermost data around a place, and the size of the first collection on the way there.
function modelAround(holder) {
  let [top, size] = [undefined, 0];
  for (let at = holder; at && isModel(at); at = isPart(at) ? at.parent : undefined) {
    if (isPlumbing(at.name)) return undefined;
    const object = objectAt(at);
    // A framework's list of slots is no data.
    if (size && isList(object) && !holdsRecords(object)) break;
    if (size && !isCollection(object)) {
      // An owner that is much larger, or that is busy with other things, brings in more than the model.
      const { values, isPure } = judge(object);
      if (!isPure || values > MAX_LONE_RECORD + 2 * judge(objectAt(top)).values) break;
      if (!isPlain(object)) return { top: at, size };
    }
    if (!size && isCollection(object)) size = at.size || 1;
    top = at;
  }
  // A list's item is read through its list or not at all.
  return top && (typeof top.name !== "number" || top.isSlot()) ? { top, size } : undefined;
}

// The collection that holds the record at or just above a place.
function tableAround(holder) {
  for (let at = holder, n = 0; n < 2 && at.by === FIELD && !isPlumbing(at.name); at = at.parent, n++) {
    const { parent } = at;
    if (!isObject(objectAt(parent)) || !holdsRecords(objectAt(parent))) continue;
    if (isPlumbing(parent.name) || isPlumbing(parent.parent?.name) || typeof parent.name === "number") return undefined;
    parent.isOutlined = true;
    return { top: parent, size: parent.size || 1 };
  }
}

function isCached(place) {
  for (let at = place; at.parent && at.name !== "exports" && (isPlain(at.value) || isList(at.value)); at = at.parent) {
    if (/cache/i.test(String(at.name))) return true;
  }
  return false;
}

function candidateAround(place) {
  if (isCached(place)) return undefined;
  const holder = isPart(place) && !isObject(objectAt(place)) ? place.parent : place;
  const model = modelAround(holder);
  return model?.size ? model : (tableAround(holder) ?? model);
}

// `hits` are `[place, text, isExact]`. Each pick must show some text that no earlier one does. `isChoosy` is for a
// page that has a model already and has not been seen to change, where most unexplained text is the app's own labels.
// The `isFirst` search turns choosy once it has picked some records.
function byScreen(hits, screen, { isChoosy, isFirst }) {
  const [candidates, around] = [new Map(), new Map()];
  for (const [place, text, isExact] of hits) {
    if (!around.has(place))
      around.set(
        place,
        attempt(() => candidateAround(place)),
      );
    const { top, size } = around.get(place) ?? {};
    // A large map of strings is a table of translations.
    if (
      !top ||
      (!size && (isChoosy || top.seed.isLibrary || !isExact || judge(objectAt(top)).values > MAX_LONE_RECORD))
    )
      continue;
    // Records that hold functions are the app's menus and tables of commands.
    if (
      isChoosy &&
      isPlain(place.value) &&
      entriesOf(place.value, 30).some(([, inner]) => isFunction(inner) && !adapterOf(inner))
    )
      continue;
    if (!candidates.has(top)) candidates.set(top, { top, size, texts: new Set(), hasRecords: false });
    const candidate = candidates.get(top);
    candidate.texts.add(text);
    candidate.hasRecords ||= size > 0 && !isList(place.value);
  }
  const worth = ({ top, texts, size, hasRecords }) =>
    (Math.sqrt(texts.size) * (hasRecords ? 3 : size ? 1.5 : 1) * (top.seed.path && top.depth <= 4 ? 2 : 1)) /
    (1 + top.depth / 10) /
    (top.isOutlined ? 2 : 1 + judge(objectAt(top)).values / 1000);
  const [picks, shown] = [[], new Set()];
  let sparse = 0;
  let isSatisfied = isChoosy;
  for (const { top, texts, size, hasRecords } of [...candidates.values()].sort((a, b) => worth(b) - worth(a))) {
    const fresh = [...texts].filter((text) => !shown.has(text));
    if (picks.length >= MAX_PICKS || !fresh.length || (isSatisfied && !hasRecords)) continue;
    if (fresh.length < size * MIN_SHOWN && ++sparse > (isSatisfied ? 0 : MAX_SPARSE_PICKS)) continue;
    isSatisfied ||= isFirst && hasRecords;
    for (const text of fresh) shown.add(text);
    picks.push([top, isList(viewOf(objectAt(top))) ? screen.labelNear(fresh[0]) : undefined]);
  }
  return picks;
}

// With nothing on the screen to go by: the largest collections of records.
function byShape(places) {
  const tops = new Set();
  for (const place of places) {
    if (tops.size > 50) break;
    if (place.seed.isLibrary || place.by === SCOPE || !(Array.isArray(place.value) || place.adapter?.isCollection))
      continue;
    const top = attempt(() => holdsRecords(place.value) && modelAround(place)?.top);
    if (top && judge(objectAt(top)).isPure) tops.add(top);
  }
  const size = (top) => judge(objectAt(top)).values;
  return [...tops]
    .sort((a, b) => size(b) - size(a))
    .slice(0, 3)
    .map((top) => [top]);
}

const isFromLibrary = (object, originOf) =>
  entriesOf(object, 50).some(([, inner]) => isFunction(inner) && !originOf(inner));

function isStateIn(name, value, originOf) {
  const object = unwrap(value);
  // A constant is no state.
  if (/^[A-Z_\d]+$/.test(name)) return false;
  if (!isObject(object)) return isScalar(object) || value === null;
  // What a module imports is another's.
  if (Symbol.toStringTag in object && isPlain(object)) return false;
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

module.exports = { byKind, byName, byScreen, byShape, isAppScope, isPart };
