// A sample of the text that the user sees, in its tables and lists. Data that is on the screen is the surest sign of
// the model, and rows that the state lacks are the surest sign of a miss.
const { canJoin } = require("read/heap");
const { camel, isTelling } = require("keys");
const { attempt } = require("reflect");
const { isPage } = require("settings");

const MAX_ELEMENTS = 6000;
const MAX_GROUPS = 60;
const [FIRST_ROWS, LAST_ROWS, MAX_CELLS, MAX_LOOSE, MAX_LENGTH] = [24, 12, 24, 150, 200];
const TEXT_NODE = 3;
const WORD = /[\p{L}\p{N}]+/u;
const WORDS = /[\p{L}\p{N}]+/gu;

const SKIPPED = /^(?:script|style|template|noscript|select|thead|tfoot)$/;
const LIST = "ul, ol, tbody, [role=list], [role=rowgroup], [role=grid], [role=table], [role=tree], [role=feed]";
const GRID = "table:has(th), [role=grid], [role=table], [role=treegrid]";
const LABELS = /^(?:a|button|nav|header|footer|aside|legend|summary)$/;
const LABEL_ROLES = /^(?:button|link|menu.*|tab|tablist|toolbar|navigation|option|alert|status|log|tooltip)$/;

const ids = new WeakMap();
let lastId = 0;

// What the page calls an element, if that can stand as a name.
function labelOf(element) {
  const names = ["name", "id", "data-testid", "aria-label", "placeholder"].map((name) => element.getAttribute(name));
  const texts = [...names.map((name) => name?.split(/\s+/, 3).join(" ")), element.classList[0]];
  return texts.map((text) => camel(text ?? "")).find(isTelling);
}

function childrenOf(element) {
  if (element.localName === "slot") return element.assignedNodes({ flatten: true });
  if (element.localName === "iframe") return [element.contentDocument?.body].filter(Boolean);
  const { children, childNodes } = element.shadowRoot ?? element;
  if (children.length <= FIRST_ROWS + LAST_ROWS) return childNodes;
  const at = (i) => children[i < FIRST_ROWS ? i : children.length - FIRST_ROWS - LAST_ROWS + i];
  return Array.from({ length: FIRST_ROWS + LAST_ROWS }, (_, i) => at(i));
}

const isHidden = (element) => element.checkVisibility?.() === false && getComputedStyle(element).display !== "contents";

const holdsLabels = (element) =>
  LABELS.test(element.localName) ||
  LABEL_ROLES.test(element.getAttribute("role")) ||
  element.hasAttribute("aria-live") ||
  (element.localName === "label" && Boolean(element.control) && element.control.type !== "checkbox");

const cellsOf = (pieces, isLabel) =>
  pieces
    .join("")
    .split("\n", FIRST_ROWS + LAST_ROWS)
    .map((line) => ({ text: line.trim().slice(0, MAX_LENGTH), pieces, isLabel }))
    .filter(({ text }) => WORD.test(text));

const areAlike = (rows) =>
  rows.length >= 2 &&
  rows.every(({ element, cells }) => element.localName === rows[0].element.localName && cells.length <= MAX_CELLS) &&
  rows.filter(({ element }) => element.classList[0] === rows[0].element.classList[0]).length >= rows.length * 0.75;

class Screen {
  groups = [];
  // By text: `{index, kind, label}`, where the kind is "row", "label" or "text".
  texts = new Map();
  byWord = new Map();
  room = MAX_ELEMENTS;
  // What a canvas shows cannot be compared with data, and Node and workers show nothing.
  isBlind = !isPage;
  hasForeignFrame = false;

  constructor() {
    this.loose = ((isPage && document.body && attempt(() => this.read(document.body, false))) || []).slice(0, 1000);
    this.groups = this.groups.sort((a, b) => b.rows.length - a.rows.length).slice(0, MAX_GROUPS);
  }

  // Gives the cells that belong to no group.
  read(element, isLabel) {
    const name = element.localName;
    if (this.room-- < 0 || SKIPPED.test(name) || isHidden(element)) return [];
    if (name === "canvas") this.isBlind = true;
    if (name === "iframe" && !element.contentDocument) this.hasForeignFrame = true;
    if (name === "textarea" || name === "input")
      return /^(?:text|textarea|search|email|url)$/.test(element.type) ? cellsOf([element.value], isLabel) : [];
    isLabel ||= holdsLabels(element);
    const [first, rows, cells] = [this.groups.length, [], []];
    let pieces = [];
    for (const child of childrenOf(element)) {
      if (child.nodeType === TEXT_NODE) pieces.push(child.data);
      if (!child.localName) continue;
      if (pieces.length) cells.push(...cellsOf(pieces, isLabel));
      pieces = [];
      const inner = this.read(child, isLabel);
      if (inner.length) rows.push({ element: child, cells: inner });
      cells.push(...inner);
    }
    if (pieces.length) cells.push(...cellsOf(pieces, isLabel));
    return this.group(element, rows, cells, first);
  }

  // Look-alike siblings may be the cells of one row, so they stay loose until what is around them has had its say.
  group(element, rows, cells, first) {
    const isEditor = element.isContentEditable && !element.parentElement?.isContentEditable;
    const isMarked = isEditor || element.matches(LIST);
    if (!isMarked && !areAlike(rows)) return cells;
    const inner = this.groups.splice(first);
    // Two columns are no list, if one of them holds a longer one.
    const isLayout = !isMarked && rows.length === 2 && inner.some((group) => group.rows.length > 2 && group.isWide);
    this.groups.push(...inner.filter((group) => group.isMarked || isLayout));
    if (isLayout) return cells;
    if (!ids.has(element)) ids.set(element, ++lastId);
    const isTable = isEditor ? rows.length > 2 : isMarked && Boolean(element.closest(GRID)) && !element.closest("nav");
    const isLabels = rows.length > 0 && !isTable && rows.every((row) => row.cells.every((cell) => cell.isLabel));
    const isWide = rows.every((row) => row.cells.length > 1);
    const records = rows.filter((row) => !row.element.querySelector(":scope > th + th, [role=columnheader]"));
    this.groups.push({ element, isMarked, isTable, isLabels, isWide, rows: records.map((row) => row.cells) });
    return isMarked ? [] : cells;
  }

  // As `Shown` in nsp_server/model/capture.py.
  shown() {
    const textsOf = (cells) => cells.slice(0, MAX_CELLS).map(({ text }) => text);
    const grouped = new Set(this.groups.flatMap(({ rows }) => rows.flat()));
    const loose = this.loose.filter((cell) => !grouped.has(cell)).slice(0, MAX_LOOSE);
    return [
      { id: 0, is_loose: true, rows: loose.map(({ text }) => [text]) },
      ...this.groups.map(({ element, rows, isTable, isLabels }) => ({
        id: ids.get(element),
        label: labelOf(element.closest("table") ?? element),
        is_table: isTable,
        is_labels: isLabels,
        rows: rows.slice(0, FIRST_ROWS + LAST_ROWS).map(textsOf),
      })),
    ];
  }

  // Readies the texts for comparing with data.
  index() {
    const add = (line, kind, label) => {
      const text = line.trim().slice(0, MAX_LENGTH);
      if (text.length < 2 || this.texts.has(text) || !/\p{L}|\d{4}/u.test(text)) return;
      this.texts.set(text, { index: this.texts.size, kind, label });
      for (const word of new Set(text.match(WORDS))) {
        if (!this.byWord.has(word)) this.byWord.set(word, []);
        if (this.byWord.get(word).length < 40) this.byWord.get(word).push(text);
      }
    };
    const addCell = ({ text, pieces }, kind, label) =>
      (pieces.length > 1 ? pieces : [text]).forEach((each) => add(each, kind, label));
    for (const { element, rows, isLabels, isMarked } of this.groups) {
      const label = isMarked ? labelOf(element.closest("table") ?? element) : undefined;
      // Any two things may look alike.
      const isList = isMarked || rows.length > 2;
      for (const cell of isList ? rows.flat() : []) addCell(cell, isLabels ? "label" : "row", label);
    }
    for (const cell of [...this.loose, ...this.groups.flatMap(({ rows }) => rows.flat())])
      addCell(cell, cell.isLabel ? "label" : "text");
    return this;
  }

  // Adds to `indexes` the texts that show the string, as a whole or as a fair part.
  collect(string, indexes) {
    if (!this.texts.size || string.length < 2 || !canJoin(string)) return indexes;
    for (const line of string.length > MAX_LENGTH || string.includes("\n") ? string.split("\n", 40) : [string]) {
      const wanted = line.trim().slice(0, MAX_LENGTH);
      let text = this.texts.get(wanted);
      // A lone lower-case word is mostly the program's, as in `type: "button"`, unless a row shows it.
      if (/^[a-z]+$/.test(wanted)) text = text?.kind === "label" ? undefined : text;
      else if (!text && wanted.length >= 4) {
        const near = this.byWord.get(WORD.exec(wanted)?.[0]);
        text = this.texts.get(near?.find((each) => each.length < wanted.length * 8 && each.includes(wanted)));
      }
      if (text) indexes.push(text.index);
    }
    return indexes;
  }
}

module.exports = { Screen, labelOf };
