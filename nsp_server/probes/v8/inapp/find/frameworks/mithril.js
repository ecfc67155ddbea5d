// Mithril draws only after its own event handlers, so it must be told after an action.
const { hasMethods, own } = require("reflect");

function find({ windows }, found) {
  const mithril = own(windows[0], "m");
  if (!hasMethods(mithril, "redraw", "render")) return;
  found.around((call) => {
    try {
      return call();
    } finally {
      mithril.redraw();
    }
  });
}

module.exports = { find };
