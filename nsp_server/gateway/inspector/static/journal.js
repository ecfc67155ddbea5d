// What has been run on the app, by this page or by anything else.

import { call } from "./api.js";
import { byId, make, reconcile } from "./dom.js";
import { details, outcomePill, reversibilityPill } from "./report.js";
import { literal, pretty, visible } from "./values.js";

const PAGE_SIZE = 20;

function entryFor(entry) {
  const { result, parameters } = entry;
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
    const facts = ` ${visible(entry.key_name)} · ${started.toLocaleDateString(undefined, { dateStyle: "medium" })} · ${result.latency_ms} ms`;
    const head = [make("p", {}, reversibilityPill(entry), facts), make("pre", {}, pretty(parameters, 4000))];
    element.append(make("div", { class: "report" }, ...head, ...details(result)));
  };
  element.addEventListener("toggle", fill, { once: true });
  return element;
}

export class Journal {
  #appId = null;
  #entries = new Map();
  #olderToken = null;

  constructor() {
    byId("older").addEventListener("click", () => this.#load(this.#olderToken));
  }

  show(appId) {
    this.#appId = appId;
    this.#entries = new Map();
    byId("journal").replaceChildren();
    byId("older").hidden = true;
  }

  refresh() {
    return this.#appId && this.#load();
  }

  async #load(page_token) {
    const held = this.#entries;
    const query = new URLSearchParams({ app_id: this.#appId, page_size: PAGE_SIZE, ...(page_token && { page_token }) });
    // A daemon that is away is reported by the watch.
    const page = await call(`/journal?${query}`).catch(() => null);
    if (!page || held !== this.#entries) return;
    // If more than a page is new, what is held would follow a gap.
    const startsAfresh = !page_token && !held.has(page.entries.at(-1)?.result.action_id);
    if (startsAfresh) held.clear();
    if (startsAfresh || page_token) this.#olderToken = page.next_page_token;
    for (const entry of page.entries) held.set(entry.result.action_id, entry);
    byId("older").hidden = !this.#olderToken;
    const newestFirst = [...held.keys()]
      .sort()
      .reverse()
      .map((id) => held.get(id));
    reconcile(byId("journal"), newestFirst, ({ result }) => result.action_id + result.outcome, entryFor);
  }
}
