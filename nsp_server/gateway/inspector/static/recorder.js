// Records what a person does in the app, and saves it as one of the app's actions.

import { call } from "./api.js";
import { byId, make, reconcile } from "./dom.js";
import { lacks } from "./holder.js";
import { literal, prose, stringify, visible } from "./values.js";

const POLL_MS = 700;

function describe({ action, parameters }) {
  const { target, ...rest } = parameters;
  const named = target && [target.role, literal(target.name ?? target.text ?? target.css ?? target, 40)].join(" ");
  const parts = [action.replace(/^screen\./, ""), named, ...Object.values(rest).map((value) => literal(value, 40))];
  return visible(parts.filter(Boolean).join(" "));
}

// What was typed can become a parameter. A secret always does.
function stepFor(step) {
  const { value = "" } = step.parameters;
  const isOpen = step.action === "screen.fill" && value !== "[redacted]";
  const naming = {
    placeholder: "parameter",
    pattern: "[A-Za-z_]\\w*",
    "aria-label": `Parameter for ${literal(value)}`,
  };
  const name = isOpen && make("input", { ...naming, title: "Name it to give another value each time" });
  return Object.assign(make("li", {}, make("code", {}, describe(step)), name), { typed: value });
}

export class Recorder {
  #app = null;
  #recording = null;
  #timer;

  constructor(onLearned) {
    byId("record").addEventListener("click", () => this.#attempt(() => this.#begin()));
    byId("discard").addEventListener("click", () => this.#discard());
    byId("recording").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#attempt(async () => onLearned(await this.#save()));
    });
    addEventListener("pagehide", () => this.#discard());
  }

  show(app) {
    this.#discard();
    this.#app = app;
    this.draw();
  }

  draw() {
    const button = byId("record");
    button.hidden = !this.#app?.hasScreen || Boolean(this.#recording);
    button.disabled = Boolean(lacks("irreversible"));
    button.title = lacks("irreversible") || "Do a task in the app once, and get an action that repeats it";
    byId("recording").hidden = !this.#recording;
  }

  async #attempt(work) {
    byId("lesson").replaceChildren();
    try {
      await work();
    } catch (error) {
      byId("lesson").replaceChildren(make("p", { class: "error" }, ...prose(error.message)));
    }
    this.draw();
  }

  async #begin() {
    const app = this.#app;
    const { recording_id } = await call("/record", { body: { app_id: app.id } });
    this.#discard();
    this.#recording = { app_id: app.id, recording_id };
    if (app !== this.#app) return this.#discard();
    byId("steps").replaceChildren();
    byId("learned-name").value = "";
    this.#follow(this.#recording);
  }

  async #follow(recording) {
    const answer = await call("/record", { body: recording }).catch((error) => ({ error }));
    if (recording !== this.#recording) return;
    if (answer.steps) {
      const numbered = [...answer.steps.entries()];
      reconcile(byId("steps"), numbered, stringify, ([, step]) => stepFor(step));
    } else if (answer.error.code !== "unavailable") {
      this.#recording = null;
      return this.#attempt(() => Promise.reject(answer.error));
    }
    this.#timer = setTimeout(() => this.#follow(recording), POLL_MS);
  }

  async #save() {
    const recording = this.#recording;
    const named = [...byId("steps").querySelectorAll("input")].filter((input) => input.value);
    const parameters = Object.fromEntries(named.map((input) => [input.value, input.parentNode.typed]));
    // Saving ends the recording, which a poll would report as a fault.
    clearTimeout(this.#timer);
    const paused = (this.#recording = { ...recording });
    try {
      const body = { ...recording, name: byId("learned-name").value, parameters };
      const { action, path } = await call("/learn", { body });
      this.#recording = null;
      byId("lesson").replaceChildren(make("p", {}, ...prose(`Saved \`${action.name}\` in \`${path}\`.`)));
      return action;
    } finally {
      if (this.#recording === paused) this.#follow(paused);
    }
  }

  #discard() {
    const body = this.#recording && { ...this.#recording, discard: true };
    // One that cannot be reached ends by itself.
    if (body) call("/record", { body, keepalive: true }).catch(() => {});
    this.#recording = null;
    byId("lesson").replaceChildren();
    this.draw();
  }
}
