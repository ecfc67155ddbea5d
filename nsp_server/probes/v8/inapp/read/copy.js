// The walker keeps hold of what it has read, so it is given a copy of what must be free to be collected.
const { entriesOf, isList, unwrap, viewOf } = require("read/view");
const { isObject } = require("reflect");

const all = new WeakSet();

function copyOf(value, copies = new Map()) {
  const object = unwrap(value);
  if (!isObject(object)) return object;
  if (copies.has(object)) return copies.get(object);
  const copy = isList(viewOf(object)) ? [] : { __proto__: null };
  copies.set(object, copy);
  all.add(copy);
  for (const [name, inner] of entriesOf(object)) copy[name] = copyOf(inner, copies);
  return copy;
}

module.exports = { copyOf, isCopy: (object) => all.has(object) };
