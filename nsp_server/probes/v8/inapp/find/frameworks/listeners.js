// Event listeners, and what scripts have put on elements. The search goes on from there through their closures.
const { attempt, isFunction, own, peek } = require("reflect");
const { getEventListeners } = require("settings");

const MAX_ELEMENTS = 3000;
// These lead only into trees that their own finders read.
const FRAMEWORKS = /^__react(?:Fiber|Container|Internal)|^_reactListening|^(?:_vnode|__vue|__k$|__ng)/;

const isListening = (target, type, fn) => () =>
  target.isConnected !== false && Boolean(getEventListeners(target)[type]?.some(({ listener }) => listener === fn));
const propertyOf =
  (element, ...names) =>
  () =>
    element.isConnected ? peek(element, ...names) : undefined;

function seed({ windows, trees, elements, expandos }, found) {
  // Fields and buttons first, as their listeners are the app's own.
  const isControl = (element) => /^(?:input|form|button|textarea|select|canvas)$/.test(element.localName);
  const targets = [
    ...elements.filter(isControl).slice(0, MAX_ELEMENTS),
    ...trees,
    ...windows,
    ...elements.slice(0, MAX_ELEMENTS),
  ];
  for (const target of new Set(targets)) {
    const element = target.nodeType === 1 ? target : undefined;
    for (const listeners of Object.values(attempt(() => getEventListeners(target)) ?? {})) {
      for (const { listener, type } of listeners)
        found.seed(listener, { element, isNear: true, isLive: isListening(target, type, listener) });
    }
    // Svelte keeps delegated handlers under a symbol.
    for (const symbol of element ? Object.getOwnPropertySymbols(element) : [])
      found.seed(own(element, symbol), { element, isNear: true, get: propertyOf(element, symbol) });
  }
  for (const [element, name] of expandos.slice(0, 5 * MAX_ELEMENTS)) {
    const value = own(element, name);
    if (name.startsWith("__reactProps")) {
      for (const [prop, handler] of Object.entries(value))
        if (isFunction(handler)) found.seed(handler, { element, get: propertyOf(element, name, prop) });
    } else if (!FRAMEWORKS.test(name))
      found.seed(value, { element, name, isNear: true, get: propertyOf(element, name) });
  }
}

// Listing listeners is slow, and only a search needs them.
module.exports = { find: (site, found) => (found.seedMore = () => seed(site, found)) };
