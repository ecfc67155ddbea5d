// What has been run on the app, by this page or by anything else.

import { call } from "./api.js";
import { byId, make, reconcile } from "./dom.js";
import { details, outcomePill, reversibilityPill } from "./report.js";
import { literal, pretty, visible } from "./values.js";

const PAGE_SIZE = 20;
const TIMEOUT_MS = 3000;

function entryFor(entry, mirror) {
  const { result, parameters } = entry;
  const isRunning = result.outcome === "running";
  const started = new Date(entry.started_at);
  const time = make("time", { datetime: entry.started_at }, started.toLocaleTimeString("en-GB"));
  const given = make(
    "span",
    {},
    `(${Object.values(parameters)
      .map((value) => literal(value, 40))
      .join(", ")})`,
  );
  const summary = make("summary", {}, time, make("code", {}, visible(result.action), given), outcomePill(result));
  const element = make("details", {}, summary);
  const fill = () => {
    const day = started.toLocaleDateString(undefined, { dateStyle: "medium" });
    const facts = ` ${visible(entry.key_name)} · ${day}${isRunning ? "" : ` · ${result.latency_ms} ms`}`;
    const head = [make("p", {}, reversibilityPill(entry), facts), make("pre", {}, pretty(parameters, 4000))];
    element.append(make("div", { class: "report" }, ...head, ...(isRunning ? [] : details(result, mirror))));
  };
  element.addEventListener("toggle", fill, { once: true });
  return element;
}

export class Journal {
  #app = null;
  #entries = new Map();
  #olderToken = null;

  constructor() {
    byId("older").addEventListener("click", () => this.#load(this.#olderToken));
  }

  show(app) {
    this.#app = app;
    this.#entries = new Map();
    byId("journal").replaceChildren();
    byId("older").hidden = true;
    this.refresh();
  }

  refresh() {
    return this.#app && this.#load();
  }

  async #load(page_token) {
    const held = this.#entries;
    const query = { app_id: this.#app.id, page_size: PAGE_SIZE, ...(page_token && { page_token }) };
    // A daemon that is away is reported by the watch.
    const page = await call("journal", { query, timeoutMs: TIMEOUT_MS }).catch(() => null);
    if (!page || held !== this.#entries) return;
    // If more than a page is new, what is held would follow a gap.
    const startsAfresh = !page_token && !held.has(page.entries.at(-1)?.result.action_id);
    if (startsAfresh) held.clear();
    if (startsAfresh || page_token) this.#olderToken = page.next_page_token;
    for (const entry of page.entries) {
      if (page.running.includes(entry.result.action_id)) entry.result.outcome = "running";
      held.set(entry.result.action_id, entry);
    }
    byId("older").hidden = !this.#olderToken;
    const newestFirst = [...held.keys()]
      .sort()
      .reverse()
      .map((id) => held.get(id));
    const identify = ({ result }) => result.action_id + result.outcome;
    reconcile(byId("journal"), newestFirst, identify, (entry) => entryFor(entry, this.#app.model.mirror));
  }
}
