// MobX keeps an object's observable values in a map beside it, and puts getters in their place.
const { fromEntries } = require("read/builtins");
const { hasMethods, isObject, own, symbolOf } = require("reflect");

const ADMINISTRATION = "mobx administration";
const { forEach } = Map.prototype;

// The field's name is minified. It is the first map.
function observablesOf(object) {
  const administration = own(object, symbolOf(object, ADMINISTRATION));
  return Object.values(administration).find((field) => isObject(field) && field[Symbol.toStringTag] === "Map");
}

function view(object) {
  const fields = { __proto__: null };
  for (const name of Object.keys(object)) fields[name] = own(object, name);
  Reflect.apply(forEach, observablesOf(object), [
    (observable, name) => {
      if (typeof name === "string" && !("derivation" in observable)) fields[name] = observable.get();
    },
  ]);
  return fields;
}

module.exports = [
  // MobX-State-Tree wraps each item of a list in a node.
  {
    marker: "storedValue",
    is: (node) => "subpath" in node,
    cell: (node) => own(node, "storedValue"),
    hidesOwnMethods: true,
  },
  {
    marker: "isMobXObservableMap",
    is: (map) => hasMethods(map, "forEach"),
    view: (map) => fromEntries((visit) => map.forEach(visit)),
    isCollection: true,
    hidesOwnMethods: true,
  },
  {
    marker: "isMobXObservableSet",
    is: (set) => hasMethods(set, "forEach"),
    view: (set) => [...set],
    kind: "set",
    isCollection: true,
    hidesOwnMethods: true,
  },
  { marker: "isMobXObservableValue", is: (box) => hasMethods(box, "get"), cell: (box) => box.get(), isSignal: true },
  {
    symbol: ADMINISTRATION,
    is: (object, symbol) => isObject(own(object, symbol)) && Boolean(observablesOf(object)),
    view,
    isModel: true,
  },
];
