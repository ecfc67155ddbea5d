// The ways to pick the model out of a searched graph. Each gives `[place, label]` pairs; the label is a last resort.
const { adapterOf } = require("read/adapters/index");
const { holdsRecords, judge } = require("discover/judge");
const { shapeOf } = require("discover/naming");
const { isPlumbing } = require("keys");
const { entriesOf, isList, isShown, viewOf } = require("read/view");
const { attempt, isFunction, isObject, isPlain } = require("reflect");
const { CELL, FIELD, SCOPE, SEED, VARIABLE } = require("search/graph");
const { objectAt } = require("search/offers");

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
    // A row's own signal.
    typeof graph.byValue.get(objectAt(place))?.name !== "number" &&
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
    // Its owner would be read without it.
    if (at.isSlots || (top?.by === FIELD && typeof top.name === "string" && !isShown(top.name, viewOf(object), true)))
      break;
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
    // What is left on a first look is mostly the app's labels, in its tree of views.
    if (isSatisfied && !fresh.some((text) => screen.isRow(text)) && !judge(objectAt(top)).isInert) continue;
    if (fresh.length < size * MIN_SHOWN && ++sparse > (isSatisfied ? 0 : MAX_SPARSE_PICKS)) continue;
    isSatisfied ||= isFirst && hasRecords;
    for (const text of fresh) shown.add(text);
    picks.push([top, isList(viewOf(objectAt(top))) ? screen.labelNear(fresh[0]) : undefined]);
  }
  // Lone records that are alike are the rows of a list that was not found, and would be numbered without end.
  const lone = picks.filter(([top]) => !candidates.get(top).size).map(([top]) => shapeOf(top.value));
  const isRow = (shape) => lone.indexOf(shape) !== lone.lastIndexOf(shape);
  return picks.filter(([top]) => candidates.get(top).size || !isRow(shapeOf(top.value)));
}

// With nothing on the screen to go by: the largest collections of records.
function byShape({ places, originOf }) {
  // Where the app's code can be told from a library's, what only a library holds is its own.
  const isLibrarys = (place) =>
    place.by === SCOPE ? !place.origin : Boolean(place.parent) && isLibrarys(place.parent);
  const tops = new Set();
  for (const place of places) {
    if (tops.size > 50) break;
    if (place.seed.isLibrary || place.by === SCOPE || !(Array.isArray(place.value) || place.adapter?.isCollection))
      continue;
    const top = attempt(() => holdsRecords(place.value) && modelAround(place)?.top);
    if (top && judge(objectAt(top)).isPure && !(originOf && isLibrarys(top))) tops.add(top);
  }
  const size = (top) => judge(objectAt(top)).values;
  return [...tops]
    .sort((a, b) => size(b) - size(a))
    .slice(0, 3)
    .map((top) => [top]);
}

module.exports = { byKind, byScreen, byShape, isAppScope, isPart };
