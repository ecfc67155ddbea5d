// A page's dedicated worker. Its message handlers lead to its closures.
const { attempt } = require("reflect");
const { getEventListeners } = require("settings");

function seed(found) {
  const listeners = Object.values(attempt(() => getEventListeners(globalThis)) ?? {}).flat();
  for (const value of [globalThis.onmessage, ...listeners.map(({ listener }) => listener)])
    found.seed(value, { isAdopted: true });
}

module.exports = { find: (_, found) => (found.seedMore = () => seed(found)) };
