// A proxy cannot be told from an object, and its trap may never return. The daemon then stops the agent, which
// leaves that object alone from then on. A busy machine can stop it anywhere, so one stop proves nothing.
const { builtinOf } = require("read/builtins");

const MAX_STOPS = 3;

const stops = new WeakMap();
const endless = new WeakSet();
let touching = null;
let hasEndless = false;

// To be called before looking into an object. False if it is known to hang.
function touch(object) {
  touching = object;
  return !(hasEndless && endless.has(object));
}

// Looks again at the object that the agent was stopped in. The daemon allows this little time, and the object is
// cleared only if the look ends.
function retry(look) {
  const suspect = touching;
  if (!suspect) return;
  hasEndless = true;
  endless.add(suspect);
  stops.set(suspect, (stops.get(suspect) ?? 0) + 1);
  look(suspect);
  // What hangs may lie just below it. A large `Map` is only slow.
  if (stops.get(suspect) < MAX_STOPS || builtinOf(suspect)?.isCollection) endless.delete(suspect);
}

module.exports = { retry, suspect: () => touching, touch, note: (object) => (touching = object) };
