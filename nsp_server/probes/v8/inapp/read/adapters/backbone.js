// Backbone's models and collections. Its views and routers hold no data.
const { hasMethods, isObject, peek } = require("reflect");

function subscribe(emitter, notify) {
  emitter.on("all", notify);
  return () => emitter.off("all", notify);
}

module.exports = [
  {
    marker: "models",
    is: (collection) => Array.isArray(peek(collection, "models")) && hasMethods(collection, "listenTo", "pluck"),
    view: (collection) => peek(collection, "models"),
    store: () => "collection",
    methods: ["add", "create", "remove", "reset", "fetch"],
    isCollection: true,
    subscribe,
  },
  {
    marker: "attributes",
    is: (model) => isObject(peek(model, "attributes")) && hasMethods(model, "listenTo", "changedAttributes"),
    view: (model) => peek(model, "attributes"),
    methods: ["set", "save", "destroy", "fetch"],
    isModel: true,
    subscribe,
  },
  { marker: "delegateEvents", is: (view) => hasMethods(view, "listenTo"), cell: () => undefined },
];
