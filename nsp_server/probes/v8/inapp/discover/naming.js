// Names for data that has none, taken from what is in it.
const { holdsRecords } = require("discover/judge");
const { camel, isTelling } = require("keys");
const { entriesOf, isList, unwrap, viewOf } = require("read/view");
const { classNameOf, isObject } = require("reflect");

const plural = (word) =>
  word.endsWith("s") ? word : word.replace(/(?<![aeiou])y$/, "ie").replace(/(?<=x|[cs]h)$/, "e") + "s";

// Records of the class `Study`, or with a `study_id` and no `id`, are "studies".
function nameOfRecords(collection) {
  const record = unwrap(entriesOf(collection, 1)[0][1]);
  const fields = entriesOf(record, 20).map(([name]) => name);
  const stems = fields.includes("id") ? [] : fields.map((name) => /^(\w+?)(?:_id|Id|_name|Name)$/.exec(name)?.[1]);
  const name = [classNameOf(record), stems.find(Boolean)].find(
    (each) => isTelling(each) && !/^(?:child|class|first|last|full)$/i.test(each),
  );
  return name && plural(camel(name));
}

function nameByContent(object) {
  if (holdsRecords(object)) return nameOfRecords(object) ?? "items";
  return isList(viewOf(object)) ? "items" : "state";
}

// The first field of an object, or of a collection's records. Later ones come and go. Empty if there is none.
function shapeOf(value) {
  const object = unwrap(value);
  if (!isObject(object)) return "";
  if (holdsRecords(object)) return `[${entriesOf(unwrap(entriesOf(object, 1)[0][1]), 8)[0][0]}]`;
  return isList(viewOf(object)) ? "" : (entriesOf(object, 8)[0]?.[0] ?? "");
}

module.exports = { nameByContent, shapeOf };
