// How each function is to be called. The daemon reads that from its source, in nsp_server/probes/v8/functions.py.
const { isOpaqueFunction, own, sourceOf } = require("reflect");

// The start of a function holds its parameters, and mostly their uses.
const MAX_SOURCE = 1500;
const MAX_ASKED = 2500;
const MAX_KNOWN = 20_000;
const MAX_ARITY = 12;

// By source too, as some apps make their functions anew with each render.
const bySource = new Map();
const byFunction = new WeakMap();
const asked = new Set();

// A bound function or a proxy shows only how many parameters it has.
function textOf(fn) {
  if (fn && !isOpaqueFunction(fn)) return sourceOf(fn).slice(0, MAX_SOURCE);
  const arity = Math.min(MAX_ARITY, Math.max(1, fn ? own(fn, "length") | 0 : 0));
  return `(${Array.from({ length: arity - 1 }, (_, i) => `arg${i + 1}, `).join("")}...rest) => {}`;
}

// Undefined until the daemon has answered.
function described(fn) {
  let found = fn && byFunction.get(fn);
  if (found) return found;
  found = bySource.get(textOf(fn));
  if (!found && asked.size < MAX_ASKED) asked.add(textOf(fn));
  else if (found && fn) byFunction.set(fn, found);
  return found;
}

// An action gives its `parameters`, or takes those of the function that it is `like`, after any `leading` ones.
function parametersOf({ parameters, like, leading = [] }) {
  const isTaken = ({ name }) => leading.some((other) => other.name === name);
  return parameters ?? [...leading, ...described(like).parameters.filter((parameter) => !isTaken(parameter))];
}

module.exports = {
  described,
  parametersOf,
  // It asks about all that are not.
  areDescribed: (actions) => actions.filter((action) => !described(action.like)).length === 0,
  asked: () => [...asked],
  learn(descriptions) {
    if (bySource.size > MAX_KNOWN) bySource.clear();
    [...asked].forEach((source, i) => i < descriptions.length && bySource.set(source, descriptions[i]));
    asked.clear();
  },
};
