// The one part that runs in the page's own world, as only there can handlers, timers and exceptions be seen. The page
// may have patched the built-ins, so it uses few, and takes them now.
const { name, scanned, getEventListeners } = require("settings");

// A timer that has fired this often is a ticker.
const MAX_REPEATS = 3;
const OVERDUE_MS = 1000;
const FRAME_MS = 16.7;
const CLICKS = ["click", "mousedown", "pointerdown", "mouseup", "dblclick"];
const INPUT = ["click", "mousedown", "pointerdown", "mouseup", "dblclick", "pointerup", "contextmenu", "auxclick"];
const EDITS = ["keydown", "keypress", "keyup", "beforeinput", "input", "change", "submit", "focusin", "drop"];
// Where React, Svelte and Solid keep the handlers that one listener at the root serves.
const PROPS = ["onClick", "onMouseDown", "onPointerDown", "onDoubleClick"];

const { apply, ownKeys } = Reflect;
const { CustomEvent, Proxy, performance } = window;
const { addEventListener, removeEventListener, dispatchEvent } = EventTarget.prototype;
const { querySelectorAll, matches } = Element.prototype;
const now = performance.now.bind(performance);
const undo = [];

function each(list, work) {
  for (let i = 0; i < list.length; i++) work(list[i], i);
}
function some(list, test) {
  for (let i = 0; i < list.length; i++) if (test(list[i])) return true;
  return false;
}
// Our listeners. The search for the app's model looks into closures, and cannot see through a proxy.
const own = new WeakSet();
function listen(target, type, handler) {
  const listener = new Proxy(handler, {});
  own.add(listener);
  apply(addEventListener, target, [type, listener, true]);
  undo[undo.length] = () => apply(removeEventListener, target, [type, listener, true]);
}
function wrap(owner, key, call) {
  const original = owner[key];
  const wrapped = (owner[key] = new Proxy(original, { apply: call }));
  undo[undo.length] = () => owner[key] === wrapped && (owner[key] = original);
}
const send = (kind, detail) => apply(dispatchEvent, performance, [new CustomEvent(`${name}.${kind}`, { detail })]);
function serve(question, work) {
  listen(performance, `${name}.${question}`, (event) => {
    try {
      send("answer", `${work(event.relatedTarget)}`);
    } catch {
      // The page must not see an error of ours. No answer is taken as "none".
    }
  });
}

// Handlers.

let reactKey;
function hasHandler(element) {
  const listeners = getEventListeners(element);
  for (const type in listeners) if (some(CLICKS, (click) => click === type)) return true;
  if (element.__click || element.$$click) return true;
  const props = reactKey && element[reactKey];
  return props ? some(PROPS, (prop) => props[prop]) : false;
}

// The selectors that jQuery's delegated handlers are for.
function delegated(element) {
  const jQuery = window["jQuery"];
  let selectors = "";
  for (let node = jQuery?._data && element; node; node = node.parentNode)
    each(jQuery._data(node, "events")?.click ?? [], ({ selector }) => {
      try {
        if (selector) selectors += (apply(matches, element, [selector]), `${selectors && ","}${selector}`);
      } catch {
        // It is one of jQuery's own selectors.
      }
    });
  return selectors;
}

serve("handlers", (root) => {
  const all = apply(querySelectorAll, root, [scanned]);
  if (!reactKey)
    each([root, all[all.length >> 1] ?? root], (element) =>
      each(
        ownKeys(element),
        (key) => typeof key === "string" && /^__react(?:Props|EventHandlers)\$/.test(key) && (reactKey = key),
      ),
    );
  const selectors = delegated(root === document.documentElement ? (document.body ?? root) : root);
  const test = (element) => hasHandler(element) || (selectors && apply(matches, element, [selectors]));
  let places = test(root) ? "-1," : "";
  each(all, (element, i) => test(element) && (places += `${i},`));
  return places;
});

serve("isHeard", (element) => {
  const hears = (listeners) => (type) => listeners[type] && some(listeners[type], ({ listener }) => !own.has(listener));
  for (let node = element; node; node = node.parentNode ?? node.host ?? node.defaultView) {
    const test = hears(getEventListeners(node));
    // The agent that reads the model listens to the window for edits.
    if (some(INPUT, test) || (node !== window && some(EDITS, test))) return true;
  }
  return false;
});

// Work that the page has put off. Each piece has the time at which its chain of timers began.

const waiting = { __proto__: null };
let fired = { __proto__: null };
let markedAt = 0;
let chain = { began: 0, until: -1 };
let transactions = 0;
let isWatching = false;
// Since the mark, the page has sent a message or posted a task, whose end cannot be seen.
let hasPosted = false;
let lastInput = null;

function finish(id) {
  const work = waiting[id];
  delete waiting[id];
  if (work?.began >= markedAt) send("news", "finished");
}

// `delayOf` is given the arguments. `prefix` keeps one kind's ids from another's.
function watchCallbacks(setter, clearers, prefix, delayOf) {
  wrap(window, setter, (original, self, values) => {
    const callback = values[0];
    if (typeof callback !== "function") return apply(original, self, values);
    const delay = delayOf(values);
    const began = now() <= chain.until ? chain.began : now();
    values[0] = function (...given) {
      if (began >= markedAt) fired[delay] = (fired[delay] ?? 0) + 1;
      chain = { began, until: Infinity };
      try {
        return apply(callback, this, given);
      } finally {
        // Code that awaited this callback runs next, and is of the same chain.
        chain.until = now() + 0.5;
        finish(prefix + id);
      }
    };
    const id = apply(original, self, values);
    waiting[prefix + id] = { began, delay, due: now() + delay };
    return id;
  });
  each(clearers, (key) =>
    wrap(window, key, (original, self, values) => {
      if (typeof values[0] === "number") finish(prefix + values[0]);
      return apply(original, self, values);
    }),
  );
}

// The browser's events do not tell a socket that the page closed from one that it lost.
function watchSockets() {
  const lost = ({ url }) => send("news", `socketLost ${url}`);
  const closed = ({ code, target }) => code > 1000 && code < 2000 && code !== 1005 && lost(target);
  wrap(WebSocket.prototype, "send", (original, socket, values) => {
    const result = apply(original, socket, values);
    if (socket.readyState > 1) lost(socket);
    else apply(addEventListener, socket, ["close", closed]);
    return result;
  });
}

function watchWork() {
  isWatching = true;
  watchSockets();
  watchCallbacks("setTimeout", ["clearTimeout", "clearInterval"], "timer ", ({ 1: delay }) => +`${delay}` || 0);
  watchCallbacks("requestAnimationFrame", ["cancelAnimationFrame"], "frame ", () => FRAME_MS);
  wrap(IDBDatabase.prototype, "transaction", (original, self, values) => {
    const transaction = apply(original, self, values);
    const id = `transaction ${transactions++}`;
    waiting[id] = { began: now(), delay: 0.5, due: now() };
    each(["complete", "abort"], (type) => apply(addEventListener, transaction, [type, () => finish(id)]));
    return transaction;
  });

  const notePost = (original, self, values) => ((hasPosted = true), apply(original, self, values));
  each([MessagePort, Worker], ({ prototype }) => wrap(prototype, "postMessage", notePost));
  wrap(window["Scheduler"].prototype, "postTask", notePost);
  // A wrapper would change who a window's message is from.
  listen(window, "message", () => (hasPosted = true));

  const noteInput = (event) => {
    chain.until = -1;
    if (!lastInput?.eventPhase && (event.isTrusted || event.type === "change")) lastInput = event;
  };
  each(INPUT, (type) => listen(window, type, noteInput));
  each(EDITS, (type) => listen(window, type, noteInput));
  // An event has a phase only while its handlers run.
  listen(window, "error", (event) => event.target === window && lastInput?.eventPhase && send("news", "threw"));
}

serve("mark", () => {
  if (!isWatching) watchWork();
  markedAt = now();
  hasPosted = false;
  chain.until = -1;
  fired = { __proto__: null };
});

// The shortest delay among the timers that have been set since the mark and are still to fire.
serve("shortest", () => {
  let shortest = Infinity;
  for (const id in waiting) {
    const { began, delay, due } = waiting[id];
    // It was cleared through a function that the page took before we wrapped it.
    if (now() > due + OVERDUE_MS) delete waiting[id];
    else if (began >= markedAt && delay < shortest && !(fired[delay] >= MAX_REPEATS)) shortest = delay;
  }
  return shortest;
});

serve("hasPosted", () => hasPosted);

serve("close", () => each(undo, (step) => step()));

// A new document is watched from its first script.
if (document.readyState === "loading") watchWork();
