// Tells data from machinery, and cuts the data out of an object that is both.
const { adapterOf } = require("read/adapters/index");
const { touch } = require("wire/hangs");
const { isMadeUp, isPlumbing } = require("keys");
const { WIRED, entriesOf, isList, step, unwrap, viewOf } = require("read/view");
const { attempt, isFunction, isObject, isPlain, own } = require("reflect");

const SAMPLE = 800;
const SAMPLE_OF_LIST = 12;
const SAMPLE_OF_MAP = 200;
const SMALL = 150;
const MAX_CLASSES = 6;
const MAX_SPLIT_DEPTH = 2;
const MAX_PARTS = 150;
const MODEL = /(?:state|store|model|data|db)$/i;

// Unless they are small, these are the app's looks and wording.
const DRESSING = /theme|palette|hotkey|keymap|keybinding|^(?:styles?|icons|translations?|locales?)$/i;
const MAX_DRESSING = 30;

const MAX_METHODS = 60;

// A large object's verdict stands. A small one may yet grow into anything, so its verdict lasts one survey.
const lasting = new WeakMap();
let passing = new WeakMap();

const hasScalars = (value) =>
  isObject(value) &&
  !isList(viewOf(value)) &&
  entriesOf(value, 8).some(([name, inner]) => !isMadeUp(name) && isScalar(unwrap(inner)));
// An instance may keep its fields in one object.
const isRecord = (value) =>
  hasScalars(value) ||
  (isObject(value) &&
    !isPlain(value) &&
    !adapterOf(value) &&
    !isList(value) &&
    hasScalars(entriesOf(value, 1)[0]?.[1]));
const isScalar = (value) => ["string", "number", "boolean", "bigint"].includes(typeof value);

// Whether it is a list of records, or a map of them by id.
function holdsRecords(object) {
  const items = entriesOf(object, 4).map(([, item]) => unwrap(item));
  if (!items.length || !items.every(isRecord)) return false;
  if (isList(viewOf(object)) || adapterOf(object)?.isCollection) return true;
  const firstNames = new Set(items.map((item) => entriesOf(item, 8)[0][0]));
  return firstNames.size === 1 && (items.length > 1 || /\d/.test(entriesOf(object, 1)[0][0]));
}

const isTable = (value) =>
  isObject(value) && (isList(viewOf(value)) || adapterOf(value)?.isCollection) && holdsRecords(value);

function holdsLists(object) {
  return isTable(object) || entriesOf(object, SAMPLE_OF_MAP).some(([, inner]) => isTable(unwrap(inner)));
}

function measure(start) {
  const tally = { values: 0, functions: 0, madeUp: 0, platform: 0, classes: new Set(), isWhole: true };
  const queue = new Set([start]);
  for (const object of queue) {
    if (tally.values + tally.functions + queue.size > SAMPLE || tally.classes.size > 2 * MAX_CLASSES)
      return { ...tally, isWhole: false };
    if (!touch(object)) continue;
    attempt(() => {
      const view = viewOf(object);
      if (!isList(view) && !isPlain(view)) tally.classes.add(Object.getPrototypeOf(view));
      const most = isList(view) ? SAMPLE_OF_LIST : SAMPLE_OF_MAP;
      const entries = entriesOf(object, most, WIRED);
      if (entries.length === most) tally.isWhole = false;
      for (const [name, wrapped] of entries) {
        if (Object(wrapped) === wrapped && !touch(wrapped)) continue;
        const value = attempt(() => unwrap(wrapped));
        if (isObject(value)) queue.add(value);
        else if (value !== undefined) tally.values += 1;
        else if (isFunction(wrapped)) tally.functions += 1;
        else if (isObject(wrapped)) tally.platform += 1;
        if (value !== undefined && isMadeUp(name) && !adapterOf(object)?.isCollection) tally.madeUp += 1;
      }
    });
  }
  return tally;
}

// `{isData, isSmall, isPure, isNamed, values}` for an unwrapped object.
function judge(object) {
  if (!isObject(object)) return { values: 0 };
  const known = lasting.get(object) ?? passing.get(object);
  if (known) return known;
  const { values, functions, madeUp, platform, classes, isWhole } = measure(object);
  const isSmall = isWhole && values <= SMALL && functions <= SMALL;
  const methods = [...classes].reduce((sum, prototype) => sum + Object.getOwnPropertyNames(prototype).length, 0);
  const isPure =
    classes.size <= MAX_CLASSES && methods <= MAX_METHODS && functions + platform <= Math.max(40, values * 0.4);
  const verdict = {
    isData: isPure || (isSmall && classes.size <= 2 * MAX_CLASSES),
    isSmall,
    isPure,
    isNamed: madeUp <= Math.max(values * 0.25, values > 2 ? 1 : 0),
    isInert: !functions && !platform,
    functions,
    values,
  };
  (values + functions > 2 * SMALL ? lasting : passing).set(object, verdict);
  return verdict;
}

const hasVersion = (object) => Boolean(own(object, "version") ?? own(object, "VERSION"));
const isLibrary = (object) => hasVersion(object) && isNamespace(object);

// A global that is a library, or the app's own shelf of classes. Its version and settings are no model.
function isNamespace(object) {
  if (!isObject(object) || isList(viewOf(object)) || adapterOf(object)) return false;
  const entries = entriesOf(object, MAX_PARTS);
  const classes = entries.filter(([name, inner]) => isFunction(inner) && /^[A-Z][a-z]/.test(name));
  const { isPure, functions } = judge(object);
  return (!isPure || functions >= 20) && (hasVersion(object) || classes.length >= 3) && isPlain(object);
}

// The parts of an offer that are worth reading, as `{path, get, lean}`. `memory` keeps earlier choices, so that keys
// do not come and go.
function partsOf({ path, get, isOwn, isSought }, memory) {
  const parts = [];
  const seen = new Set();
  let isShelf = false;
  const consider = (at, getPart, depth) => {
    const wrapped = getPart();
    if (Object(wrapped) === wrapped && !touch(wrapped)) return void parts.push({ path: at, get: getPart, lean: false });
    const value = unwrap(wrapped);
    const id = at.slice(path.length).join("\0");
    const keep = (lean) => {
      memory.set(id, "kept");
      parts.push({ path: at, get: getPart, lean });
    };
    if (!isObject(value)) {
      if (!depth || memory.get(id) === "kept" || (depth === 1 && !isShelf && isScalar(value) && !isMadeUp(at.at(-1))))
        keep(!isOwn);
      return;
    }
    if (seen.has(value) && memory.get(id) !== "kept") return;
    seen.add(value);
    const { isData, isSmall, isPure, isNamed, isInert, values } = judge(value);
    const isStore = adapterOf(wrapped)?.store;
    const isDressing = !isStore && values > MAX_DRESSING && DRESSING.test(at.at(-1));
    if (isDressing && !memory.has(id) && (depth || !(isOwn || isSought))) return;
    if (!depth) isShelf = isOwn && memory.get(id) !== "kept" && isNamespace(value);
    if (memory.get(id) !== "split" && (isData || isStore) && (depth || !isShelf)) {
      if (!depth) return keep(!(isOwn && isPure));

      const isWanted =
        depth === 1
          ? isPure && ((isSmall && (!isShelf || isList(viewOf(value)))) || MODEL.test(at.at(-1)) || holdsLists(value))
          : isPure && isInert && holdsRecords(value) && values < 2 * SMALL;
      if (isStore || memory.get(id) === "kept" || (isWanted && isNamed)) keep(true);
    } else if (depth < MAX_SPLIT_DEPTH && !isList(viewOf(value))) {
      memory.set(id, "split");
      for (const [name] of entriesOf(value, MAX_PARTS)) {
        if (!isMadeUp(name) && !isPlumbing(name))
          attempt(() => consider([...at, name], () => step(getPart(), name), depth + 1));
      }
    } else if (!depth) keep(true);
  };
  try {
    consider(path, get, 0);
  } catch {
    // The walker reports it as unreadable.
    return [{ path, get, lean: !isOwn }];
  }
  return parts;
}

module.exports = {
  reconsider: () => (passing = new WeakMap()),
  holdsLists,
  holdsRecords,
  isLibrary,
  isScalar,
  isTable,
  judge,
  partsOf,
};
