// The document as a tree of nodes. A refresh visits only the elements that have changed, and those around them.
const { CONTROL, INLINE, describe, liveState } = require("describe");
const { childrenOf, closedRoots, parentOf, shadowOf } = require("dom");
const { BUTTON_TEXT, buttonText, findLabels } = require("names");
const page = require("page");
const { OPERABLE, roleOf } = require("roles");
const { maxNodes } = require("settings");
const { GONE, HIDDEN, SHOWN, isAsItWas, readStyle } = require("styles");

const MAX_DEPTH = 900;
// Some changes give no sign, such as a new click handler. All is read again once that costs this share of the time.
const REREAD_SHARE = 0.01;
const [CLEAN, ITSELF, DEEP] = [0, 1, 2];
const NO_CONTENT = new Set("audio canvas iframe frame img input object embed select textarea video".split(" "));
const NEVER_SHOWN = new Set("head script style template noscript link meta title defs symbol desc".split(" "));
const FRAMES = new Set(["iframe", "frame", "object", "embed"]);
const MAY_HOST = /^(?:div|span|p|section|article|aside|main|nav|header|footer|blockquote|body|h\d)$|-/;

class Record {
  // As the last refresh left it, and as the daemon has it.
  node = null;
  sent = null;
  parent = null;
  children = [];
  dirt = DEEP;
  sight = GONE;
  field = null;
  state = "";
  shadow = undefined;
  // It was asked for by a selector, so it is a node even if it is empty or hidden.
  isPinned = false;
  // It has been offered to the daemon, to look for a closed shadow root.
  wasOffered = false;
  hasHandler = false;
  hasControls = false;

  constructor(element, id) {
    this.element = element;
    this.id = id;
    this.tag = element instanceof HTMLFormElement ? "form" : element.localName;
  }
}

const isSame = (a, b) => a.length === b.length && a.every((each, i) => each === b[i]);
const isSameNode = (a, b) =>
  a[2] === b[2] &&
  a[3] === b[3] &&
  a[4] === b[4] &&
  isSame(a[1], b[1]) &&
  JSON.stringify(a[5]) === JSON.stringify(b[5]);

class Tree {
  records = new WeakMap();
  // The records that are in the tree, by id.
  live = new Map();
  roots = new Set();
  frames = new Set();
  // Elements that may have a closed shadow root, and frames, which only the daemon can look into.
  offers = new Set();
  isCut = false;
  #unsent = new Set();
  #dropped = [];
  // The records whose names rest on an element, and those that rest on something that cannot be watched.
  #readers = new WeakMap();
  #volatile = new Set();
  #handlers = new Set();
  #top = null;
  #rereadAt = 0;

  // Ids begin after `base`. `watch` is given the document and each shadow root.
  constructor(base, watch) {
    this.lastId = base + 1;
    this.watch = watch;
  }

  get top() {
    return this.#top;
  }

  recordOf(element) {
    let record = this.records.get(element);
    if (!record) this.records.set(element, (record = new Record(element, ++this.lastId)));
    return record;
  }

  // Says that a node has changed. With `isDeep`, so may all that is in it.
  touch(node, isDeep = false) {
    const start = node instanceof ShadowRoot ? node.host : node.nodeType === Node.ELEMENT_NODE ? node : parentOf(node);
    for (let element = start; element; element = parentOf(element)) {
      this.#soil(this.records.get(element), isDeep && element === start ? DEEP : ITSELF);
      for (const reader of this.#readers.get(element) ?? []) this.#soil(reader, ITSELF);
      this.#readers.delete(element);
    }
  }

  // With `isThorough`, it also finds the changes that no mutation tells of: those of style, and of fields' values.
  refresh(isThorough) {
    const began = performance.now();
    if (!document.documentElement) return;
    const top = this.recordOf(document.documentElement);
    if (top !== this.#top && this.#top) this.#forget(this.#top);
    this.#top = top;
    this.#enter(document);
    if (isThorough && began >= this.#rereadAt) top.dirt = DEEP;
    else if (isThorough && top.dirt !== DEEP) this.#sweep();
    if (top.dirt === CLEAN) return;
    const isWhole = top.dirt === DEEP;
    if (isWhole) this.isCut = false;
    for (const root of this.roots) if (!root.isConnected) this.roots.delete(root);
    for (const record of this.#volatile) this.#soil(record, ITSELF);
    this.#volatile.clear();
    for (let known = 0; top.dirt !== CLEAN; ) {
      known = this.roots.size;
      for (const field of findLabels(this.roots)) this.touch(field);
      this.#visit(top, null, false, false, 0);
      // The shadow roots that this visit found have labels too.
      if (this.roots.size > known) for (const field of findLabels(this.roots)) this.touch(field);
    }
    for (const [parent, child] of this.#dropped.splice(0)) if (child.parent === parent) this.#forget(child);
    this.#handlers.clear();
    if (isWhole) this.#rereadAt = began + (performance.now() - began) / REREAD_SHARE;
  }

  // The nodes that the daemon does not have, or all of them.
  take(isFull) {
    const nodes = [];
    for (const record of isFull ? this.live.values() : this.#unsent) {
      if (record.node && !this.frames.has(record)) nodes.push(record.node);
      record.sent = record.node;
    }
    this.#unsent.clear();
    return nodes;
  }

  // A frame that has been moved is another frame.
  offerAgain(element) {
    const record = this.records.get(element);
    if (this.frames.has(record)) this.offers.add(record);
  }

  adopt(root) {
    closedRoots.set(root.host, root);
    this.touch(root.host, true);
  }

  #soil(record, dirt) {
    if (!record) return;
    record.dirt = Math.max(record.dirt, dirt);
    for (let each = record.parent; each?.dirt === CLEAN; each = each.parent) each.dirt = ITSELF;
  }

  #enter(root) {
    if (this.roots.has(root)) return;
    this.roots.add(root);
    this.watch(root);
  }

  #sweep() {
    for (const record of this.live.values()) {
      if (!isAsItWas(record) || (record.mayHost && record.shadow !== shadowOf(record.element)))
        this.touch(record.element, true);
      else if (record.field && record.state !== liveState(record.field)) this.touch(record.field);
    }
  }

  #forget(record) {
    this.live.delete(record.id);
    for (const set of [this.#unsent, this.#volatile, this.frames]) set.delete(record);
    // A frame that is put back is another frame.
    if (this.offers.delete(record) || FRAMES.has(record.tag)) record.wasOffered = false;
    for (const child of record.children) if (child.parent === record) this.#forget(child);
    Object.assign(record, { node: null, sent: null, parent: null, children: [], dirt: DEEP });
  }

  #visit(record, parent, isDeep, areHandlersKnown, depth) {
    if (record.parent !== parent) {
      // The daemon drops what its parent no longer lists, so one that has moved is sent anew.
      if (record.parent) this.#forget(record);
      record.parent = parent;
    }
    isDeep ||= record.dirt === DEEP;
    if (!isDeep && record.dirt === CLEAN) return;
    record.dirt = CLEAN;
    const { element, tag } = record;
    if (isDeep) {
      this.live.set(record.id, record);
      readStyle(record, parent);
      if (record.sight !== GONE) {
        if (!areHandlersKnown) page.findHandlers(element, this.#handlers);
        record.hasHandler = this.#handlers.has(element);
        record.role = roleOf(element, tag);
        record.isInButton =
          parent !== null && (parent.isInButton || parent.role === "button" || parent.role === "link");
        record.isInControl = parent !== null && (parent.isInControl || OPERABLE.has(parent.role));
        record.mayHost = MAY_HOST.test(tag);
      }
    }
    const content = this.#content(record, isDeep, depth);
    let node = null;
    if (record.sight === GONE || record.sight === HIDDEN) {
      record.field = null;
      if (content.length || record.isPinned || !parent)
        node = [record.id, content, "", record.isInline ? INLINE : 0, "", null];
    } else {
      node = [record.id, content, ...describe(record, (source) => this.#noteReader(source, record))];
      const isEmpty = !content.length && !node[2] && record.isInline;
      if (isEmpty && !record.isPinned && !FRAMES.has(tag)) node = null;
    }
    if (FRAMES.has(tag) && node && record.sight === SHOWN) this.frames.add(record);
    else if (FRAMES.has(tag)) this.frames.delete(record);
    if (node && record.node && isSameNode(node, record.node) && !FRAMES.has(tag)) return;
    record.node = node;
    this.#unsent.add(record);
  }

  #content(record, isDeep, depth) {
    const { element, tag } = record;
    const [content, children] = [[], []];
    let controls = 0;
    const isOpen = record.sight !== GONE && !NO_CONTENT.has(tag);
    const hasText = record.sight === SHOWN && !(tag === "details" && !element.open);
    if (record.sight !== GONE) this.#offer(record);
    if (tag === "br" && hasText) content.push("\n");
    if (tag === "input" && hasText && element.type in BUTTON_TEXT) content.push(buttonText(element));
    for (const child of isOpen ? childrenOf(element) : (record.pinnedInside ?? [])) {
      if (child.nodeType === Node.TEXT_NODE) {
        if (hasText) addText(content, child.data, record, children.at(-1));
      } else if (child.nodeType === Node.ELEMENT_NODE && !NEVER_SHOWN.has(child.localName)) {
        if (depth > MAX_DEPTH || (this.live.size >= maxNodes && !this.records.get(child)?.parent)) {
          this.isCut = true;
          continue;
        }
        const inner = this.recordOf(child);
        this.#visit(inner, record, isDeep, isDeep && !record.shadow && tag !== "slot", depth + 1);
        children.push(inner);
        if (!inner.node) continue;
        if (!inner.isInline && content.at(-1) === " ") content.pop();
        content.push(inner.id);
        if (inner.hasControls || inner.node[3] & CONTROL) controls++;
      }
    }
    record.hasControls = controls > 0;
    // A wrapper of one control is that control.
    record.isOneControl = controls === 1 && content.every((each) => each === " " || isControlOnly(this.live.get(each)));
    if (record.children.length && !isSame(children, record.children)) {
      const kept = new Set(children);
      for (const child of record.children) if (!kept.has(child)) this.#dropped.push([record, child]);
    }
    record.children = children;
    return content;
  }

  #offer(record) {
    if (record.mayHost && (record.shadow = shadowOf(record.element))) return this.#enter(record.shadow);
    const isCustom = record.mayHost && record.tag.includes("-");
    if (isCustom ? !record.element.matches(":defined") : !record.mayHost && !FRAMES.has(record.tag)) return;
    // A shadow root that came later shows as an element with a size and nothing in it.
    const state = !isCustom && !record.element.firstChild && record.element.offsetHeight > 0 ? "filled" : "new";
    if (record.wasOffered !== state && record.wasOffered !== "filled") this.offers.add(record);
    if (record.wasOffered !== "filled") record.wasOffered = state;
  }

  #noteReader(source, record) {
    if (!source) this.#volatile.add(record);
    else this.#readers.set(source, (this.#readers.get(source) ?? new Set()).add(record));
  }
}

const isControlOnly = (record) => Boolean(record?.node[3] & CONTROL || record?.isOneControl);

function addText(content, data, record, before) {
  const spaces = /[\t\n\r\f]| {2}/.test(data) ? getComputedStyle(record.element).whiteSpaceCollapse : "preserve";
  const text = spaces === "collapse" ? data.replace(/[ \t\n\r\f]+/g, " ") : data;
  const last = content.at(-1);
  if (typeof last === "string")
    content[content.length - 1] += last.endsWith(" ") && spaces === "collapse" ? text.replace(/^ /, "") : text;
  else if (text === " " ? (last === undefined ? record.isInline : before.isInline || !before.node) : text)
    content.push(text);
}

module.exports = { Tree, isSame };
