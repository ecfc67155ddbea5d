// A proxy cannot be told from an object, and its trap may never return. The daemon then stops the agent, which
// leaves that object alone from then on. A busy machine can stop it anywhere, so it takes two stops to be sure.
const suspects = new WeakSet();
const endless = new WeakSet();
let touching = null;
let hasEndless = false;

// To be called before looking into an object. False if it is known to hang.
function touch(object) {
  touching = object;
  return !(hasEndless && endless.has(object));
}

function blame() {
  if (!touching) return;
  hasEndless ||= suspects.has(touching);
  (suspects.has(touching) ? endless : suspects).add(touching);
}

module.exports = { blame, touch, note: (object) => (touching = object) };
