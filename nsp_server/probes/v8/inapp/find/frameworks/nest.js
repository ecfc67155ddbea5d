// NestJS, by its container: each provider of the app's own is a root, under the name of its class or token.
const { method, methodNamesOf } = require("act/methods");
const { camel } = require("keys");
const { entriesOf } = require("read/view");
const { attempt, classNameOf, isObject, isPlain, own, peek } = require("reflect");
const { instancesOf } = require("wire/inspector");

// The container is empty or absent while the app starts.
const MAX_QUERIES = 5;

let containers = [];
let queries = 0;

// Nothing in reach leads to the container, but it is the one `Map` of its class on the heap.
function modulesOf(found) {
  if (!containers.length && queries < MAX_QUERIES && found.uses("@nestjs/core")) {
    const maps = instancesOf(globalThis.Map.prototype);
    if (maps) queries += 1;
    const isContainer = (map) => attempt(() => classNameOf(map) === "ModulesContainer" && map.size > 0);
    containers = (maps ?? []).filter(isContainer);
  }
  return containers.flatMap((container) => [...container.values()]);
}

function find(_, found) {
  const isOwnClass = (value) => !isPlain(value) && found.originOf(peek(value, "constructor") ?? Object);
  // One that is made for each request or each consumer has no instance of its own, only a bare prototype.
  const singletons = (wrappers) =>
    [...wrappers.values()].filter(
      (each) => each.isDependencyTreeStatic() && !each.isTransient && isObject(each.instance),
    );
  const modules = modulesOf(found);
  const all = new Set(modules.flatMap((module) => singletons(module.providers).map(({ instance }) => instance)));
  for (const module of modules.filter(({ metatype }) => found.originOf(metatype))) {
    for (const wrapper of singletons(module.providers)) {
      const { instance, token } = wrapper;
      if (own(wrapper, "metatype") === module.metatype || !(isOwnClass(instance) || typeof token === "string"))
        continue;
      const name = typeof token === "string" ? token : classNameOf(instance);
      const path = [camel(/[a-z]/.test(name) ? name : name.toLowerCase())];
      // What is injected into it is read under its own name.
      const isWired = entriesOf(instance, 100, false).some(([, inner]) => all.has(inner));
      found.state({ id: wrapper, source: "provider", path, get: () => wrapper.instance, isWired });
    }
    for (const { instance } of singletons(module.controllers)) {
      const path = [camel(classNameOf(instance))];
      for (const name of methodNamesOf(instance))
        found.action({ ...method(path, name, () => instance), origin: "service" });
      found.state({ id: instance, source: "provider", path, get: () => instance, isWired: true });
    }
  }
}

module.exports = { find };
