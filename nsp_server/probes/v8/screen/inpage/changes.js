// Hears of changes to the document, and tells the tree and whoever waits for one.
const { Tree } = require("tree");

// These restyle elements or change fields, with no mutation.
const SIGNS = (
  "input change reset invalid focusin focusout pointerover pointerout pointerdown pointerup keydown beforetoggle " +
  "transitionend animationend load scroll fullscreenchange"
).split(" ");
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
let lastSurroundings = "";

function announce() {
  const { onChange } = state;
  state.onChange = null;
  onChange?.();
}

function restyled() {
  if (state.tree) state.tree.mayBeRestyled = true;
  announce();
}

// One text put in place of another changes no other element's style.
function isRewording({ type, target, addedNodes, removedNodes }) {
  const isText = (nodes) => nodes.length === 1 && nodes[0].nodeType === Node.TEXT_NODE;
  return type === "characterData"
    ? target.length > 0
    : type === "childList" && isText(addedNodes) && isText(removedNodes);
}

// Differs when a style may have changed with no event yet.
function surroundings() {
  const sheets = [...state.tree.roots].flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
  const sizeOf = (sheet) => (sheet.disabled ? -1 : sheet.href ? 0 : sheet.cssRules.length);
  const isAnimated = document.getAnimations().some(({ playState }) => playState === "running");
  return `${sheets.map(sizeOf)} ${innerWidth} ${innerHeight} ${location.hash} ${isAnimated && performance.now()}`;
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
  if (mutations.every(isRewording)) announce();
  else restyled();
}

function watch(root) {
  observer.observe(root, EVERYTHING);
  const options = { capture: true, passive: true, signal: stop.signal };
  for (const type of SIGNS) root.addEventListener(type, restyled, options);
  root.addEventListener("slotchange", ({ target }) => note([{ target }]), options);
  // `:user-invalid` begins to match at these.
  for (const type of ["invalid", "focusout"])
    root.addEventListener(type, ({ target }) => touched.set(target, touched.get(target)), options);
  root.addEventListener("load", ({ target }) => state.tree?.offerAgain(target), options);
  if (root === document) addEventListener("resize", restyled, options);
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
  if (isThorough && lastSurroundings !== (lastSurroundings = surroundings())) tree.mayBeRestyled = true;
  tree.refresh(isThorough);
  return tree;
}

function close() {
  observer.disconnect();
  stop.abort();
  state.tree = null;
}

module.exports = { close, movedAt, refresh, signal: stop.signal, start, state, watch };
