// The state tree. Only the rows in view exist in the page, so its cost does not grow with the state.

import { byId, make, oncePerFrame } from "./dom.js";
import { Matches } from "./matches.js";
import { contentsOf } from "./row.js";
import { isControl } from "./screen.js";
import { count, isNumber, put, stringify } from "./values.js";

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
  // What the user has opened or closed in the present search's results.
  #flipped = new Set();
  #rows = [];
  #openRows = new Set();
  #matches = null;
  #laidOut = null;
  #elements = new Map();
  #selected = null;
  #serial = 0;
  #does;
  draw = oncePerFrame(() => this.#draw());

  // `does` has `plot`, `read` and `operate`, which each take a node.
  constructor(does) {
    this.#does = { ...does, copy: (node) => this.#copy(node, stringify(node.data, 2)) };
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
      this.#select(this.#rows.find((node) => this.#matches?.found.has(node) ?? true));
      this.#view.focus();
    });
  }

  show(mirror) {
    this.#mirror = mirror;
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
    for (let above = this.#selected.parent; above; above = above.parent) this.#mirror.open.add(above.key);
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
    if (!this.#mirror.open.size && root.size) this.#openFirstLevels();
    this.#rows = [];
    this.#openRows = new Set();
    this.#laidOut = shape;
    this.#matches = this.#isFiltered ? new Matches(root, this.#query, this.#onlyChanged.checked, this.#flipped) : null;
    if (this.#matches) ({ rows: this.#rows, openRows: this.#openRows } = this.#matches);
    else this.#addAll(root);
    put(byId("matches"), this.#matches ? count(this.#matches.found.size, "match", "matches") : "");
    const cuts = (this.#query && this.#mirror.facets.truncated?.length) || 0;
    byId("unsearched").hidden = !cuts;
    put(byId("unsearched"), `${count(cuts, "value is", "values are")} cut short, and the rest was not searched.`);
    this.#selected &&= nodes.get(this.#selected.key) ?? null;
    this.#sheet.style.height = `${this.#rows.length * ROW_PX}px`;
  }

  #openFirstLevels() {
    const queue = [this.#mirror.root];
    let rows = 0;
    for (const node of queue) {
      // A list next to the top is what people came to see, however long it is.
      const isMainList = node.isList && node.depth <= 1 && rows < FIRST_ROWS;
      if (
        node.parent &&
        !isMainList &&
        node.key !== "screen.controls" &&
        (node.parent.isList || isControl(node) || rows + node.size > FIRST_ROWS)
      )
        continue;
      this.#mirror.open.add(node.key);
      rows += node.size;
      for (const child of node.children) if (child.size) queue.push(child);
    }
  }

  #addAll(parent) {
    for (const node of parent.children) {
      this.#rows.push(node);
      if (!node.size || !this.#mirror.open.has(node.key)) continue;
      this.#openRows.add(node);
      this.#addAll(node);
    }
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
    put(byId("selected"), this.#selected?.key ?? "");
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
    const isFoundRecord = Boolean(this.#matches?.records.has(node));
    const look = [isFoundRecord, node.changedAt, isOpen, node.size, node.cut?.size, this.#query].join();
    if (element.look === look) return;
    element.look = look;
    element.ariaExpanded = node.size ? `${isOpen}` : null;
    element.classList.toggle("changed", node.changedAt > 0 && !isOpen);
    element.replaceChildren(...contentsOf(node, isOpen, this.#query, isFoundRecord));
    const age = performance.now() - node.changedAt;
    element.flash?.cancel();
    if (!node.changedAt || isOpen || age > FLASH_MS) return;
    const from = { offset: 0, backgroundColor: "color-mix(in srgb, var(--flash) 55%, transparent)" };
    element.flash = element.animate([from], { duration: FLASH_MS, delay: -age });
  }

  #toggle(node) {
    const keys = this.#isFiltered ? this.#flipped : this.#mirror.open;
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

  async #copy(node, text) {
    const isUnder = ({ path }) => path.startsWith(node.key) && /^(?:$|[.[])/.test(path.slice(node.key.length));
    const isPart = node && this.#mirror.facets.truncated?.some(isUnder);
    const said = await navigator.clipboard.writeText(text).then(
      () => (isPart ? "Copied, but for what is cut" : "Copied"),
      () => "The browser refused to copy",
    );
    byId("copied").textContent = said;
    byId("copied").animate([{ opacity: 1 }, { opacity: 1, offset: 0.8 }, { opacity: 0 }], 2500);
  }

  #point(event) {
    const { target, button } = event;
    const node = target.closest(".row")?.node;
    if (!node || button !== 0) return;
    this.#view.focus();
    this.#select(node, false);
    // The press must not take the focus from a form that a button opens.
    if (target.dataset.does) event.preventDefault();
    if (target.dataset.does) this.#does[target.dataset.does](node);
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
      Enter: () => (node.size && !node.cut ? this.#toggle(node) : this.#does.read(node)),
      p: () => isNumber(node.value) && this.#does.plot(node),
      o: () => isControl(node) && this.#does.operate(node),
      c: () => this.#copy(null, node.key),
      v: () => this.#does.copy(node),
    }[event.key];
    if (!work) return;
    event.preventDefault();
    work();
  }
}
