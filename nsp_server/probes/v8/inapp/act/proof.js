// Shows that a function only reads. V8 can run a call and stop it before its first side effect, but that speaks for
// one call alone. So a function that passes a trial is offered as a read, and every call of it is run that way.
const { described, parametersOf } = require("act/functions");
const { sourceOf } = require("reflect");

// A trial makes V8 discard the function's compiled code, so few are held.
const MAX_TRIALS = 100;
const REST = 100;
const ASKS = /^(?:get|is|has|can|find|list|count|search|select|lookup|total|query|filter)(?![a-z])/;
const SAMPLES = { string: "", number: 0, boolean: false, object: {}, array: [] };

// By name and source, as some apps make their functions anew with each render.
const verdicts = new Map();
let pending = [];
let plannedAt = 0;
let restedAt = 0;

const idOf = ({ name, like }) => `${name} ${like ? sourceOf(like).slice(0, 2000) : ""}`;

// With made-up arguments, a writer often finds nothing to do, and would pass.
function deservesTrial({ path, like }) {
  const { may_be_read: mayBeRead, may_write: mayWrite } = described(like);
  return mayBeRead && (ASKS.test(path.at(-1)) || !mayWrite);
}

// The calls that the daemon is to try.
function plan(actions) {
  pending = [];
  plannedAt = Date.now();
  for (const action of plannedAt < restedAt ? [] : actions) {
    if (verdicts.size >= MAX_TRIALS) break;
    if (verdicts.has(idOf(action)) || !deservesTrial(action)) continue;
    verdicts.set(idOf(action), false);
    pending.push(action);
  }
  return pending.map((action) => {
    const [call, samples] = [action.bind(), parametersOf(action).map(({ type_name }) => SAMPLES[type_name])];
    return () => void call(...samples);
  });
}

module.exports = {
  plan,

  isProven: (action) => verdicts.get(idOf(action)) === true,
  // Those that the daemon had no time for are tried after a rest.
  learn(passed) {
    pending.forEach((action, i) =>
      i < passed.length ? verdicts.set(idOf(action), passed[i]) : verdicts.delete(idOf(action)),
    );
    if (passed.length < pending.length) restedAt = Date.now() + REST * (Date.now() - plannedAt);
    pending = [];
  },
  revoke: (action) => verdicts.set(idOf(action), false),
};
