// A function's source does not always show that it will call an argument: a wrapper or a bound function only hands it
// on. If that argument was left out, Node would end the app later, when nothing of NSP's is there to catch the error.
const { attempt, isPlain, isObject } = require("reflect");
const { isNode } = require("settings");
const { NativePromise } = require("wire/changes");

const WATCH_MS = 300_000;
const NO_FUNCTION = /is not a function|must be (?:of type|a) function/;

// The latest call that may lack a function.
let latest = null;

// Node tells this first, and only then decides whether to exit. Any other error takes its usual course.
function onUncaught(error) {
  if (Date.now() > latest.until || !attempt(() => error.name === "TypeError" && NO_FUNCTION.test(error.message)))
    return;
  try {
    process.setUncaughtExceptionCaptureCallback(() => process.setUncaughtExceptionCaptureCallback(null));
  } catch {
    // The app uses domains, or has such a callback itself.
    process.once("uncaughtException", () => {});
  }
  latest.fail(error);
  process.emitWarning(`NSP kept the app running, as its call of ${latest.name} may lack a callback: ${error.stack}`);
}

// `count` is how many parameters the action has. An object may lack a function too.
function survivable(call, name, values, count) {
  const mayLack =
    values.length < count || values.some((value) => value === undefined || (isObject(value) && isPlain(value)));
  if (!isNode || !mayLack) return call;
  return () => {
    if (!latest) process.on("uncaughtExceptionMonitor", onUncaught);
    const watched = (latest = { name, until: Date.now() + WATCH_MS, fail: /** @type {Function} */ (() => {}) });
    const result = call();
    if (!(result instanceof NativePromise)) return result;
    return new NativePromise((resolve, reject) => {
      watched.fail = reject;
      result.then(resolve, reject);
    });
  };
}

module.exports = { survivable };
