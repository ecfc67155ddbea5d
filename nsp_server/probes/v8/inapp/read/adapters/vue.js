// Vue's refs, and its stores: Pinia and Vuex.
const { hasMethods, isFunction, own, peek } = require("reflect");

const raw = (object) => object.__v_raw ?? object;

function vuexActions(store) {
  const listed = (types, method, path) =>
    Object.keys(types).map((type) => ({
      path: [...path, ...type.split("/")],
      call: (payload) => store[method](type, payload),
      parameters: [{ name: "payload", type_name: "object", type_is_guess: true, required: false }],
    }));
  return [...listed(store._actions, "dispatch", []), ...listed(store._mutations, "commit", ["commit"])];
}

module.exports = [
  {
    marker: "__v_isRef",
    is: (ref) => peek(ref, "__v_isRef") === true,
    // A computed ref would run the app's code, and a ref to a property has no value of its own.
    cell: (ref) =>
      "effect" in ref ? undefined : "_object" in ref ? peek(raw(ref._object), ref._key) : peek(ref, "_value"),
    isSignal: true,
  },
  {
    marker: "$patch",
    is: (store) => hasMethods(store, "$patch", "$subscribe"),
    cell: (store) => store.$state,
    store: (store) => store.$id,
    actions: (store) =>
      Object.keys(raw(store))
        .filter((name) => !/^[$_]/.test(name) && isFunction(own(raw(store), name)))
        .map((name) => ({ path: [name], call: (...values) => store[name](...values) })),
    methods: ["$patch"],
    hidesOwnMethods: true,
    subscribe: (store, notify) => store.$onAction(({ after }) => after(notify), true),
  },
  {
    marker: "_mutations",
    is: (store) => hasMethods(store, "commit", "dispatch", "subscribe"),
    cell: (store) => store.state,
    store: () => "store",
    actions: vuexActions,
    methods: ["dispatch"],
    hidesOwnMethods: true,
    subscribe: (store, notify) => store.subscribe(notify),
  },
];
