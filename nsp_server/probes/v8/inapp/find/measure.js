// Counts what a value holds, from a sample, and notes which of the screen's texts are in it.
const { isMadeUp, isPlumbing } = require("keys");
const { adapterOf } = require("read/adapters/index");
const { WIRED, entriesOf, isList, unwrap, viewOf } = require("read/view");
const { attempt, isFunction, isObject, isPlain, isReference } = require("reflect");
const { touch } = require("wire/hangs");

// Any row of a list may be the one on the screen. With no screen, a few tell what the list is like.
const [ITEMS, ITEMS_IF_BLIND] = [1500, 12];
const MAX_FIELDS = 300;
const MAX_OBJECTS = 3000;
const MAX_OBJECTS_IN_SURVEY = 60_000;
// Data is of a few classes, and has few functions or elements in it.
const [MAX_CLASSES, MAX_METHODS, MAX_FUNCTIONS, FUNCTIONS_PER_VALUE] = [6, 60, 40, 0.4];

// Machinery stays machinery, and is the dearest to count.
const hopeless = new WeakMap();

const isScalar = (value) => ["string", "number", "boolean", "bigint"].includes(typeof value);
const isInstance = (value) => isObject(value) && !isPlain(value) && !isList(value) && !adapterOf(value);
const hasScalars = (value) =>
  isObject(value) && !isList(viewOf(value)) && entriesOf(value, 8).some(([, inner]) => isScalar(unwrap(inner)));
// An instance may keep its fields in one object.
const isRecord = (value) => hasScalars(value) || (isInstance(value) && hasScalars(entriesOf(value, 1)[0]?.[1]));

// Whether it is a list of records, or a map of them by id.
function holdsRecords(object) {
  const items = isObject(object) ? entriesOf(object, 4).map(([, item]) => unwrap(item)) : [];
  if (!items.length || !items.every(isRecord)) return false;
  if (isList(viewOf(object)) || adapterOf(object)?.isCollection) return true;
  const firstNames = new Set(items.map((item) => entriesOf(item, 8)[0][0]));
  return firstNames.size === 1 && (items.length > 1 || /\d/.test(entriesOf(object, 1)[0][0]));
}

// Whether a record's field leads out of the record, into the app's machinery.
const leadsOut = (name, value) =>
  typeof name === "string" && isObject(value) && (isInstance(value) || name[0] === "_" || isPlumbing(name));

// One for each survey. An object is looked into once, however many candidates reach it.
class Measures {
  nodes = new Map();

  constructor(screen) {
    this.screen = screen;
  }

  nodeOf(object) {
    let node = this.nodes.get(object);
    if (node) return node;
    node = { values: 0, functions: 0, madeUp: 0, size: 0, texts: [], children: [], holders: [] };
    this.nodes.set(object, node);
    if (touch(object)) attempt(() => this.fill(node, object));
    return node;
  }

  fill(node, object) {
    const view = viewOf(object);
    const isCollection = isList(view) || adapterOf(object)?.isCollection;
    const most = !isCollection ? MAX_FIELDS : this.screen.texts.size ? ITEMS : ITEMS_IF_BLIND;
    const entries = entriesOf(object, most, WIRED);
    node.size = entries.length;
    node.isSampled = entries.length === most;
    if (!isList(view) && !isPlain(view)) node.type = Object.getPrototypeOf(view);
    for (const [name, wrapped] of entries) {
      if (isReference(wrapped) && !touch(wrapped)) continue;
      const value = isReference(wrapped) ? attempt(() => unwrap(wrapped)) : wrapped;
      if (isObject(value)) node.children.push([name, value]);
      else if (value !== undefined) node.values += 1;
      else if (isFunction(wrapped) || isObject(wrapped)) node.functions += 1;
      if (value !== undefined && !isCollection && isMadeUp(name)) node.madeUp += 1;
      if (typeof value === "string") this.screen.collect(value, node.texts);
    }
    node.isTable = node.children.length > 0 && !node.values && holdsRecords(object);
  }

  // The counts, and the nodes that they were taken from. With `isTrimmed`, records are taken without what leads out.
  measure(start, isTrimmed = false) {
    if (!isTrimmed && hopeless.has(start)) return { counts: hopeless.get(start), nodes: [] };
    const counts = { values: 0, functions: 0, made_up: 0, tables: 0, is_whole: true };
    const [queue, types, shown, nodes] = [new Set([start]), new Set(), new Set(), []];
    for (const object of queue) {
      const isHopeless = types.size > 2 * MAX_CLASSES || counts.functions > 300 + counts.values;
      if (isHopeless || nodes.length >= MAX_OBJECTS || (this.nodes.size > MAX_OBJECTS_IN_SURVEY && nodes.length > 50)) {
        counts.is_whole = false;
        if (isHopeless && !isTrimmed) hopeless.set(start, { ...counts, is_wired: true });
        break;
      }
      const node = this.nodeOf(object);
      nodes.push(node);
      counts.values += node.values;
      counts.functions += node.functions;
      counts.made_up += node.madeUp;
      if (node.isTable) counts.tables += 1;
      if (node.isSampled) counts.is_whole = false;
      if (node.type) types.add(node.type);
      for (const text of node.texts) shown.add(text);
      for (const [name, inner] of node.children)
        if (!(isTrimmed && object !== start && leadsOut(name, inner))) queue.add(inner);
    }
    const methods = [...types].reduce((sum, type) => sum + Object.getOwnPropertyNames(type).length, 0);
    counts.is_wired =
      !isTrimmed &&
      (types.size > MAX_CLASSES ||
        methods > MAX_METHODS ||
        counts.functions > Math.max(MAX_FUNCTIONS, counts.values * FUNCTIONS_PER_VALUE));
    return { counts: { ...counts, classes: types.size, shown: [...shown] }, nodes };
  }
}

module.exports = { Measures, holdsRecords, isInstance, isScalar, leadsOut };
