// Runs the modules of `inapp`. nsp_server/probes/v8/bundle.py hands them in, each as a function.
module.exports = function load(modules, settings, getEventListeners) {
  // A page may have replaced the built-ins, or use their names for things of its own. A new frame has the real ones.
  function builtins() {
    const { Array, Date, JSON, Map, Math, Object, Reflect, Set, WeakMap, WeakRef, WeakSet } = globalThis;
    const relied = () => [
      Array.from,
      Array.isArray,
      Date.now,
      JSON.parse,
      JSON.stringify,
      Map.prototype.get,
      Map.prototype.set,
      Math.min,
      Object.assign,
      Object.entries,
      Object.values,
      Object.getOwnPropertyDescriptor,
      Object.getOwnPropertyNames,
      Object.getPrototypeOf,
      Object.keys,
      Reflect.apply,
      Set.prototype.has,
      WeakMap.prototype.get,
      WeakRef,
      WeakSet.prototype.has,
      Function.prototype.toString,
    ];
    try {
      if (relied().every((fn) => `${fn}`.includes("[native code]"))) return globalThis;
    } catch {
      // One of them is missing altogether.
    }
    if (settings.isNode) return process[Symbol.for("nsp.node")].require("node:vm").runInNewContext("globalThis");
    if (!settings.isPage) return globalThis;
    const frame = document.documentElement.appendChild(document.createElement("iframe"));
    const names = "Array Date Function JSON Map Math Object Reflect Set WeakMap WeakRef WeakSet".split(" ");
    const kept = { __proto__: null };
    for (let i = 0; i < names.length; i++) kept[names[i]] = frame.contentWindow[names[i]];
    frame.remove();
    return kept;
  }

  const realm = builtins();
  const loaded = { __proto__: null, settings: { exports: { ...settings, getEventListeners } } };
  function require(name) {
    if (!loaded[name]) modules[name](require, (loaded[name] = {}), realm);
    return loaded[name].exports;
  }
  return require("agent");
};
