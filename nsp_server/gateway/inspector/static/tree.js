// The state tree. Only the rows in view exist in the page, so its cost does not grow with the state.

import { byId, make, oncePerFrame } from "./dom.js";
import { contentsOf } from "./row.js";
import { count, isNumber, visible } from "./values.js";

const ROW_PX = 24;
const SPARE_ROWS = 6;
const FLASH_MS = 1600;
// At first, levels are opened while no more than this many rows show.
const FIRST_ROWS = 40;

export class Tree {
  #view = byId("tree");
  #sheet = this.#view.appendChild(make("div", { role: "none" }));
  #search = byId("search");
  #onlyChanged = byId("only-changed");
  #mirror = null;
  #open = new Set();
  // What the user has opened or closed in the present search's results.
  #flipped = new Set();
  #rows = [];
  #openRows = new Set();
  #laidOut = null;
  #elements = new Map();
  #selected = null;
  #serial = 0;
  #does;
  draw = oncePerFrame(() => this.#draw());

  // `does` has `plot(key)` and `read(key)`.
  constructor(does) {
    this.#does = does;
    this.#view.addEventListener("scroll", () => this.#paint(), { passive: true });
    this.#view.addEventListener("keydown", (event) => this.#press(event));
    this.#view.addEventListener("focus", () => this.#selected || this.#select(this.#rows[0], false));
    // Not on click: a row that changes between press and release would swallow it.
    this.#view.addEventListener("mousedown", (event) => this.#point(event));
    new ResizeObserver(this.draw).observe(this.#view);
    for (const input of [this.#search, this.#onlyChanged]) input.addEventListener("input", () => this.#filter());
    this.#search.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.#draw();
      this.#select(this.#rows.find((node) => !this.#openRows.has(node)));
      this.#view.focus();
    });
  }

  show(mirror) {
    this.#mirror = mirror;
    this.#open.clear();
    this.#selected = null;
    this.#search.value = "";
    this.#filter();
  }

  get #query() {
    return this.#search.value.trim().toLowerCase();
  }

  get #isFiltered() {
    return Boolean(this.#query) || this.#onlyChanged.checked;
  }

  #filter() {
    this.#flipped.clear();
    this.#laidOut = null;
    this.#view.scrollTop = 0;
    if (this.#isFiltered || !this.#selected) return this.draw();
    // What was found stays in view when the search is cleared.
    for (let above = this.#selected.parent; above; above = above.parent) this.#open.add(above.key);
    this.#draw();
    this.#select(this.#selected);
  }

  #draw() {
    if (!this.#mirror) return;
    if (this.#isFiltered || this.#laidOut !== this.#mirror.shape) this.#layOut();
    this.#paint();
  }

  #layOut() {
    const { root, nodes, shape } = this.#mirror;
    if (!this.#open.size && root.size) this.#openFirstLevels();
    this.#rows = [];
    this.#openRows = new Set();
    this.#laidOut = shape;
    if (this.#isFiltered) byId("matches").textContent = count(this.#addMatches(root, this.#query), "match", "matches");
    else {
      byId("matches").textContent = "";
      this.#addAll(root, (node) => this.#open.has(node.key));
    }
    this.#selected &&= nodes.get(this.#selected.key) ?? null;
    this.#sheet.style.height = `${this.#rows.length * ROW_PX}px`;
  }

  #openFirstLevels() {
    const queue = [this.#mirror.root];
    let rows = 0;
    for (const node of queue) {
      // A list next to the top is what people came to see, however long it is.
      const isMainList = node.isList && node.depth <= 1 && rows < FIRST_ROWS;
      if (node.parent && !isMainList && (node.parent.isList || rows + node.size > FIRST_ROWS)) continue;
      this.#open.add(node.key);
      rows += node.size;
      for (const child of node.children) if (child.size) queue.push(child);
    }
  }

  #addAll(parent, isOpen) {
    for (const node of parent.children) {
      this.#rows.push(node);
      if (!node.size || !isOpen(node)) continue;
      this.#openRows.add(node);
      this.#addAll(node, isOpen);
    }
  }

  // Adds the matches and the way to each. A matching list or map stands for all that is in it.
  #addMatches(parent, query) {
    const onlyChanged = this.#onlyChanged.checked;
    const isFlipped = (node) => this.#flipped.has(node.key);
    let found = 0;
    for (const node of parent.children) {
      if (onlyChanged && !node.changedAt) continue;
      const length = this.#rows.push(node);
      const isMatch = !(onlyChanged && node.size) && node.text.includes(query);
      const inside = isMatch || !node.size ? 0 : this.#addMatches(node, query);
      found += inside + isMatch;
      if (!isMatch && !inside) this.#rows.pop();
      else if (inside && isFlipped(node)) this.#rows.length = length;
      else if (inside || (node.size && isFlipped(node))) this.#openRows.add(node);
      if (isMatch && isFlipped(node)) this.#addAll(node, isFlipped);
    }
    return found;
  }

  #paint() {
    const { scrollTop, clientHeight } = this.#view;
    const first = Math.max(Math.floor(scrollTop / ROW_PX) - SPARE_ROWS, 0);
    const inView = this.#rows.slice(first, first + Math.ceil(clientHeight / ROW_PX) + 2 * SPARE_ROWS);
    const kept = new Map(inView.map((node) => [node, this.#elements.get(node) ?? this.#newRow(node)]));
    for (const [node, element] of this.#elements) if (!kept.has(node)) element.remove();
    this.#elements = kept;
    let next = this.#sheet.firstChild;
    inView.forEach((node, index) => {
      const element = kept.get(node);
      if (element === next) next = next.nextSibling;
      else this.#sheet.insertBefore(element, next);
      element.style.top = `${(first + index) * ROW_PX}px`;
      this.#fill(element, node);
    });
    this.#view.setAttribute("aria-activedescendant", kept.get(this.#selected)?.id ?? "");
    byId("selected").textContent = visible(this.#selected?.key ?? "");
  }

  #newRow(node) {
    const attributes = { id: `row-${++this.#serial}`, class: "row", role: "treeitem", "aria-level": node.depth + 1 };
    const element = Object.assign(make("div", { ...attributes, "data-key": node.key }), { node });
    element.style.setProperty("--depth", node.depth);
    return element;
  }

  #fill(element, node) {
    const isOpen = this.#openRows.has(node);
    element.ariaSelected = `${node === this.#selected}`;
    const look = [node.changedAt, isOpen, node.size, node.cut?.size, this.#query].join();
    if (element.look === look) return;
    element.look = look;
    element.ariaExpanded = node.size ? `${isOpen}` : null;
    element.classList.toggle("changed", node.changedAt > 0 && !isOpen);
    element.replaceChildren(...contentsOf(node, isOpen, this.#query));
    const age = performance.now() - node.changedAt;
    element.flash?.cancel();
    if (!node.changedAt || isOpen || age > FLASH_MS) return;
    const from = { offset: 0, backgroundColor: "color-mix(in srgb, var(--flash) 55%, transparent)" };
    element.flash = element.animate([from], { duration: FLASH_MS, delay: -age });
  }

  #toggle(node) {
    const keys = this.#isFiltered ? this.#flipped : this.#open;
    if (!keys.delete(node.key)) keys.add(node.key);
    this.#laidOut = null;
    this.#draw();
  }

  #select(node, scrolls = true) {
    const top = this.#rows.indexOf(node) * ROW_PX;
    if (top < 0) return;
    this.#selected = node;
    const view = this.#view;
    if (scrolls) view.scrollTop = Math.min(top, Math.max(view.scrollTop, top + ROW_PX - view.clientHeight));
    this.#paint();
  }

  #point({ target, button }) {
    const node = target.closest(".row")?.node;
    if (!node || button !== 0) return;
    this.#view.focus();
    this.#select(node, false);
    if (target.dataset.does) this.#does[target.dataset.does](node.key);
    else if (node.size) this.#toggle(node);
  }

  #press(event) {
    const node = this.#selected ?? this.#rows[0];
    if (!node || event.ctrlKey || event.metaKey || event.altKey) return;
    const isOpen = this.#openRows.has(node);
    const page = Math.floor(this.#view.clientHeight / ROW_PX) - 1;
    const move = (by) =>
      this.#select(this.#rows[Math.min(Math.max(this.#rows.indexOf(node) + by, 0), this.#rows.length - 1)]);
    const work = {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      PageDown: () => move(page),
      PageUp: () => move(-page),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
      ArrowRight: () => (isOpen ? move(1) : node.size && this.#toggle(node)),
      ArrowLeft: () => (isOpen ? this.#toggle(node) : this.#select(node.parent)),
      Enter: () => (node.size && !node.cut ? this.#toggle(node) : this.#does.read(node.key)),
      p: () => isNumber(node.value) && this.#does.plot(node.key),
      c: () => navigator.clipboard.writeText(node.key),
    }[event.key];
    if (!work) return;
    event.preventDefault();
    work();
  }
}
