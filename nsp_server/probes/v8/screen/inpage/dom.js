// The flat tree, in which shadow roots stand in for their hosts' children, and what links one element to another.

// Those that the daemon has found, by host.
const closedRoots = new WeakMap();

const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);

// A form's fields hide its properties: in one with an input named "id", `form.id` is that input.
function getter(type, name) {
  const { get } = Object.getOwnPropertyDescriptor(type.prototype, name);
  return (node) => get.call(node);
}
const firstChildOf = getter(Node, "firstChild");
const parentNodeOf = getter(Node, "parentNode");

function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  if (assigned?.length) return assigned;
  const children = [];
  for (let child = firstChildOf(shadowOf(element) ?? element); child; child = child.nextSibling) children.push(child);
  return children;
}

function parentOf(node) {
  const parent = node.assignedSlot ?? parentNodeOf(node);
  if (parent?.nodeType !== Node.ELEMENT_NODE) return parent instanceof ShadowRoot ? parent.host : null;
  const slots = closedRoots.get(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

// The element, and all that it is in.
function lineage(element) {
  const all = [];
  for (let each = element; each; each = parentOf(each)) all.push(each);
  return all;
}

const isWithin = (element, ancestor) => lineage(element).includes(ancestor);

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)); element = inner)
    if (inner === element || inner.getRootNode() !== shadowOf(element)) break;
  return element;
}

/** @returns {any} */
function focused() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

// The elements that an attribute such as `aria-labelledby` lists. One that is missing is null.
function referred(element, attribute) {
  const ids = element.getAttribute(attribute)?.match(/\S+/g) ?? [];
  return ids.map((id) => element.getRootNode().getElementById?.(id) ?? null);
}

const squeeze = (text) => text.replace(/\s+/g, " ").trim();

module.exports = {
  childrenOf,
  closedRoots,
  elementAt,
  focused,
  isWithin,
  lineage,
  parentOf,
  referred,
  shadowOf,
  squeeze,
};
