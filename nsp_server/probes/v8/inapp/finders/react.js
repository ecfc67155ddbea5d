// React 16 and later, by its fibers: hooks, classes, context, and the stores that hooks subscribe to.
const { isOffered, method, methodNamesOf } = require("act/methods");
const { nextTask } = require("wire/changes");
const { fieldsOf, membersOf, offerComponents } = require("discover/components");
const { isScalar } = require("discover/judge");
const { camel, isTelling } = require("keys");
const { entriesOf, step } = require("read/view");
const { attempt, hasMethods, isFunction, isObject, isPlain, nameOf, own, peek, sourceOf } = require("reflect");

const MAX_FIBERS = 50_000;
const [CLASS, HOST, PROVIDER] = [1, 5, 10];
const FUNCTIONS = new Set([0, 11, 15]);
const VERB_AND_NOUN = /^(?!(?:on|get|is|has|render|use)[A-Z])[a-z]+[A-Z]/;
const REACTS_OWN = /^(?:props|context|refs|updater|state|_.*)$/;

// Each fiber has a twin, and only the tree says which of them is on the screen. Null once it is unmounted.
function current(fiber) {
  if (!fiber.return) return fiber.stateNode?.current ?? null;
  let child = current(fiber.return)?.child;
  while (child && child !== fiber && child !== fiber.alternate) child = child.sibling;
  return child ?? null;
}

const twins = new WeakMap();

function idOfFiber(fiber) {
  const id = twins.get(fiber) ?? (fiber.alternate && twins.get(fiber.alternate)) ?? {};
  twins.set(fiber, id);
  return id;
}

function hookAt(fiber, position) {
  let hook = current(fiber)?.memoizedState;
  while (hook && position--) hook = hook.next;
  return hook;
}

// A mutation has no name of its own, but its function mostly calls one that has.
function mutationOf(observer) {
  const { mutationKey, mutationFn } = observer.options;
  const called = isFunction(mutationFn) && /\.([a-z]+[A-Z]\w*|delete|create|update)\(/.exec(sourceOf(mutationFn))?.[1];
  const name = [camel([mutationKey ?? []].flat().join("-")), nameOf(mutationFn), called].find(
    (each) => isTelling(each) && each !== "mutationFn",
  );
  return { name: name ?? "mutate", like: mutationFn, bind: () => (variables) => observer.mutate(variables) };
}

// Jotai keeps `[value, store, atom, …]`.
const isAtom = (state) =>
  Array.isArray(state) &&
  state.length >= 3 &&
  hasMethods(state[1], "get", "set", "sub") &&
  hasMethods(state[2], "read");

function readHooks(fiber, component, found) {
  let position = 0;
  for (let hook = fiber.memoizedState; isObject(hook) && "next" in hook; hook = hook.next, position++) {
    const { queue, memoizedState: value } = hook;
    const at = position;
    const get = () => hookAt(fiber, at)?.memoizedState;
    if (hasMethods(value, "mutate", "getCurrentResult")) {
      component.methods.push(mutationOf(value));
    } else if (queue?.getSnapshot) {
      found.seed(queue.getSnapshot);
      component.cells.push({ id: queue, get, isDerived: true });
    } else if (queue?.dispatch && isAtom(value)) {
      const [, store, atom] = value;
      const set = "init" in atom ? (next) => store.set(atom, next) : undefined;
      component.cells.push({ id: atom, name: peek(atom, "debugLabel"), get: () => get()?.[0], set });
    } else if (queue?.dispatch) {
      if (hasMethods(value, "getCurrentResult")) continue;
      // `useState` has React's own reducer, which calls an action that is a function.
      const isState = /typeof \w+ ?={2,3} ?["']function|["']function["'] ?={2,3} ?typeof/.test(
        sourceOf(queue.lastRenderedReducer).slice(0, 120),
      );
      component.cells.push({ id: queue, get, [isState ? "set" : "dispatch"]: queue.dispatch });
    } else if (isObject(value) && !queue) {
      // What `useRef` and `useMemo` keep is often a store or a model.
      const kept = Array.isArray(value) ? value[0] : own(value, "current");
      if (!isObject(kept) || found.store(kept)) continue;
      found.seed(kept, { get: () => get()?.[0] ?? get()?.current });
      // A hook that returns the app's actions mostly memoises them as one object.
      const names =
        Array.isArray(value) && isPlain(kept) ? methodNamesOf(kept).filter((name) => VERB_AND_NOUN.test(name)) : [];
      for (const name of names) component.methods.push({ ...method([], name, () => get()?.[0], kept[name]), name });
    }
  }
}

function readProvider(fiber, component, found) {
  const value = fiber.memoizedProps.value;
  if (!isObject(value) || found.store(value)) return;
  const get = () => current(fiber)?.memoizedProps.value;
  if (found.store(peek(value, "store"))) return;
  const name = camel((fiber.type._context ?? fiber.type).displayName?.replace(/Context$/, "") ?? "");
  if (isPlain(value)) component.props = get;
  else if (isTelling(name)) found.state({ id: component.id, path: [name], get, isDerived: true });
  else component.model = get;
  for (const [field, inner] of isPlain(value) ? entriesOf(value, 40) : []) {
    if (isObject(inner) && !found.store(inner))
      found.seed(inner, { path: ["app", field], get: () => step(get(), field) });
  }
}

function describe(fiber, parent, found) {
  const type = fiber.type?.render ?? fiber.type;
  const component = {
    id: idOfFiber(fiber),
    type: fiber.tag === PROVIDER ? undefined : type,
    name: peek(fiber.type, "displayName") ?? nameOf(type),
    key: fiber.key ?? (fiber.return?.tag === 14 ? fiber.return.key : null),
    parent,
    props: () => current(fiber)?.memoizedProps ?? {},
    cells: [],
    methods: [],
    shown: [],
  };
  component.firstProps = fiber.tag === PROVIDER ? undefined : fiber.memoizedProps;
  if (typeof component.name !== "string") component.name = "";
  if (fiber.tag === PROVIDER) readProvider(fiber, component, found);
  else if (fiber.tag !== CLASS) readHooks(fiber, component, found);
  else Object.assign(component, membersOfClass(fiber.stateNode));
  found.seed(type);
  // A context that has no provider gives its default.
  for (let read = fiber.dependencies?.firstContext; read; read = read.next) found.seed(read.context._currentValue);
  return component;
}

function membersOfClass(instance) {
  const { fields, methods } = membersOf(instance, REACTS_OWN);
  return { fields: [...fieldsOf(() => instance.state), ...fields], methods };
}

function readTree(top, components, found) {
  const stack = [[top, null]];
  for (let n = 0; stack.length && n < MAX_FIBERS; n++) {
    let [fiber, parent] = stack.pop();
    if (fiber.sibling) stack.push([fiber.sibling, parent]);
    if (fiber.tag === CLASS || fiber.tag === PROVIDER || FUNCTIONS.has(fiber.tag)) {
      const component = attempt(() => describe(fiber, parent, found));
      if (component) components.push((parent = component));
    } else if (fiber.tag === HOST && parent?.cells.length) {
      const { value, children } = fiber.memoizedProps;
      for (const each of [value, children].flat()) if (isScalar(each)) parent.shown.push([each, fiber.stateNode]);
    }
    if (fiber.child) stack.push([fiber.child, parent]);
  }
}

// React 15 has instances where there are now fibers.
function readLegacy(internal, parent, components) {
  const instance = internal._instance;
  if (isFunction(instance?.render)) {
    const { fields, methods } = membersOfClass(instance);
    const type = instance.constructor;
    parent = {
      id: instance,
      type,
      name: type.displayName ?? nameOf(type),
      parent,
      fields,
      methods: methods.filter(({ name }) => isOffered(name, instance[name]) && Object.hasOwn(instance, name)),
      key: internal._currentElement?.key ?? instance.props?.key,
      props: () => instance.props,
    };
    components.push(parent);
  }
  for (const child of [internal._renderedComponent, ...Object.values(internal._renderedChildren ?? {})]) {
    if (child) readLegacy(child, parent, components);
  }
}

function find({ expandos }, found) {
  const [roots, legacy] = [new Set(), new Set()];
  for (const [element, name] of expandos) {
    if (name.startsWith("__reactContainer")) roots.add(element[name]?.stateNode);
    else if (name === "_reactRootContainer") roots.add(element[name]?._internalRoot ?? element[name]);
    else if (name.startsWith("__reactInternalInstance")) legacy.add(element[name]._hostContainerInfo?._topLevelWrapper);
  }

  const components = [];
  for (const root of roots) if (root?.current) readTree(root.current, components, found);
  for (const root of legacy) if (root) readLegacy(root, null, components);
  offerComponents(components, found, nextTask);
}

module.exports = { find };
