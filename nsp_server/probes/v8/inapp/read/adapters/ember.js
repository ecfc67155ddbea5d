// Ember Data's store and records, as they were before version 2 made them ordinary classes.
const { hasMethods, isObject, peek } = require("reflect");

function recordsByType(store) {
  const types = Object.values(peek(store, "typeMaps"));
  return Object.fromEntries(types.map(({ type, records }) => [peek(type, "typeKey") ?? "records", records]));
}

module.exports = [
  {
    marker: "typeMaps",
    is: (store) => isObject(peek(store, "typeMaps")) && hasMethods(store, "createRecord"),
    view: recordsByType,
    store: () => "store",
    methods: ["createRecord", "deleteRecord"],
    hidesOwnMethods: true,
  },
  {
    marker: "_inFlightAttributes",
    is: (record) => hasMethods(record, "deleteRecord"),
    view: (record) => ({
      id: peek(record, "id"),
      ...peek(record, "_data"),
      ...peek(record, "_inFlightAttributes"),
      ...peek(record, "_attributes"),
    }),
    hidesOwnMethods: true,
  },
];
