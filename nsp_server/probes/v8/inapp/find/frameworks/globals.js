// Globals that the platform did not put there, top-level `let` and `const` included.
const { isOffered } = require("act/methods");
const { adapterOf } = require("read/adapters/index");
const { touch } = require("wire/hangs");
const { camel, isMadeUp } = require("keys");
const { field } = require("read/view");
const { attempt, hasMethods, isFunction, isNative, isObject, isReference, own, peek } = require("reflect");

const PLATFORM = new Set(
  `window self top parent frames document location chrome global globalThis process performance crypto navigator fetch
  atob btoa structuredClone queueMicrotask setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate
  localStorage sessionStorage requestAnimationFrame cancelAnimationFrame`.split(/\s+/),
);
// A function with this many properties is a library's whole interface, as jQuery is.
const MANY_STATICS = 8;

let lexicals = {};

const isLibrary = (value) =>
  hasMethods(value, "noConflict") ||
  (isFunction(value) &&
    Object.keys(value).length >= MANY_STATICS &&
    Boolean(own(value, "version") ?? own(value, "fn")));

function offer(path, get, owner, found) {
  const name = path.at(-1);
  const value = attempt(get);
  if (isReference(value) && !touch(value)) return found.state({ id: path.join("."), source: "global", path, get });
  const adapter = isReference(value) && attempt(() => adapterOf(value));
  if (adapter?.isPlatform || adapter?.isInternal || (isFunction(value) && isNative(value))) return;
  if (isLibrary(value)) return found.seed(value, { isLibrary: true });
  found.seed(value, name.startsWith("__") ? { get, isLibrary: true } : { path, get });
  if (isFunction(value) && !adapter) {
    const bind = () => (isFunction(get()) ? (...values) => Reflect.apply(get(), owner, values) : undefined);
    const origin = Object.keys(value).length ? "library" : "model";
    if (isOffered(name, value)) found.action({ path, like: value, bind, origin });
  } else if (!isMadeUp(name) || (isObject(value) && !peek(value, "prototype"))) {
    found.state({ id: path.join("."), source: "global", path, get });
  }
}

function find({ windows }, found) {
  for (const window of windows) {
    const frame = window === globalThis ? [] : [camel(window.name || window.frameElement.id || "frame") || "frame"];
    for (const name of Object.keys(window)) {
      const getter = Object.getOwnPropertyDescriptor(window, name).get;
      if (PLATFORM.has(name) || /^\d+$/.test(name) || (getter && attempt(() => field(window, name)) === undefined))
        continue;
      attempt(() =>
        offer([...frame, name], getter ? () => field(window, name) : () => own(window, name), window, found),
      );
    }
  }
  for (const [name, get] of Object.entries(lexicals))
    attempt(() => offer([name], () => attempt(get), undefined, found));
}

module.exports = {
  find,
  count: () => Object.keys(globalThis).length,
  learnLexicals: (getters) => (lexicals = getters),
};
