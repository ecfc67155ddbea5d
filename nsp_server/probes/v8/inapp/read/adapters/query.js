// The caches of server data of TanStack Query and RTK Query.
const { hasMethods, isObject, peek } = require("reflect");

const isEmpty = (part) => part === undefined || part === null || (isObject(part) && !Object.keys(part).length);

// ["todos", 7] becomes "todos/7".
function nameOf({ queryKey, queryHash }) {
  const parts = [queryKey].flat(2).filter((part) => !isEmpty(part));
  return parts.some(isObject) ? queryHash : parts.join("/");
}

function dataByName(client) {
  const data = { __proto__: null };
  for (const query of client.getQueryCache().getAll()) {
    data[nameOf(query) in data ? query.queryHash : nameOf(query)] = query.state.data;
  }
  return data;
}

module.exports = [
  {
    marker: "getQueryCache",
    is: (client) => hasMethods(client, "getQueryCache", "invalidateQueries"),
    view: dataByName,
    store: () => "queries",
    subscribe: (client, notify) => client.getQueryCache().subscribe(notify),
    methods: ["invalidateQueries", "refetchQueries", "setQueryData"],
    hidesOwnMethods: true,
  },
  {
    marker: "provided",
    is: (slice) => isObject(peek(slice, "queries")) && Boolean(peek(slice, "config", "reducerPath")),
    view: ({ queries }) =>
      Object.fromEntries(
        Object.entries(queries).map(([call, query]) => [call.replace("(undefined)", ""), query?.data]),
      ),
  },
];
