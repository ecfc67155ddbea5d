// Ember, by the container of each application.
const { hasMethods, own, peek } = require("reflect");

function find({ windows }, found) {
  const ember = own(windows[0], "Ember");
  for (const application of peek(ember, "Namespace", "NAMESPACES") ?? []) {
    const cache = peek(application, "__container__", "cache");
    for (const instance of Object.values(peek(cache, "dict") ?? cache ?? {}))
      if (!found.store(instance)) found.seed(instance);
    if (cache && hasMethods(ember, "run")) found.around((call) => ember.run(call));
    found.isClaimed ||= Boolean(cache);
  }
}

module.exports = { find };
