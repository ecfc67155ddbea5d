// Knockout keeps each bound element's context in a property of the element, or before version 3.5 behind `ko.dataFor`.
const { labelOf } = require("find/screen");
const { camel, isTelling } = require("keys");
const { attempt, classNameOf, hasMethods, isObject, own, peek } = require("reflect");

function contextsOf(data) {
  return isObject(data) ? Object.values(data).flatMap((entry) => [entry, peek(entry, "context")]) : [];
}

function find({ expandos }, found) {
  const models = new Map();
  for (const [element, name] of expandos.filter((expando) => expando[1].startsWith("__ko__")).slice(0, 300)) {
    const ko = own(element.ownerDocument?.defaultView ?? {}, "ko");
    const contexts = hasMethods(ko, "contextFor") ? [attempt(() => ko.contextFor(element))] : contextsOf(element[name]);
    for (const context of contexts)
      if (isObject(peek(context, "$root")) && !models.has(context.$root)) models.set(context.$root, element);
  }
  for (const [model, element] of models) {
    // A page of components has one for each.
    const names =
      models.size > 1
        ? [camel(classNameOf(model).replace(/ViewModel$/, "")), element.nodeType === 1 && labelOf(element)]
        : [];
    const path = [names.find(isTelling) ?? "viewModel"];
    const [get, isLive] = [() => model, () => element.isConnected];
    found.state({ id: model, source: "provider", path, get, isLive });
    found.seed(model, { path, isLive });
  }
  found.components += models.size;
}

module.exports = { find };
