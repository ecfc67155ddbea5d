// Hears of changes to the document, and tells the tree and whoever waits for one.
const { Tree } = require("tree");

// These restyle elements or change fields, with no mutation.
const SIGNS = [
  "input",
  "change",
  "focusin",
  "focusout",
  "pointerover",
  "toggle",
  "transitionend",
  "animationend",
  "load",
];
const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };
// Past this many in one go, it is quicker to read everything.
const MAX_MUTATIONS = 5000;

const stop = new AbortController();
const observer = new MutationObserver(note);
const movedAt = new WeakMap();
const state = { tree: null, base: null, startedAt: 0, count: 0, onChange: null };
// Kept until the next refresh, so that a page that nobody reads pays little.
let touched = new Map();
let isOverrun = false;

function announce() {
  const { onChange } = state;
  state.onChange = null;
  onChange?.();
}

function note(mutations) {
  if (!mutations.length) return;
  const now = performance.now();
  for (const { target, type, attributeName } of mutations) {
    if (attributeName === "style") movedAt.set(target, now);
    if (!isOverrun) touched.set(target, type === "attributes" || touched.get(target));
  }
  isOverrun ||= touched.size > MAX_MUTATIONS;
  state.count++;
  announce();
}

function watch(root) {
  observer.observe(root, EVERYTHING);
  const options = { capture: true, passive: true, signal: stop.signal };
  for (const type of SIGNS) root.addEventListener(type, announce, options);
  root.addEventListener("slotchange", ({ target }) => note([{ target }]), options);
  // `:user-invalid` begins to match at these.
  for (const type of ["invalid", "focusout"])
    root.addEventListener(type, ({ target }) => touched.set(target, touched.get(target)), options);
  root.addEventListener("load", ({ target }) => state.tree?.offerAgain(target), options);
  if (root === document) addEventListener("resize", announce, options);
}

// A page that comes back from the browser's cache is given a new base.
function start(base) {
  if (state.base === base) return;
  state.base = base;
  state.tree = new Tree(base, watch);
  state.startedAt = performance.now();
}

function refresh(isThorough) {
  note(observer.takeRecords());
  const { tree } = state;
  if (isOverrun) touched = new Map([[document.documentElement ?? document, true]]);
  for (const [node, isDeep] of touched) tree.touch(node, isDeep);
  touched.clear();
  isOverrun = false;
  tree.refresh(isThorough);
  return tree;
}

function close() {
  observer.disconnect();
  stop.abort();
  state.tree = null;
}

module.exports = { close, movedAt, refresh, signal: stop.signal, start, state, watch };
