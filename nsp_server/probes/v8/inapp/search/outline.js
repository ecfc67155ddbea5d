// Records that are wired into the app's machinery are read in outline: their scalars, and the plain data just below.
const { isPlumbing } = require("keys");
const { entriesOf, isList, unwrap, viewOf } = require("read/view");
const { isObject, isPlain } = require("reflect");

const MAX_RECORDS = 20_000;
const MAX_FIELDS = 100;
const DEPTH = 3;

const originals = new WeakMap();

function outline(object, depth) {
  const asList = isList(viewOf(object));
  const copy = asList ? [] : { __proto__: null };
  for (const [name, wrapped] of entriesOf(object, depth ? MAX_FIELDS : MAX_RECORDS)) {
    const value = unwrap(wrapped);
    const isPrivate = depth > 0 && name[0] === "_";
    if (!isObject(value)) copy[name] = value;
    else if (!depth || (depth < DEPTH && !isPrivate && !isPlumbing(name) && (isList(value) || isPlain(value)))) {
      copy[name] = outline(value, depth + 1);
    }
  }
  originals.set(copy, object);
  return copy;
}

module.exports = {
  outlineOf: (collection) => (isObject(unwrap(collection)) ? outline(unwrap(collection), 0) : undefined),
  originalOf: (object) => originals.get(object) ?? object,
};
