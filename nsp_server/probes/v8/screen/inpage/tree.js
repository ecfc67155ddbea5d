// The document as a tree of nodes. A refresh visits only the elements that have changed, and those around them.
const { CONTROL, INLINE, describe, liveState } = require("describe");
const { childrenOf, closedRoots, parentOf, shadowOf } = require("dom");
const { BUTTON_TEXT, buttonText, findLabels } = require("names");
const page = require("page");
const { CLEAN, DEEP, INSIDE, ITSELF, Record, isSame, isSameNode } = require("records");
const { OPERABLE, roleOf } = require("roles");
const { maxNodes } = require("settings");
const { GONE, HIDDEN, SHOWN, isAsItWas, readStyle } = require("styles");

const MAX_DEPTH = 900;
// Some changes give no sign, such as a new click handler. All is read again once that costs this share of the time.
const REREAD_SHARE = 0.01;
const MAX_UNSWEPT_MS = 500;
const NO_CONTENT = new Set("audio canvas iframe frame img input object embed select textarea video".split(" "));
const NEVER_SHOWN = new Set("head script style template noscript link meta title defs symbol desc".split(" "));
const FRAMES = new Set(["iframe", "frame", "object", "embed"]);
const MAY_HOST = /^(?:div|span|p|section|article|aside|main|nav|header|footer|blockquote|body|h\d)$|-/;

class Tree {
  records = new WeakMap();
  // The records that are in the tree, by id.
  live = new Map();
  roots = new Set();
  frames = new Set();
  // Elements that may have a closed shadow root, and frames, which only the daemon can look into.
  offers = new Set();
  isCut = false;
  // Since the last sweep, something has happened that may restyle any element; or only those that `exposure` has.
  mayBeRestyled = false;
  mayBeExposed = false;
  exposure = null;
  sweepMs = 0;
  #fields = new Set();
  #hosts = new Set();
  #sweepAt = 0;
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

  // When a refresh will next have to look at every element.
  get dueAt() {
    return Math.min(this.#sweepAt, this.#rereadAt);
  }

  recordOf(element) {
    let record = this.records.get(element);
    if (!record) this.records.set(element, (record = new Record(element, ++this.lastId)));
    return record;
  }

  // Says that a node has changed. With `isDeep`, so may all that is in it.
  touch(node, isDeep = false) {
    const start = node instanceof ShadowRoot ? node.host : node.nodeType === Node.ELEMENT_NODE ? node : parentOf(node);
    let dirt = isDeep ? DEEP : ITSELF;
    for (let element = start; element; element = parentOf(element)) {
      const record = this.records.get(element);
      this.#soil(record, dirt);
      dirt = record?.parent ? INSIDE : ITSELF;
      this.#soilReaders(element);
    }
  }

  // With `isThorough`, it also finds the changes that no mutation tells of: those of fields' values, and of style.
  // Routine work that would fall due within `aheadMs` is done now.
  refresh(isThorough, aheadMs = 0) {
    const began = performance.now();
    if (!document.documentElement) return;
    const top = this.recordOf(document.documentElement);
    if (top !== this.#top && this.#top) this.#forget(this.#top);
    this.#top = top;
    this.#enter(document);
    if (isThorough && began + aheadMs >= this.#rereadAt) top.dirt = DEEP;
    else if (isThorough && top.dirt !== DEEP) this.#sweep(aheadMs);
    if (top.dirt === CLEAN) return;
    const isWhole = top.dirt === DEEP;
    if (isWhole) this.isCut = this.mayBeRestyled = this.mayBeExposed = false;
    for (const root of this.roots) if (!root.isConnected) this.roots.delete(root);
    for (const record of this.#volatile) this.#soil(record, ITSELF);
    this.#volatile.clear();
    for (let known = 0; top.dirt !== CLEAN; ) {
      known = this.roots.size;
      for (const field of findLabels(this.roots)) this.touch(field);
      this.#visit(top, null, false, false, 0);
      // The shadow roots that this visit found have labels too.
      if (this.roots.size > known) for (const field of findLabels(this.roots)) this.touch(field);
      for (const [parent, child] of this.#dropped.splice(0)) if (child.parent === parent) this.#forget(child);
    }
    this.#handlers.clear();
    if (!isWhole) return;
    this.#rereadAt = began + (performance.now() - began) / REREAD_SHARE;
    this.#sweepAt = began + Math.min(this.sweepMs / REREAD_SHARE, MAX_UNSWEPT_MS);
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
    for (let each = record.parent; each?.dirt === CLEAN; each = each.parent) each.dirt = INSIDE;
  }

  #soilReaders(element) {
    for (const reader of this.#readers.get(element) ?? []) this.#soil(reader, ITSELF);
    this.#readers.delete(element);
  }

  #enter(root) {
    if (this.roots.has(root)) return;
    this.roots.add(root);
    this.watch(root);
  }

  #sweep(aheadMs) {
    for (const record of this.#fields)
      if (record.field && record.state !== liveState(record.field)) {
        this.touch(record.field, true);
        this.mayBeExposed = true;
      }
    for (const record of this.#hosts) if (record.shadow !== shadowOf(record.element)) this.touch(record.element, true);
    const began = performance.now();
    const { exposure, mayBeExposed } = this;
    const isWhole =
      this.mayBeRestyled || began + aheadMs >= this.#sweepAt || (mayBeExposed && (exposure?.isTotal ?? true));
    if (!isWhole && !mayBeExposed) return;
    for (const record of this.live.values())
      if ((isWhole || exposure.has(record)) && !isAsItWas(record)) this.touch(record.element, true);
    this.mayBeRestyled = this.mayBeExposed = false;
    if (!isWhole) return;
    this.sweepMs = performance.now() - began;
    this.#sweepAt = began + Math.min(this.sweepMs / REREAD_SHARE, MAX_UNSWEPT_MS);
  }

  #forget(record) {
    this.live.delete(record.id);
    this.#soilReaders(record.element);
    for (const set of [this.#unsent, this.#volatile, this.#fields, this.#hosts, this.frames]) set.delete(record);
    // A frame that is put back is another frame.
    if (this.offers.delete(record) || FRAMES.has(record.tag)) record.wasOffered = "";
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
    const isOnlyInside = !isDeep && record.dirt === INSIDE && record.node !== null;
    record.dirt = CLEAN;
    const { element, tag } = record;
    if (isDeep) {
      const sight = this.live.has(record.id) && record.sight;
      this.live.set(record.id, record);
      readStyle(record, parent);
      if (sight !== false && sight !== record.sight) this.#soilReaders(element);
      if (record.sight !== GONE) {
        if (!areHandlersKnown) page.findHandlers(element, this.#handlers);
        record.hasHandler = this.#handlers.has(element);
        record.role = roleOf(element, tag);
        record.outer = parent && OPERABLE.has(parent.role) ? parent : (parent?.outer ?? null);
        record.mayHost = MAY_HOST.test(tag);
      }
    }
    const content =
      isOnlyInside && this.#visitChanged(record, depth) ? record.node[1] : this.#content(record, isDeep, depth);
    let node = null;
    if (record.sight === GONE || record.sight === HIDDEN) {
      record.field = null;
      if (content.length || record.isPinned || !parent)
        node = [record.id, content, "", record.isInline ? INLINE : 0, "", null];
    } else {
      node = describe(record, content, (source) => this.#noteReader(source, record));
      if (record.field) this.#fields.add(record);
      const isEmpty = !content.length && !node[2] && record.isInline;
      if (isEmpty && !record.isPinned && !FRAMES.has(tag)) node = null;
    }
    if (FRAMES.has(tag)) this.frames[node && record.sight === SHOWN ? "add" : "delete"](record);
    else if (node && record.node && isSameNode(node, record.node)) return;
    record.node = node;
    this.#unsent.add(record);
  }

  // Says whether the record's content is still as it was, which spares a long list from being listed again.
  #visitChanged(record, depth) {
    const part = ({ node, isInline, hasControls, only }) =>
      `${node && node[3] & CONTROL}${isInline}${hasControls}${only?.id}`;
    let isAsBefore = true;
    for (const child of record.children) {
      if (child.dirt === CLEAN) continue;
      if (child.parent !== record) return false;
      const before = part(child);
      this.#visit(child, record, false, false, depth + 1);
      isAsBefore &&= part(child) === before;
    }
    return isAsBefore;
  }

  #content(record, isDeep, depth) {
    const { element, tag } = record;
    const content = [];
    const children = [];
    let controls = 0;
    let only = null;
    const isOpen = record.sight !== GONE && (!NO_CONTENT.has(tag) || record.role === "listbox");
    const hasText = record.sight === SHOWN && !(tag === "details" && !element.open);
    if (record.sight === GONE) this.#hosts.delete(record);
    else if (record.mayHost || FRAMES.has(tag)) this.#offer(record);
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
        if (inner.hasControls || inner.node[3] & CONTROL) {
          controls++;
          only = inner.node[3] & CONTROL ? inner : inner.only;
        }
      }
    }
    record.hasControls = controls > 0;
    record.only = controls === 1 ? only : null;
    if (record.children.length && !isSame(children, record.children)) {
      const kept = new Set(children);
      for (const child of record.children) if (!kept.has(child)) this.#dropped.push([record, child]);
    }
    record.children = children;
    return content;
  }

  #offer(record) {
    if (record.mayHost) this.#hosts.add(record);
    if (record.mayHost && (record.shadow = shadowOf(record.element))) return this.#enter(record.shadow);
    const isCustom = record.mayHost && record.tag.includes("-");
    if (isCustom && !record.element.matches(":defined")) return;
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

function addText(content, data, record, before) {
  const spaces = /[\t\n\r\f]| {2}/.test(data) ? getComputedStyle(record.element).whiteSpaceCollapse : "preserve";
  const text = spaces === "collapse" ? data.replace(/[ \t\n\r\f]+/g, " ") : data;
  const last = content.at(-1);
  if (typeof last === "string")
    content[content.length - 1] += last.endsWith(" ") && spaces === "collapse" ? text.replace(/^ /, "") : text;
  else if (text === " " ? (last === undefined ? record.isInline : !before || before.isInline || !before.node) : text)
    content.push(text);
}

module.exports = { Tree };
