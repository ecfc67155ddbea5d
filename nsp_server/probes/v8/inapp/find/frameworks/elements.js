// Custom elements, Lit's among them: their fields, private ones too, and their methods.
const { membersOf, offerComponents } = require("find/components");
const { camel } = require("keys");
const { isNative, own, peek } = require("reflect");

const MAX_ELEMENTS = 2000;
const LITS_OWN = /^(?:_.*|renderOptions|renderRoot|isUpdatePending|hasUpdated|enableUpdating|update)$/;

function describe(element) {
  const { fields, methods } = membersOf(element, LITS_OWN);
  // Lit's reactive properties are getters that hand over what was set.
  const declared = peek(element.constructor, "elementProperties");
  const names = [...(declared?.keys() ?? [])].filter((name) => typeof name === "string");
  return {
    id: element,
    isLive: () => element.isConnected,
    type: element.constructor,
    name: element.localName,
    parent: null,
    methods,
    props: () => ({}),
    fields: [...names.map((name) => ({ name: name.replace(/^_+/, ""), get: () => element[name] })), ...fields],
  };
}

function find({ elements }, found) {
  const custom = elements.filter(
    (element) => element.localName.includes("-") && !isNative(own(Object.getPrototypeOf(element), "constructor")),
  );
  const counts = new Map();
  const sampled = custom
    .slice(0, MAX_ELEMENTS)
    .filter(({ localName }) => counts.set(localName, (counts.get(localName) ?? 0) + 1).get(localName) < 4);
  for (const element of sampled)
    found.seed(element, { isOpen: true, owner: camel(element.localName), isLive: () => element.isConnected });
  const { components } = found;
  offerComponents(sampled.map(describe), found);
  // Any page may use a few.
  found.components = components;
}

module.exports = { find };
