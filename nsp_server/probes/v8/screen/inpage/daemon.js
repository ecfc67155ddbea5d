// Speaks up between the daemon's calls. What is told arrives even if the document is about to go.
const { name } = require("settings");

module.exports = { tell: (kind, value = null) => globalThis[name]?.(JSON.stringify([kind, value])) };
