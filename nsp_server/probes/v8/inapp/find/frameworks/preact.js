// Preact, by its tree of vnodes. Every build of it gives its private fields the same short names.
const { fieldsOf, membersOf, offerComponents } = require("find/components");
const { isFunction, isObject, nameOf, own } = require("reflect");

const PREACTS_OWN = /^(?:props|context|state|base|_.*)$/;

function describe(vnode, parent, found) {
  const instance = vnode.__c;
  // It loses its parent element when it is unmounted.
  const isLive = () => Boolean(instance.__P);
  const cells = (instance.__H?.__ ?? []).flatMap((hook) => {
    if (hook.__c && Array.isArray(hook.__)) return [{ id: hook, get: () => (hook.__N ?? hook.__)[0], set: hook.__[1] }];
    return isObject(hook.__) ? [{ id: hook, get: () => own(hook.__, "current") ?? hook.__ }] : [];
  });
  const { fields, methods } = vnode.type.prototype?.render
    ? membersOf(instance, PREACTS_OWN)
    : { fields: [], methods: [] };
  found.seed(vnode.type, { isLive });
  return {
    id: instance,
    isLive,
    type: vnode.type,
    name: vnode.type.displayName ?? nameOf(vnode.type),
    key: vnode.key ?? parent?.key,
    parent,
    cells,
    methods,
    props: () => instance.props,
    fields: [...fieldsOf(() => instance.state), ...fields],
    shown: [],
  };
}

function read(vnode, parent, components, found) {
  if (isFunction(vnode.type) && vnode.__c) components.push((parent = describe(vnode, parent, found)));
  else if (parent && vnode.__e?.nodeType === 1) {
    for (const value of [vnode.props.value, vnode.props.children].flat()) parent.shown.push([value, vnode.__e]);
  }
  for (const child of vnode.__k ?? []) if (child) read(child, parent, components, found);
}

function find({ expandos }, found) {
  const components = [];
  for (const [element, name] of expandos) {
    // The first vnode is a fragment of Preact's own.
    if (name === "__k") for (const child of element.__k?.__k ?? []) if (child) read(child, null, components, found);
  }
  offerComponents(components, found);
}

module.exports = { find };
