// Freezes the built-ins, so that no expression can leave anything for a later one to see.
/* global Names, OPERATORS, replaceBuiltIns */
/* exported lockDown */

function lockDown() {
  for (const name of [
    "Atomics",
    "FinalizationRegistry",
    "SharedArrayBuffer",
    "WeakMap",
    "WeakRef",
    "WeakSet",
    "performance",
    "queueMicrotask",
  ]) {
    delete globalThis[name];
  }
  replaceBuiltIns();
  // These are setters, which would go on working on a frozen object.
  delete Error.prepareStackTrace;
  delete Error.stackTraceLimit;

  // Some prototypes have no global name, and are reached only through an instance.
  const generators = [function* () {}, async function* () {}];
  const iterators = [[], "", new Map(), new Set()].map((iterable) => iterable[Symbol.iterator]());
  const helpers = [[].values().map((item) => item), Iterator.from({ next() {} }), "".matchAll(/./g)];
  const joined = [Iterator.concat?.(), Iterator.zip?.([]), Iterator.zipKeyed?.({})];
  const reached = new Names([
    globalThis,
    OPERATORS,
    async () => {},
    ...generators,
    ...iterators,
    ...helpers,
    ...joined,
  ]);
  for (const object of reached) {
    if (Object(object) !== object) continue;
    Object.freeze(object);
    reached.add(Object.getPrototypeOf(object));
    for (const name of Reflect.ownKeys(object)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(object, name);
      reached.add(value).add(get).add(set);
    }
  }
}
