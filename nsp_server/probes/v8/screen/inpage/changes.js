// Hears of changes to the document, and tells the tree and whoever waits for one.
const { Exposure } = require("exposure");
const { isSame } = require("records");
const { Tree } = require("tree");

// These come with no mutation. The first change what a selector matches, or a field. The others may restyle anything.
const STATE_SIGNS =
  "input change reset invalid focusin focusout pointerover pointerout pointerdown pointerup keydown scroll";
const STYLE_SIGNS = "beforetoggle transitionend animationend load fullscreenchange";
const EVERYTHING = { subtree: true, childList: true, characterData: true, attributeOldValue: true };
// Past this many in one go, it is quicker to read everything.
const MAX_MUTATIONS = 5000;
const SLOW_SWEEP_MS = 1;
const AHEAD_MS = 20;
// Reading the style rules is followed by this many times its length in rest.
const RULES_REST = 400;

const stop = new AbortController();
const observer = new MutationObserver(note);
const movedAt = new WeakMap();
const state = { tree: null, base: null, startedAt: 0, count: 0, onChange: null };
// Kept until the next refresh, so that a page that nobody reads pays little.
let touched = new Map();
// By element, what its attributes were. One that is set back, or to what it was, has changed nothing.
const formerly = new Map();
let isOverrun = false;
let last = { sheets: [], rest: [] };
let upkeep = 0;
let rulesRestedAt = 0;

function announce() {
  const { onChange } = state;
  state.onChange = null;
  onChange?.();
}

function exposed() {
  if (state.tree) state.tree.mayBeExposed = true;
  announce();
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

const sheetsOf = ({ roots }) => [...roots].flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);

function rulesIn(sheet) {
  try {
    return sheet.cssRules.length;
  } catch {
    // It is of another origin.
    return 0;
  }
}

// Notices when a style may have changed with no event yet.
function compareSurroundings(tree) {
  const sheets = sheetsOf(tree).flatMap((sheet) => [sheet, sheet.disabled, sheet.media.mediaText, rulesIn(sheet)]);
  const animations = document.getAnimations();
  const isAnimated = animations.some(({ playState }) => playState === "running");
  const rest = [innerWidth, innerHeight, location.hash, animations.length, isAnimated && performance.now()];
  const hasOtherRules = !isSame(sheets, last.sheets);
  if (hasOtherRules) tree.exposure = null;
  tree.mayBeRestyled ||= hasOtherRules || !isSame(rest, last.rest);
  last = { sheets, rest };
}

// On a large page, routine work is done between captures, so that a client that keeps reading never waits for it.
function planUpkeep(tree) {
  if (upkeep || tree.sweepMs < SLOW_SWEEP_MS) return;
  const dueAt = Math.min(tree.dueAt - AHEAD_MS, tree.exposure ? Infinity : rulesRestedAt);
  upkeep = setTimeout(
    () => {
      if (state.tree === tree) refresh(true, 2 * AHEAD_MS);
      const began = performance.now();
      if (state.tree === tree && began >= rulesRestedAt) {
        tree.exposure = new Exposure(sheetsOf(tree));
        if (!tree.exposure.isTotal) for (const record of tree.live.values()) tree.exposure.has(record);
        rulesRestedAt = began + (performance.now() - began) * RULES_REST;
      }
      upkeep = 0;
    },
    Math.max(AHEAD_MS, dueAt - performance.now()),
  );
}

function note(mutations) {
  if (!mutations.length) return;
  const now = performance.now();
  for (const { target, type, attributeName, attributeNamespace, oldValue } of mutations) {
    if (attributeName === "style") movedAt.set(target, now);
    if (isOverrun) continue;
    if (type !== "attributes" || attributeNamespace) touched.set(target, type === "attributes" || touched.get(target));
    else if (!formerly.get(target)?.has(attributeName))
      formerly.set(target, (formerly.get(target) ?? new Map()).set(attributeName, oldValue));
  }
  isOverrun ||= touched.size + formerly.size > MAX_MUTATIONS;
  state.count++;
  if (mutations.every(isRewording)) announce();
  else exposed();
}

function watch(root) {
  observer.observe(root, EVERYTHING);
  const options = { capture: true, passive: true, signal: stop.signal };
  for (const type of STATE_SIGNS.split(" ")) root.addEventListener(type, exposed, options);
  for (const type of STYLE_SIGNS.split(" ")) root.addEventListener(type, restyled, options);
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

// Routine work that has only just fallen due is left to the upkeep, if that is on its way.
function refresh(isThorough, aheadMs = upkeep ? -5 * AHEAD_MS : 0) {
  note(observer.takeRecords());
  const { tree } = state;
  for (const [element, attributes] of formerly)
    for (const [name, old] of attributes)
      if (Element.prototype.getAttribute.call(element, name) !== old) touched.set(element, true);
  formerly.clear();
  if (isOverrun) touched = new Map([[document.documentElement ?? document, true]]);
  for (const [node, isDeep] of touched) tree.touch(node, isDeep);
  touched.clear();
  isOverrun = false;
  if (isThorough) compareSurroundings(tree);
  tree.refresh(isThorough, aheadMs);
  if (isThorough) planUpkeep(tree);
  return tree;
}

function close() {
  observer.disconnect();
  stop.abort();
  state.tree = null;
}

module.exports = { close, movedAt, refresh, signal: stop.signal, start, state, watch };
