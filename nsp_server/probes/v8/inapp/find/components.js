// Offers the state and callbacks of components, for every framework that has them. A finder describes each as:
//
//   id, name, key  what stays the same while it is mounted; its type's name; its key in a list
//   isLive         () => whether it is still mounted
//   parent         the component above it
//   props          () => its props as they are now; `firstProps` may spare the first call
//   fields         [{name, get}], named by the app
//   cells          [{id, get, set, dispatch, name}], whose names are minified or missing, as with hooks
//   provided       () => an instance that it provides to those below it
//   methods        [{name, like, bind}]
//   shown          [[value, element]] for the scalars that it puts on the screen
const { isOffered, method, methodNamesOf } = require("act/methods");
const { isInstance, isScalar } = require("find/measure");
const { labelOf } = require("find/screen");
const { camel, isMadeUp, isTelling } = require("keys");
const { entriesOf, field, isShown, namesOf, step, unwrap } = require("read/view");
const { attempt, isFunction, isObject, isReference, sourceOf } = require("reflect");

const SHARED_ROOT = "app";
// More instances of one component than this are rows, whose own state is not the model. A table may be used oftener.
const [MAX_INSTANCES, MAX_GIVEN_DATA] = [2, 6];
// Props that say nothing of their value.
const VAGUE = /^(?:value|children|data|item|current|style|class(?:Name|es)?|ref|as|id|state|options|\w*Props)$/;
// The screen's actions do what these do, with a real event.
const DOM_EVENT =
  /^on(?:(?:Double)?Click$|Mouse|Pointer|Key|Touch|Drag|Focus|Blur|Scroll|Wheel|Animation|Transition|Context|Composition|Resize)|^render|Ref$|^(?:ref|children|component|as)$/;
// A callback that tells of what has happened.
const NOTICE = /^on(?:\w+[^e]ed|Error|Success|Load|Ready|Init|Mount|Unmount|Vnode\w+|(?:After|Did)\w+)$/;
const KEY = { name: "key", type_name: "string", type_is_guess: true, description: "The key of the row." };
const VALUE = { name: "value", type_name: "string", type_is_guess: true };

const labels = new WeakMap();
const ids = new WeakMap();

const originOf = (name) => (/^(?:on|handle)[A-Z]/.test(name) ? "control" : "model");

// An id for one name within an object.
function idOf(owner, name) {
  if (!ids.has(owner)) ids.set(owner, new Map());
  if (!ids.get(owner).has(name)) ids.get(owner).set(name, {});
  return ids.get(owner).get(name);
}

// What each value is called where it is handed down: objects anywhere, scalars by a component to its children.
function namesIn(components) {
  const [objects, scalars] = [new Map(), new Map()];
  for (const { given, parent } of components) {
    if (!scalars.has(parent)) scalars.set(parent, []);
    for (const [name, value] of given.filter(([each]) => !isMadeUp(each) && !VAGUE.test(each))) {
      if (!isReference(value)) scalars.get(parent).push([name, value]);
      else if (!objects.has(value)) objects.set(value, name);
    }
  }
  return { objects, scalars };
}

function nameOfCell(cell, component, { objects, scalars }) {
  const value = cell.get();
  const setter = /^set([A-Z]\w*)/.exec(objects.get(cell.set) ?? "");
  const known = (isTelling(cell.name) && cell.name) || objects.get(value) || (setter && camel(setter[1]));
  // A scalar is named only where it cannot be mistaken for another.
  if (known || !isScalar(value) || component.cells.filter((other) => other.get() === value).length > 1) return known;
  const passed = new Set((scalars.get(component) ?? []).filter(([, other]) => other === value).map(([name]) => name));
  if (passed.size === 1 && typeof value !== "boolean") return [...passed][0];
  const element = component.shown?.find(([other]) => typeof value !== "boolean" && `${other}` === `${value}`)?.[1];
  return element && (labelOf(element) ?? ("value" in element && element.localName !== "button" ? "input" : "shown"));
}

function offerState(component, { root, names, found, settle }, offer) {
  for (const { name, get } of component.fields ?? []) {
    const value = attempt(get);
    if (found.store(value, get, isTelling(name) ? camel(name) : undefined) || /^[$_]/.test(name)) continue;
    if (!isMadeUp(name)) offer("field", name, get, idOf(component.id, name));
    else if (isObject(value)) offer("cell", "", get, idOf(component.id, name));
  }
  if (component.provided) offer("context", "model", component.provided, component.id);
  for (const [position, cell] of (component.cells ?? []).entries()) {
    if (found.store(cell.get(), cell.get)) continue;
    const name = labels.get(cell.id) || attempt(() => nameOfCell(cell, component, names)) || "";
    if (!name && !isObject(unwrap(cell.get()))) continue;
    labels.set(cell.id, name);
    offer(cell.set || cell.dispatch || cell.isState ? "cell" : "derived", name, cell.get, cell.id, position);
    const write = cell.set ?? cell.dispatch;
    const [verb, reversibility] = cell.set ? ["set", "reversible_write"] : ["dispatch", undefined];
    const action = { verb, reversibility, settle, of: cell.id, bind: () => write, parameters: [VALUE] };
    if (write) found.action({ ...action, origin: cell.set ? "setter" : "model" });
  }
  for (const { name, ...action } of component.methods ?? [])
    found.action({ ...action, origin: originOf(name), group: component.id, path: [root, name], settle });
}

// A prop is as fresh as the screen, so it stands in for an owner that cannot be reached.
function offerProps(component, { found }, offer) {
  for (const [name, value] of component.given) {
    const get = () => step(component.props(), name);
    if (!isObject(value) || name === "children" || found.store(value, get)) continue;
    // What comes from outside the tree, as a model that is handed to the first component does.
    const isGiven = !isMadeUp(name) && (!component.parent || isInstance(value));
    offer(isGiven ? "context" : "prop", isMadeUp(name) ? "" : name, get, idOf(component.id, `prop ${name}`));
  }
}

// `onTitleChange` is a command only where the component is told its `title`, and so cannot change it alone.
function onlyAnnounces(name, given) {
  const subject = /^on(\w*)Change$/.exec(name)?.[1];
  if (subject === undefined) return NOTICE.test(name);
  const controlling = new RegExp(`^(?:${subject || "value|checked|selected\\w*"}|value)$`, "i");
  return !given.some(([prop, value]) => controlling.test(prop) && value !== undefined);
}

const isBelow = (component, other) => Boolean(component) && (component === other || isBelow(component.parent, other));

// Each row has a callback of its own, even while there is only one row, so those take the row's key.
function callbacksOf(instances, root, settle) {
  const [first] = instances;
  return first.given.flatMap(([name, fn]) => {
    if (!isOffered(name, fn) || DOM_EVENT.test(name) || onlyAnnounces(name, first.given)) return [];
    const current = (component) => [component?.props()[name]].flat().find(isFunction);
    const holders = instances.filter((each) => each.given.some(([other]) => other === name));
    const isShared = holders.every((each) => each.given.some(([, other]) => other === fn));
    const action = { path: [root, name], like: fn, origin: originOf(name), group: first.id, settle, holder: first, fn };
    if (isShared && (holders.length > 1 || (first.key ?? null) === null))
      return { ...action, bind: () => current(first), isLive: first.isLive };
    if (new Set(holders.map(({ key }) => key ?? null)).add(null).size <= holders.length) return [];
    const bind = ([key]) => {
      const callback = current(holders.find((each) => String(each.key) === String(key) && each.isLive()));
      return callback && ((_, ...values) => callback(...values));
    };
    return { ...action, leading: [KEY], bind, isLive: () => holders.some(({ isLive }) => isLive()) };
  });
}

// The outermost of one name stands for those that pass it on. Unrelated ones make the name ambiguous.
function offerCallbacks(callbacks, found) {
  const [byName, seen] = [new Map(), new Set()];
  for (const each of callbacks) byName.set(`${each.path}`, [...(byName.get(`${each.path}`) ?? []), each]);
  for (const [first, ...others] of byName.values()) {
    const { holder, fn, ...action } = first;
    const isAlone = others.every((other) => other.fn === fn || isBelow(other.holder, holder));
    if (isAlone && !seen.has(fn) && seen.add(fn)) found.action(action);
  }
}

// `components` come parents first. `settle` waits until the framework has drawn.
function offerComponents(components, found, settle) {
  const byType = new Map();
  for (const component of components) {
    component.given = attempt(() => entriesOf(component.firstProps ?? component.props(), 60)) ?? [];
    const type = component.type ?? component.id;
    if (!byType.has(type)) byType.set(type, []);
    byType.get(type).push(component);
  }
  const [names, callbacks] = [namesIn(components), []];
  for (const instances of byType.values()) {
    const { name = "", type, isRow } = instances[0];
    const root = isTelling(camel(name)) && name.length > 3 ? camel(name) : SHARED_ROOT;
    // A name outlasts edits to the source, where there is one.
    const typeMark = () => (root === SHARED_ROOT && isFunction(type) ? sourceOf(type) : name);
    for (const [i, component] of (isRow || instances.length > MAX_GIVEN_DATA ? [] : instances).entries()) {
      const offer = (source, label, get, id, slot = label) => {
        const [path, mustShow] = [[root, label], source === "prop" || (source === "derived" && !label)];
        found.state({ id, source, path, get, mustShow, group: component.id, mark: () => `${i} ${slot} ${typeMark()}` });
        found.seed(attempt(get), { get, path: label ? path : undefined });
      };
      /** @type {Function[]} */
      const offers = instances.length > MAX_INSTANCES ? [offerProps] : [offerState, offerProps];
      for (const each of offers)
        attempt(() => found.while(component.isLive, () => each(component, { root, names, found, settle }, offer)));
    }
    callbacks.push(...(attempt(() => callbacksOf(instances, root, settle)) ?? []));
  }
  offerCallbacks(callbacks, found);
  found.components += components.length;
}

// The fields and methods of a component that is an instance of the app's own class.
function membersOf(instance, skipped = /^$/) {
  const isWanted = (name) => !skipped.test(name) && isShown(name, instance, true);
  const names = namesOf(instance).filter(isWanted).slice(0, 100);
  return {
    fields: names.map((name) => ({ name, get: () => field(instance, name) })),
    methods: methodNamesOf(instance)
      .filter(isWanted)
      .map((name) => ({ ...method([], name, () => instance), name })),
  };
}

// One field for each name in an object that the framework replaces.
const fieldsOf = (get) =>
  isObject(get()) ? entriesOf(get(), 100).map(([name]) => ({ name, get: () => step(get(), name) })) : [];

module.exports = { fieldsOf, idOf, membersOf, offerComponents };
