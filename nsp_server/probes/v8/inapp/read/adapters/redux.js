// Redux, Zustand, and the many stores that are shaped like them.
const { hasMethods, peek, sourceOf } = require("reflect");

const ASSIGNS = /[^=!<>]=[^=>]|\+\+|--/;

const store = {
  marker: "getState",
  // A wrapper of the browser's history has these two as well.
  is: (object) =>
    hasMethods(object, "getState", "subscribe") &&
    !hasMethods(object, "forward") &&
    !ASSIGNS.test(sourceOf(object.getState)),
  cell: (object) => object.getState(),
  store: () => "store",
  subscribe: (object, notify) => object.subscribe(notify),
  actions: (object) =>
    hasMethods(object, "dispatch")
      ? [
          {
            path: ["dispatch"],
            call: (action) => object.dispatch(action),
            parameters: [{ name: "action", type_name: "object", description: "An object with a `type`." }],
          },
        ]
      : [],
  methods: ["setState"],
};

module.exports = [
  store,
  // Zustand's hook carries its store's methods.
  { ...store, isFunction: true },
  // Nano Stores.
  {
    marker: "lc",
    is: (atom) => hasMethods(atom, "listen", "set"),
    cell: (atom) => peek(atom, "value"),
    store: () => "store",
    methods: ["set", "setKey"],
    hidesOwnMethods: true,
  },
  // XState's actors.
  {
    marker: "getSnapshot",
    is: (actor) => hasMethods(actor, "getSnapshot", "send", "subscribe"),
    view: (actor) => ({ value: peek(actor.getSnapshot(), "value"), context: peek(actor.getSnapshot(), "context") }),
    store: () => "machine",
    methods: ["send"],
    hidesOwnMethods: true,
  },
];
