// Knockout's observables. A computed one is left out, as reading it may run the app's code.
const { hasMethods } = require("reflect");

const isObservable = (fn) => hasMethods(fn, "peek", "subscribe");

module.exports = [
  {
    isFunction: true,
    marker: "peek",
    is: isObservable,
    cell: (observable) => (hasMethods(observable, "valueHasMutated") ? observable.peek() : undefined),
    isSignal: true,
    actions: (observable) =>
      hasMethods(observable, "valueHasMutated")
        ? [
            {
              path: ["set"],
              call: (value) => void observable(value),
              parameters: [{ name: "value", type_name: "string", type_is_guess: true }],
            },
          ]
        : [],
    methods: ["push"],
    hidesOwnMethods: true,
    subscribe(observable, notify) {
      const subscription = hasMethods(observable, "valueHasMutated") && observable.subscribe(notify);
      return () => subscription.dispose();
    },
  },
];
