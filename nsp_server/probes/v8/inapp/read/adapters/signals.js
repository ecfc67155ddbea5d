// Signals of Angular, Svelte, Preact and Solid. A derived one gives its last value and is never recomputed.
const { descriptorOf, isFunction, own, peek, symbolOf } = require("reflect");

const VALUE = [{ name: "value", type_name: "string", type_is_guess: true }];

const signal = { isSignal: true, hidesOwnMethods: true };

module.exports = [
  {
    ...signal,
    symbol: "SIGNAL",
    is: (getter, symbol) => isFunction(getter) && Boolean(own(getter, symbol)),
    cell(getter) {
      const node = own(getter, symbolOf(getter, "SIGNAL"));
      // A computed one may be out of date.
      return "computation" in node && !isFunction(own(getter, "set")) && peek(node, "dirty")
        ? undefined
        : peek(node, "value");
    },
    methods: ["set"],
  },
  {
    ...signal,
    marker: "reactions",
    is: (source) => "v" in source && "equals" in source,
    cell: (source) => ("fn" in source ? undefined : own(source, "v")),
  },
  {
    ...signal,
    marker: "brand",
    is: (source) => peek(source, "brand") === Symbol.for("preact-signals"),
    cell: (source) => peek(source, "v") ?? peek(source, "_value") ?? null,
    // A computed one has no setter.
    actions: (source) =>
      descriptorOf(source, "value")?.set
        ? [
            {
              path: ["set"],
              call: (value) => void (source.value = value),
              parameters: VALUE,
              reversibility: "reversible_write",
            },
          ]
        : [],
  },
  {
    ...signal,
    marker: "observerSlots",
    is: (source) => "comparator" in source,
    cell: (source) => ("fn" in source ? undefined : own(source, "value")),
  },
];
