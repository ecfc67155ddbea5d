// The caches that Node servers keep their data in. Reading one neither expires an entry nor counts as a use of it.
const { fromEntries } = require("read/builtins");
const { hasMethods, isObject, peek } = require("reflect");

const cache = { isCollection: true, hidesOwnMethods: true };

module.exports = [
  // node-cache.
  {
    ...cache,
    marker: "getTtl",
    is: (store) => hasMethods(store, "mget", "flushAll") && isObject(peek(store, "data")),
    view: ({ data }) => Object.fromEntries(Object.keys(data).map((key) => [key, data[key].v])),
    methods: ["set", "del", "flushAll"],
  },
  // lru-cache, from version 7.
  {
    ...cache,
    marker: "purgeStale",
    is: (store) => hasMethods(store, "rentries", "peek"),
    view(store, most) {
      const entries = [];
      for (const entry of store.rentries()) if (entries.push(entry) > most) break;
      return fromEntries((visit) => entries.forEach(([key, value]) => visit(value, key)));
    },
    methods: ["set", "delete", "clear"],
  },
];
