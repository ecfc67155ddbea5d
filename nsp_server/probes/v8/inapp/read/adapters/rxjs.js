// RxJS subjects, and the NgRx store that is built on them.
const { hasMethods, peek } = require("reflect");

// Subscribing to a subject that holds a value starts no work in the app.
function subscribe(subject, notify) {
  const subscription = subject.subscribe({ next: notify, error() {} });
  return () => subscription.unsubscribe();
}

function subjectBehind(observable) {
  for (let n = 0; n < 4 && observable; n++, observable = peek(observable, "source")) {
    if ("_value" in observable) return observable;
    if (peek(observable, "operator")) return undefined;
  }
}

// NgRx keeps the state in a signal beside the observable, or, before version 16, only in its subject.
function stateOf(store) {
  const signal = peek(store, "state");
  return signal ?? peek(subjectBehind(peek(store, "source")), "_value");
}

module.exports = [
  {
    marker: "reducerManager",
    is: (store) => hasMethods(store, "dispatch", "select"),
    cell: (store) => (typeof stateOf(store) === "function" ? stateOf(store)() : stateOf(store)),
    store: () => "store",
    actions: (store) => [
      {
        path: ["dispatch"],
        call: (action) => store.dispatch(action),
        parameters: [{ name: "action", type_name: "object", description: "An object with a `type`." }],
      },
    ],
    hidesOwnMethods: true,
    subscribe,
  },
  {
    marker: "getValue",
    is: (subject) => "_value" in subject && hasMethods(subject, "next", "subscribe", "pipe"),
    cell: (subject) => peek(subject, "_value"),
    methods: ["next"],
    hidesOwnMethods: true,
    isSignal: true,
    subscribe,
  },
  {
    marker: "lift",
    is: (observable) => hasMethods(observable, "subscribe", "pipe"),
    cell: () => undefined,
    hidesOwnMethods: true,
  },
];
