// Vue 2 and 3, with the Pinia and Vuex stores that are installed in it.
const { isOffered } = require("act/methods");
const { fieldsOf, offerComponents } = require("find/components");
const inspector = require("wire/inspector");
const { unwrap } = require("read/view");
const { isFunction, isObject, own, peek } = require("reflect");

const MAX_OPENED = 60;
const MAX_VARIABLES = 100;

const opened = new WeakMap();

const methodsOf = (vm, functions) =>
  Object.entries(functions ?? {})
    .filter(([name, fn]) => isOffered(name, fn))
    .map(([name, like]) => ({
      name,
      like,
      bind:
        () =>
        (...values) =>
          Reflect.apply(vm[name] ?? like, vm, values),
    }));

function offerStores({ $pinia, $store }, found) {
  for (const store of $pinia?._s.values() ?? []) found.store(store);
  found.store($store);
}

// `<script setup>` keeps its variables in the closure of a render function that it makes for each instance.
function cellsOf({ render, type }) {
  if (!isFunction(render) || render === type.render) return [];
  if (!opened.has(render) && inspector.detailsOf(render)) opened.set(render, cellsIn(inspector.take(render).scopes[0]));
  return opened.get(render) ?? [];
}

function cellsIn(scope) {
  const variables = Object.entries(scope?.object ?? {});
  return variables.flatMap(([name, value]) => {
    if (!isObject(value) || variables.length > MAX_VARIABLES) return [];
    const isRef = peek(value, "__v_isRef") && !("effect" in value);
    if (!isRef && !(value.__v_isReactive && !value.__v_isShallow)) return [];
    const set = isRef ? (next) => void (value.value = next) : undefined;
    return [{ id: value, name, get: () => (isRef ? unwrap(value) : value), set, isState: true }];
  });
}

function readTree(vnode, parent, components, found) {
  const instance = vnode.component;
  if (instance) {
    const { type, setupState } = instance;
    // One that is kept alive off the screen counts as gone.
    const isLive = () => !instance.isUnmounted && instance.subTree?.el?.isConnected !== false;
    const setup = setupState.__v_raw ?? setupState;
    const functions = Object.fromEntries(Object.keys(setup).map((name) => [name, own(setup, name)]));
    parent = {
      id: instance,
      isLive,
      type,
      name: type.name ?? type.__name,
      key: vnode.key,
      parent,
      // Listeners for what it emits are among the vnode's props.
      props: () => instance.vnode.props ?? {},
      fields: [...fieldsOf(() => instance.data), ...fieldsOf(() => setup)],
      methods: methodsOf(instance.proxy ?? {}, { ...type.methods, ...functions }),
    };
    components.push(parent);
    parent.shown = [];
    if (components.length < MAX_OPENED && vnode.key === null) parent.cells = cellsOf(instance);
    found.seed(instance.render, { isLive });
    for (const name of Reflect.ownKeys(instance.provides))
      found.while(isLive, () => found.store(own(instance.provides, name)));
  } else if (parent?.cells?.length && vnode.el?.nodeType === 1) {
    for (const shown of [vnode.children, vnode.el.value])
      if (typeof shown === "string") parent.shown.push([shown, vnode.el]);
  }
  const children = instance ? [instance.subTree] : vnode.suspense ? [vnode.suspense.activeBranch] : vnode.children;
  if (Array.isArray(children))
    for (const child of children) if (isObject(child)) readTree(child, parent, components, found);
}

function readOlder(vm, parent, components, found) {
  const { $options: options } = vm;
  const component = {
    id: vm,
    isLive: () => !vm._isDestroyed && !vm._inactive,
    type: parent ? vm.constructor : vm,
    name: options.name ?? options._componentTag,
    key: vm.$vnode?.key,
    parent,
    props: () => ({
      ...vm.$props,
      ...Object.fromEntries(Object.entries(options._parentListeners ?? {}).map(listener)),
    }),
    fields: [...fieldsOf(() => vm.$data), ...fieldsOf(() => vm._setupState)],
    methods: methodsOf(vm, { ...options.methods, ...vm._setupState }),
  };
  components.push(component);
  for (const child of vm.$children ?? []) readOlder(child, component, components, found);
}

const listener = ([event, invoker]) => [
  `on${event[0].toUpperCase()}${event.slice(1)}`,
  isFunction(invoker.fns) ? invoker.fns : invoker,
];

function find({ expandos }, found) {
  const [components, older] = [[], new Set()];
  for (const [element, name] of expandos) {
    if (name === "__vue_app__") {
      offerStores(element.__vue_app__.config.globalProperties, found);
      if (element._vnode) readTree(element._vnode, null, components, found);
    } else if (name === "__vue__" && element.__vue__) older.add(element.__vue__.$root);
  }
  for (const vm of older) {
    offerStores(vm, found);
    readOlder(vm, null, components, found);
  }
  offerComponents(components, found);
}

module.exports = { find };
