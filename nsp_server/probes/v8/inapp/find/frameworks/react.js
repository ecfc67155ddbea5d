// React 16 and later, by its fibers: hooks, classes, context, and the stores that hooks subscribe to.
const { method, methodNamesOf } = require("act/methods");
const { nextTask } = require("wire/changes");
const { fieldsOf, idOf, membersOf, offerComponents } = require("find/components");
const { isScalar } = require("find/measure");
const { camel, isTelling } = require("keys");
const { attempt, hasMethods, isObject, isPlain, nameOf, own, peek, sourceOf } = require("reflect");

const MAX_FIBERS = 50_000;
const [CLASS, HOST, PROVIDER] = [1, 5, 10];
const FUNCTIONS = new Set([0, 11, 15]);
const VERB_AND_NOUN = /^(?!(?:on|get|is|has|render|use)[A-Z])[a-z]+[A-Z]/;
const REACTS_OWN = /^(?:props|context|refs|updater|state|_.*)$/;

const isComponent = ({ tag }) => tag === CLASS || tag === PROVIDER || FUNCTIONS.has(tag);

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

function mutationOf(observer) {
  const { mutationKey, mutationFn } = observer.options;
  const names = [camel([mutationKey ?? []].flat().join("-")), nameOf(mutationFn)];
  const name = names.find((each) => isTelling(each) && each !== "mutationFn");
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
      component.cells.push({ id: queue, get });
    } else if (queue?.dispatch && isAtom(value)) {
      const [, store, atom] = value;
      const set = "init" in atom ? (next) => store.set(atom, next) : undefined;
      component.cells.push({ id: atom, name: peek(atom, "debugLabel"), get: () => get()?.[0], set });
    } else if (queue?.dispatch) {
      if (hasMethods(value, "getCurrentResult")) continue;
      // `useState` has React's own reducer, which only calls an action that is a function.
      const reducer = sourceOf(queue.lastRenderedReducer);
      const isState = reducer.length < 160 && reducer.includes("typeof") && reducer.includes("function");
      component.cells.push({ id: queue, get, [isState ? "set" : "dispatch"]: queue.dispatch });
    } else if (isObject(value) && !queue) {
      // What `useRef` and `useMemo` keep is often a store or a model.
      const kept = Array.isArray(value) ? value[0] : own(value, "current");
      if (!isObject(kept)) continue;
      component.cells.push({ id: idOf(component.id, at), get: () => get()?.[0] ?? get()?.current });
      // A hook that returns the app's actions mostly memoises them as one object.
      const names =
        Array.isArray(value) && isPlain(kept) ? methodNamesOf(kept).filter((name) => VERB_AND_NOUN.test(name)) : [];
      for (const name of names) component.methods.push({ ...method([], name, () => get()?.[0], kept[name]), name });
    }
  }
}

function readProvider(fiber, component, found) {
  const value = fiber.memoizedProps.value;
  const get = () => current(fiber)?.memoizedProps.value;
  if (!isObject(value) || found.store(value, get) || found.store(peek(value, "store"))) return;
  const name = camel((fiber.type._context ?? fiber.type).displayName?.replace(/Context$/, "") ?? "");
  if (isPlain(value) && !Array.isArray(value)) component.props = get;
  else if (isTelling(name)) found.state({ id: component.id, source: "context", path: [name], get });
  else component.provided = get;
}

// A row's key may be on the element or the wrapper just around it.
const keyOf = (fiber) =>
  fiber.key ?? (fiber.return && !isComponent(fiber.return) && fiber.return.child === fiber ? fiber.return.key : null);

function describe(fiber, parent, found) {
  const type = fiber.type?.render ?? fiber.type;
  const component = {
    id: idOfFiber(fiber),
    isLive: found.isLive,
    type: fiber.tag === PROVIDER ? undefined : type,
    name: peek(fiber.type, "displayName") ?? nameOf(type),
    key: keyOf(fiber),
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
    if (isComponent(fiber)) {
      const isLive = () => current(fiber) !== null;
      const component = attempt(() => found.while(isLive, () => describe(fiber, parent, found)));
      if (component) components.push((parent = component));
    } else if (fiber.tag === HOST && parent?.cells.length) {
      const { value, children } = fiber.memoizedProps;
      for (const each of [value, children].flat()) if (isScalar(each)) parent.shown.push([each, fiber.stateNode]);
    }
    if (fiber.child) stack.push([fiber.child, parent]);
  }
}

function find({ expandos }, found) {
  const roots = new Set();
  for (const [element, name] of expandos) {
    if (name.startsWith("__reactContainer")) roots.add(element[name]?.stateNode);
    else if (name === "_reactRootContainer") roots.add(element[name]?._internalRoot ?? element[name]);
  }

  const components = [];
  for (const root of roots) if (root?.current) readTree(root.current, components, found);
  offerComponents(components, found, nextTask);
}

module.exports = { find };
