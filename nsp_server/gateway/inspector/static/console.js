// The expression box.

import { call } from "./api.js";
import { completing } from "./completion.js";
import { byId, make } from "./dom.js";
import { kindOf, pretty, prose, visible } from "./values.js";

const MAX_ANSWERS = 50;
const MOST_CHARACTERS = 100_000;
const SHORTEST_WAIT_MS = 100;

async function evaluate(app_id, expression) {
  const verify = (text) => call("/verify", { body: { app_id, expression: text, timeout_ms: SHORTEST_WAIT_MS } });
  let verdict;
  try {
    // In a list, even a false value passes, which tells it from a throw.
    verdict = await verify(`[(${expression.replace(/[;\s]+$/, "")}\n)]`);
  } catch (error) {
    if (!["invalid_expression", "invalid_request", "too_large"].includes(error.code)) throw error;
    // The position in the message must be one in the user's own text.
    return { value: (await verify(expression)).computed_value };
  }
  const findings = verdict.explanation.split(" — ").slice(1).join(" — ");
  if (!verdict.passed) throw new Error(findings);
  return { value: verdict.computed_value[0], note: findings.includes("does not exist") && findings };
}

export class Console {
  #input = byId("expression");
  #answers = byId("answers");
  #history = [];
  #place = 0;
  #app = null;

  constructor() {
    completing(this.#input, () => this.#app.feed.mirror);
    byId("ask").addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#input.value.trim()) this.ask(this.#input.value);
      this.#input.value = "";
    });
    this.#input.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step || event.defaultPrevented || !this.#history.length) return;
      event.preventDefault();
      this.#place = Math.min(Math.max(this.#place + step, 0), this.#history.length);
      this.#input.value = this.#history[this.#place] ?? "";
    });
  }

  show(app) {
    this.#app = app;
    this.#input.disabled = !app;
    this.#answers.replaceChildren();
  }

  async ask(expression) {
    this.#place = this.#history.push(expression);
    const entry = make("div", {}, make("pre", { class: "question" }, visible(expression)));
    this.#answers.append(entry);
    if (this.#answers.children.length > MAX_ANSWERS) this.#answers.firstChild.remove();
    try {
      const { value, note } = await evaluate(this.#app.id, expression);
      const kind = value && typeof value === "object" ? "" : kindOf(value);
      entry.append(make("pre", { class: `answer ${kind}` }, pretty(value, MOST_CHARACTERS)));
      if (note) entry.append(make("pre", { class: "error" }, ...prose(note)));
    } catch (error) {
      entry.append(make("pre", { class: "error" }, ...prose(error.message)));
    }
    entry.scrollIntoView({ block: "nearest" });
  }
}
