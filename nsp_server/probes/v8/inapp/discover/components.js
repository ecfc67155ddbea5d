// Names the state and callbacks of components, for every framework that has them. A finder describes each as:
//
//   id, name, key  what stays the same while it is mounted; its type's name; its key in a list
//   parent         the component above it
//   props          () => its props as they are now; `firstProps` may spare the first call
//   fields         [{name, get}], named by the app
//   cells          [{id, get, set, dispatch, name}], whose names are minified or missing, as with hooks
//   model          () => an instance that it provides to those below it, and that has no name
//   methods        [{name, like, bind}]
//   shown          [[value, element]] for the scalars that it puts on the screen
const { isOffered, method, methodNamesOf } = require("act/methods");
const { parametersOf } = require("act/parameters");
const { adapterOf } = require("read/adapters/index");
const { holdsRecords, isScalar, isTable, judge } = require("discover/judge");
const { nameByContent, shapeOf } = require("discover/naming");
const { camel, isMadeUp, isPlumbing, isTelling } = require("keys");
const { entriesOf, field, isList, isShown, namesOf, step, unwrap, viewOf } = require("read/view");
const { attempt, isFunction, isObject, isPlain, isReference, sourceOf } = require("reflect");

const SHARED_ROOT = "app";
// More instances of one component than this are rows, whose own state is not the model.
const MAX_INSTANCES = 2;
const SMALL_APP = 30;
// Props that say nothing of their value.
const VAGUE =
  /^(?:value|children|data|item|current|style|className|class|classes|sx|ref|as|id|state|options|\w*Props)$/;
const DOM_EVENT =
  /^on(?:Mouse|Pointer|Key|Touch|Drag|Focus|Blur|Scroll|Wheel|Animation|Transition|Context|Composition|Resize)|^render|Ref$|^(?:ref|children|component|as)$/;
const KEY = { name: "key", type_name: "string", type_is_guess: true, description: "The key of the row." };
const VALUE = { name: "value", type_name: "string", type_is_guess: true };

const labels = new WeakMap();
const ids = new WeakMap();

// An id for one name within an object.
function idOf(owner, name) {
  if (!ids.has(owner)) ids.set(owner, new Map());
  if (!ids.get(owner).has(name)) ids.get(owner).set(name, {});
  return ids.get(owner).get(name);
}

function labelOf(element) {
  const names = ["name", "id", "data-testid", "aria-label", "placeholder", "class"].map((name) =>
    element.getAttribute(name),
  );
  return names.map((name) => camel(name?.split(/\s+/, name === names[5] ? 1 : 3).join(" ") ?? "")).find(isTelling);
}

// What each value is called where it is handed down: objects anywhere, scalars by a component to its children.
function namesIn(components) {
  const [objects, scalars] = [new Map(), new Map()];
  for (const component of components) {
    for (const [name, value] of component.given) {
      if (isMadeUp(name) || VAGUE.test(name)) continue;
      if (isReference(value)) objects.has(value) || objects.set(value, name);
      else if (component.parent)
        scalars.set(component.parent, [...(scalars.get(component.parent) ?? []), [name, value]].slice(0, 200));
    }
  }
  return { objects, scalars, isSmallApp: components.length <= SMALL_APP };
}

function nameCell(cell, component, { objects, scalars, isSmallApp }) {
  const value = cell.get();
  const setter = /^set([A-Z]\w*)/.exec(objects.get(cell.set) ?? "");
  if (isTelling(cell.name)) return cell.name;
  if (objects.has(value)) return objects.get(value);
  if (setter) return camel(setter[1]);
  if (isReference(value)) {
    const object = unwrap(value);
    const verdict = isObject(object) && judge(object);
    if (!verdict?.isPure || !verdict.isNamed) return undefined;
    // A large app has hundreds of hooks, and those that hold records are the likeliest to be its model.
    const hasRecords = [object, ...entriesOf(object, 30).map(([, inner]) => unwrap(inner))].some(
      (each) => isObject(each) && holdsRecords(each),
    );
    if (!isSmallApp && !hasRecords) return undefined;
    if (isList(viewOf(object))) {
      const items = entriesOf(object, 4).map(([, item]) => item);
      const isTuple = items.some((item) => isReference(item) && (!holdsRecords(object) || adapterOf(item)?.store));
      return isTuple ? undefined : nameByContent(object);
    }
    if (cell.isDerived || !verdict.values) return undefined;
    const first = entriesOf(object, 20).find(([name, inner]) => isTelling(name) && isObject(inner))?.[0];
    return isSmallApp || !first ? nameByContent(object) : `${first}State`;
  }
  // A scalar is named only where it cannot be mistaken for another.
  if (!isScalar(value) || component.cells.filter((other) => other.get() === value).length > 1) return undefined;
  const passed = new Set((scalars.get(component) ?? []).filter(([, other]) => other === value).map(([name]) => name));
  if (passed.size === 1 && typeof value !== "boolean") return [...passed][0];
  const element = component.shown?.find(
    ([other]) => other === value || (typeof value === "number" && other === `${value}`),
  )?.[1];
  return element && (labelOf(element) ?? ("value" in element && element.localName !== "button" ? "input" : "shown"));
}

const looksLikeModel = (instance) =>
  [instance, ...entriesOf(instance, 60).map(([, inner]) => inner)].some(
    (each) => isReference(each) && (adapterOf(each)?.isModel || adapterOf(each)?.isSignal || isTable(unwrap(each))),
  );

function offerState(component, root, names, found, settle) {
  // A name outlasts edits to the source, where there is one.
  const isAnonymous = !isTelling(component.name) && isFunction(component.type);
  const markOf = (slot) => () => `${slot} ${isAnonymous ? sourceOf(component.type) : component.name}`;
  for (const { name, get } of component.fields ?? []) {
    const value = attempt(get);
    if (found.store(value, isTelling(name) ? camel(name) : undefined) || isMadeUp(name) || /^[$_]/.test(name)) continue;
    // An undo stack or a cache that is a class of its own.
    if (isPlumbing(name) && isObject(value) && !isPlain(value) && !isList(value) && !adapterOf(value)) continue;
    if (!isFunction(value) || unwrap(value) !== undefined)
      found.state({ id: idOf(component.id, name), path: [root, name], get, mark: markOf(name), isNamed: true });
  }
  if (component.model) {
    const get = component.model;
    // In a large app, most belong to its libraries. The search takes up any that the screen shows.
    if (names.isSmallApp || attempt(() => looksLikeModel(get())))
      found.state({ id: component.id, path: [SHARED_ROOT, "model"], get, isDerived: true, mark: () => shapeOf(get()) });
    else found.seed(get(), { get });
  }
  for (const cell of component.cells ?? []) {
    if (found.store(cell.get())) continue;
    const name = labels.get(cell.id) ?? attempt(() => nameCell(cell, component, names));
    if (!name) {
      found.seed(cell.get(), { get: cell.get });
      continue;
    }
    labels.set(cell.id, name);
    const mark = markOf(component.cells.indexOf(cell));
    found.state({ id: cell.id, path: [root, name], get: cell.get, isDerived: cell.isDerived, mark });
    const verb = cell.set ? "set" : cell.dispatch ? "dispatch" : null;
    if (verb)
      found.action({
        verb,
        of: cell.id,
        bind: () => cell.set ?? cell.dispatch,
        parameters: [VALUE],
        reversibility: cell.set && "reversible_write",
        settle,
      });
  }
  for (const { name, ...action } of component.methods ?? []) found.action({ ...action, path: [root, name], settle });
  for (const [name, value] of component.given) {
    if (
      !isObject(value) ||
      found.store(value) ||
      isMadeUp(name) ||
      (VAGUE.test(name) && !/^(?:data|state)$/.test(name))
    )
      continue;
    // What comes from outside the tree, as a model that is handed to the first component does.
    if (component.isOutermost || (names.isSmallApp && !isPlain(value))) {
      const object = unwrap(value);
      if (
        !isObject(object) ||
        (!component.isOutermost &&
          (isList(object) || !judge(object).values || !judge(object).isNamed || !judge(object).isPure))
      )
        continue;
      found.state({
        id: idOf(component.id, `prop ${name}`),
        path: [root, name],
        get: () => component.props()[name],
        isDerived: true,
      });
    }
  }
}

// Each row has a callback of its own, so those take the row's key.
function offerCallbacks(instances, root, found, seen, settle) {
  for (const [name, fn] of instances[0].given) {
    if (!isOffered(name, fn) || DOM_EVENT.test(name) || seen.get(fn)?.has(name)) continue;
    seen.set(fn, new Set(seen.get(fn)).add(name));
    const current = (component) => [component?.props()[name]].flat().find(isFunction);
    const holders = instances.filter((each) => each.given.some(([other]) => other === name));
    const isShared = holders.every((each) => each.given.some(([, other]) => other === fn));
    if (isShared) {
      found.action({ path: [root, name], like: fn, bind: () => current(instances[0]), settle });
    } else if (new Set(holders.map(({ key }) => key ?? null)).add(null).size > holders.length) {
      const bind = ([key]) => {
        const callback = current(holders.find((each) => String(each.key) === String(key)));
        return callback && ((_, ...values) => callback(...values));
      };
      const rest = parametersOf(fn).filter((parameter) => parameter.name !== KEY.name);
      found.action({ path: [root, name], parameters: [KEY, ...rest], bind, settle });
    }
  }
}

// `components` come parents first. `settle` waits until the framework has drawn.
function offerComponents(components, found, settle) {
  const byType = new Map();
  for (const component of components) {
    component.given = attempt(() => entriesOf(component.firstProps ?? component.props(), 60)) ?? [];
    component.isOutermost = !component.parent;
    const type = component.type ?? component.id;
    if (!byType.has(type)) byType.set(type, []);
    byType.get(type).push(component);
  }
  const names = namesIn(components);
  const seen = new Map();
  for (const instances of byType.values()) {
    const name = camel(instances[0].name ?? "");
    const root = isTelling(name) && name.length > 3 ? name : SHARED_ROOT;
    const isRow = instances.length > MAX_INSTANCES || instances[0].isRow;
    // Radix marks its own components.
    if (instances[0].given.some(([prop]) => prop.startsWith("__scope"))) continue;
    for (const component of isRow ? [] : instances) attempt(() => offerState(component, root, names, found, settle));
    attempt(() => offerCallbacks(instances, root, found, seen, settle));
  }
  found.isClaimed ||= components.length > 0;
}

// The fields and methods of a component that is an instance of the app's own class.
function membersOf(instance, skipped = /^$/) {
  const isWanted = (name) => !skipped.test(name) && isShown(name, instance, true);
  return {
    fields: namesOf(instance)
      .filter(isWanted)
      .slice(0, 100)
      .map((name) => ({ name, get: () => field(instance, name) })),
    methods: methodNamesOf(instance)
      .filter(isWanted)
      .map((name) => {
        const { like, bind } = method([], name, () => instance);
        return { name, like, bind };
      }),
  };
}

// One field for each name in an object that the framework replaces.
const fieldsOf = (get) =>
  isObject(get()) ? entriesOf(get(), 100).map(([name]) => ({ name, get: () => step(get(), name) })) : [];

module.exports = { fieldsOf, idOf, labelOf, membersOf, offerComponents };
