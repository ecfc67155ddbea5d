// Names a place in the graph from what survives minification.
const { nameByContent, shapeOf } = require("discover/naming");
const { judge } = require("discover/judge");
const { camel, isPlumbing, isTelling } = require("keys");
const { isList, unwrap, viewOf } = require("read/view");
const { attempt, classNameOf, isFunction, isObject, isPlain } = require("reflect");
const { CELL, FIELD, SCOPE, SEED, VARIABLE, constant } = require("search/graph");
const { outlineOf } = require("search/outline");

const MAX_GLOBAL_PATH = 5;
const VAGUE =
  /^(?:value|current|data|self|that|this\d*|exports|default|obj|object|array|map|set|args|context|target|ctx|deps|props|child|class)$/i;

const bare = (name) => (typeof name === "string" ? name.replace(/^[_#$]+|[_$]+$/g, "") : "");
const isLabel = (name) => isTelling(bare(name)) && !VAGUE.test(bare(name));
const objectAt = (place) => (place.by === SCOPE ? undefined : attempt(() => unwrap(place.value)));

// The key under a global, if the way there has a name at each step. A variable in the closure of a method counts as a
// field of the method's owner.
function globalPathOf(place, label) {
  const names = [];
  let [at, isHidden] = [place, false];
  for (; at.by !== SEED; at = at.parent) {
    isHidden ||= at !== place && isFunction(at.value) && !at.adapter;
    if (at.by === SCOPE) at = at.parent;
    else if (at.by !== CELL) names.unshift(at.name);
    if (at.by === SEED) return undefined;
  }
  // A global that is read whole has no room for a key that its walk does not come to.
  if ((isHidden && judge(objectAt(at)).isData) || names.some(isPlumbing)) return undefined;
  if (place.by === VARIABLE && !isTelling(place.name)) names[names.length - 1] = label;
  const path = at.seed.path && [...at.seed.path, ...names];
  return path && path.length <= MAX_GLOBAL_PATH && names.every(isTelling) ? path : undefined;
}

function labelOf(place, fallback) {
  const object = objectAt(place);
  const label = [place.name, isObject(object) && !isList(viewOf(object)) && classNameOf(object)].find(isLabel);
  if (label) return /^[a-z]\w*$|^[A-Z_\d]+$/.test(label) ? label : camel(label);
  return place.adapter?.store?.(place.value) ?? fallback ?? (isObject(object) ? nameByContent(object) : "state");
}

function isLoose(place) {
  let at = place;
  while (at.by === CELL || (at.by === FIELD && typeof at.name !== "number")) at = at.parent;
  if (place.adapter?.store) return false;
  return at.by === VARIABLE ? !at.parent.isOutermost && !at.parent.origin : !(at.by === SEED && at.seed.path);
}

const outlined = (read) => () => outlineOf(read());

function offerOf(place, fallback) {
  const isStore = Boolean(place.adapter?.store);
  const read = place.reader();
  let scope = place;
  while (scope && scope.by !== SCOPE) scope = scope.parent;
  const module = place.by === VARIABLE && scope.origin;
  const path = !isStore && !module && globalPathOf(place, labelOf(place, fallback));

  // An instance of a class is passed around, and belongs to no one module.
  const isInstance = isObject(place.value) && !place.adapter && !isList(place.value) && !isPlain(place.value);
  const owner = module
    ? !isInstance && module.name
    : !scope && place.seed.isOpen && place.seed.name && camel(place.seed.name);
  return {
    id: isStore ? place.value : module ? `${module.name} ${place.name}` : {},
    path: path || [...(owner ? [owner] : []), labelOf(place, fallback)],
    isInside: Boolean(path),
    get: place.isOutlined ? outlined(read) : read,
    source: read,
    isSought: true,
    mark: constant(isLabel(place.name) ? module?.name : attempt(() => shapeOf(place.value))),
    variable: place.by === VARIABLE ? place.name : "",
    isNamed: isLabel(place.name),
    // It hangs on something that the app may replace, such as an item of a list, or the listener of one element.
    isLoose: isLoose(place),
  };
}

module.exports = { isLabel, objectAt, offerOf };
