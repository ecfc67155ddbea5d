// Tells the daemon that the state may have changed, once per capture.
const { attempt } = require("reflect");

// Zone.js replaces the global.
const NativePromise = /** @type {PromiseConstructor} */ ((async () => {})().constructor);

let hasChanged = false;
let answer;
let subscriptions = new Map();

function announce() {
  hasChanged = true;
  answer?.();
  answer = undefined;
}

// `wanted` maps each store to a function that subscribes to it and returns the way to stop.
function listenTo(wanted) {
  const kept = new Map();
  for (const [store, subscribe] of wanted) {
    kept.set(store, subscriptions.has(store) ? subscriptions.get(store) : attempt(() => subscribe(store, announce)));
    subscriptions.delete(store);
  }
  for (const stop of subscriptions.values()) attempt(stop);
  subscriptions = kept;
}

// Frameworks draw in a task of their own. A hidden tab's timers are slow, and its messages are not.
const nextTask = () =>
  new NativePromise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });

module.exports = {
  NativePromise,
  nextTask,
  listenTo,
  announce,
  next: () => new NativePromise((resolve) => (hasChanged ? resolve() : (answer = resolve))),
  reset: () => (hasChanged = false),
};
