// A form for each action, made from its schema.

import { call } from "./api.js";
import { completing } from "./completion.js";
import { byId, make, pause, reconcile } from "./dom.js";
import { fieldFor, labelled } from "./fields.js";
import { lacks, scopeFor } from "./holder.js";
import { details, outcomePill, reversibilityPill } from "./report.js";
import { prose, stringify, visible } from "./values.js";

const MAX_LISTED = 200;
// Longer than the daemon's own deadlines. A request that is still in a queue by then must never be sent.
const ANSWER_TIMEOUT_MS = 60_000;
// A second press this soon after the answer was meant as part of the first.
const REST_MS = 400;

function confirmed(appName, action, parameters) {
  const dialog = byId("confirm");
  byId("confirm-app").textContent = visible(appName);
  byId("confirm-call").textContent = visible(`${action.name} ${stringify(parameters, 2)}`);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "run"), { once: true }),
  );
}

function formFor(action, app, onRun) {
  const fields = action.parameters.map((parameter) => ({ name: parameter.name, ...fieldFor(parameter) }));
  const expression = make("input", { placeholder: "optional · must hold afterwards", maxlength: 2048 });
  const report = make("div", { class: "report", role: "status" });
  const isIrreversible = action.reversibility === "irreversible_write";
  const refusal = lacks(scopeFor(action));
  const disabled = Boolean(refusal) && "";
  const run = make("button", { class: isIrreversible ? "danger" : "primary", disabled });
  const rehearse = make("button", { disabled }, "Dry run");
  run.textContent = isIrreversible ? "Run…" : "Run";

  function parameters() {
    const entries = [];
    for (const { name, control, read } of fields) {
      try {
        entries.push([name, read()]);
      } catch (error) {
        control.focus();
        throw new Error(`${name}: ${error.message}`, { cause: error });
      }
    }
    return Object.fromEntries(entries);
  }

  async function execute(dry_run) {
    const body = {
      app_id: app.id,
      action: action.name,
      parameters: parameters(),
      verify_expression: expression.value.trim(),
      dry_run,
      // With `verify`, a signature's postcondition is checked for every write.
      verify: action.reversibility === "read" || action.name.startsWith("screen.") ? undefined : true,
    };
    if (isIrreversible && !dry_run && !(await confirmed(app.name, action, body.parameters))) return;
    // A suspended daemon would take the request, and run it whenever it is resumed.
    if (app.feed.error?.code === "unavailable") throw new Error(`Nothing was sent. ${app.feed.error.message}`);
    report.replaceChildren(make("p", {}, "Running…"));
    const result = await call("/action", { body, timeoutMs: ANSWER_TIMEOUT_MS });
    if (dry_run) return report.replaceChildren(make("p", {}, "Every check passed, and nothing ran."));
    onRun();
    const head = make("p", {}, outcomePill(result), ` in ${result.latency_ms} ms`);
    report.replaceChildren(head, ...details(result, app.model.mirror));
    report.scrollIntoView({ block: "nearest" });
    await pause(REST_MS);
  }

  async function onsubmit(event) {
    event.preventDefault();
    // Not `disabled`, which would drop the focus.
    if (run.ariaDisabled) return;
    run.ariaDisabled = "true";
    report.replaceChildren();
    try {
      await execute(event.submitter === rehearse);
    } catch (error) {
      const caution = error.code === "unavailable" ? " The journal will tell whether the action ran." : "";
      report.replaceChildren(make("p", { class: "error" }, ...prose(error.message + caution)));
      report.scrollIntoView({ block: "nearest" });
    }
    run.ariaDisabled = null;
  }

  const completed = completing(expression, () => app.feed.mirror);
  const form = make(
    "form",
    { onsubmit, "aria-label": action.name },
    action.description && make("p", {}, ...prose(action.description)),
    ...fields.map(({ name, control, element }) => labelled(visible(name), control, element)),
    labelled("verify", expression, completed),
    make("menu", {}, run, rehearse),
    refusal && make("p", {}, refusal),
    report,
  );
  return Object.assign(form, { fields });
}

export class Actions {
  #filter = byId("action-filter");
  #app = null;
  #onRun;

  constructor(onRun) {
    this.#onRun = onRun;
    this.#filter.addEventListener("input", () => this.draw());
  }

  show(app) {
    this.#app = app;
    this.#filter.value = "";
    byId("actions").replaceChildren();
    this.draw();
  }

  draw() {
    // Those that go with what is shown come first.
    const isLater = ({ name }) => name.startsWith("screen.") !== (this.#app.feed === this.#app.screen);
    const all = Object.values(this.#app?.actions ?? {}).sort((a, b) => isLater(a) - isLater(b));
    const wanted = this.#filter.value.trim().toLowerCase();
    const listed = all
      .filter((action) => `${action.name} ${action.description}`.toLowerCase().includes(wanted))
      .slice(0, MAX_LISTED);
    byId("action-count").textContent =
      listed.length < all.length ? `${listed.length} of ${all.length}` : all.length || "";
    reconcile(
      byId("actions"),
      listed,
      (action) => stringify(action) + lacks(scopeFor(action)),
      (action) => this.#entry(action),
    );
  }

  // Opens an action's form with these texts in it. The focus goes to what is still needed.
  prepare(name, texts) {
    this.#filter.value = "";
    this.draw();
    const entry = [...byId("actions").children].find((each) => each.action.name === name);
    if (!entry) return;
    entry.open = true;
    const form = entry.form();
    for (const { name: parameter, control } of form.fields) {
      if (control.matches("select")) control.selectedIndex = texts[parameter] === "false" ? 2 : 1;
      else control.value = texts[parameter] ?? "";
      control.dispatchEvent(new Event("input"));
    }
    const needed = form.fields.find(({ control }, at) => entry.action.parameters[at].required && !control.value);
    (needed?.control ?? form.querySelector("menu button")).focus();
    entry.scrollIntoView({ block: "nearest" });
  }

  #entry(action) {
    const app = this.#app;
    const names = make("span", {}, visible(`(${action.parameters.map(({ name }) => name).join(", ")})`));
    const title = make("code", { title: visible(action.name + names.textContent) }, visible(action.name), names);
    const summary = make("summary", {}, title, reversibilityPill(action));
    const entry = make("details", { name: "action", class: lacks(scopeFor(action)) ? "barred" : null }, summary);
    const form = () => entry.querySelector("form") ?? entry.appendChild(formFor(action, app, this.#onRun));
    entry.addEventListener("toggle", () => entry.open && form() && entry.scrollIntoView({ block: "nearest" }));
    return Object.assign(entry, { action, form });
  }
}
