// Immutable.js. A lazy sequence would run the app's code, and may never end.
const { fromEntries } = require("read/builtins");
const { hasMethods } = require("reflect");

const has = (object, brand) => `@@__IMMUTABLE_${brand}__@@` in object;

function view(collection) {
  if (has(collection, "RECORD")) return collection.toObject();
  if (!has(collection, "KEYED")) return collection.toArray();
  return fromEntries((visit) => collection.forEach((value, key) => void visit(value, key)));
}

const adapter = { marker: "toJS", hidesOwnMethods: true, isCollection: true };

module.exports = [
  { ...adapter, is: (object) => has(object, "SEQ"), cell: () => undefined },
  {
    ...adapter,
    is: (object) => (has(object, "ITERABLE") || has(object, "RECORD")) && hasMethods(object, "toJS"),
    view,
  },
];
