// Knockout keeps each bound element's context in a property of the element, or before version 3.5 behind `ko.dataFor`.
const { attempt, hasMethods, isObject, own, peek } = require("reflect");

function contextsOf(data) {
  return isObject(data) ? Object.values(data).flatMap((entry) => [entry, peek(entry, "context")]) : [];
}

function find({ expandos }, found) {
  const models = new Set();
  for (const [element, name] of expandos.filter((expando) => expando[1].startsWith("__ko__")).slice(0, 300)) {
    const ko = own(element.ownerDocument?.defaultView ?? {}, "ko");
    const contexts = hasMethods(ko, "contextFor") ? [attempt(() => ko.contextFor(element))] : contextsOf(element[name]);
    for (const context of contexts) if (isObject(peek(context, "$root"))) models.add(context.$root);
  }
  for (const model of models) found.state({ id: model, path: ["viewModel"], get: () => model });
  found.isClaimed ||= models.size > 0;
}

module.exports = { find };
