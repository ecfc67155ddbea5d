// A form for each action, made from its schema.

import { call } from "./api.js";
import { completing } from "./completion.js";
import { byId, make, reconcile } from "./dom.js";
import { details, outcomePill, reversibilityPill } from "./report.js";
import { literal, parse, stringify, visible } from "./values.js";

const MAX_LISTED = 200;
const EXAMPLES = { number: "a number", array: "a JSON array", object: "a JSON object" };

let serial = 0;

function labelled(text, control, wrapper = control) {
  control.id = `field-${++serial}`;
  return make("div", { class: "field" }, make("label", { for: control.id }, text), wrapper);
}

// A parameter's control, and a function that gives its value: undefined to leave it out. That throws if it is bad.
function controlFor(parameter) {
  const { type_name: type, type_is_guess: isGuess, default_value: fallback, required } = parameter;
  const choices = parameter.allowed_values?.length
    ? parameter.allowed_values
    : type === "boolean" && !isGuess && [true, false];
  if (choices) {
    const options = choices.map((choice) => make("option", {}, literal(choice, 80)));
    const select = make("select", { required: required && "" }, make("option", { value: "" }), ...options);
    return [select, () => choices[select.selectedIndex - 1]];
  }
  const hint = parameter.description || (isGuess ? "JSON, or plain text" : EXAMPLES[type]);
  const placeholder = [!required && (fallback == null ? "optional" : `default ${literal(fallback, 40)}`), hint]
    .filter(Boolean)
    .join(" · ");
  const input = make("input", { placeholder, title: placeholder, autocomplete: "off", spellcheck: "false" });
  const read = () => {
    const text = input.value;
    if (type === "string" && !isGuess) return text || (required ? "" : undefined);
    if (!text.trim() && required) throw new Error("This is required.");
    if (!text.trim()) return undefined;
    try {
      return parse(text);
    } catch {
      if (isGuess) return text;
      throw new Error(`This must be ${EXAMPLES[type]}.`);
    }
  };
  return [input, read];
}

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

function formFor(action, appId, mirror, onRun) {
  const fields = action.parameters.map((parameter) => [parameter.name, ...controlFor(parameter)]);
  const expression = make("input", { placeholder: "optional · must hold afterwards", maxlength: 2048 });
  const report = make("div", { class: "report", role: "status" });
  const isIrreversible = action.reversibility === "irreversible_write";
  const run = make("button", { class: isIrreversible ? "danger" : "primary" }, isIrreversible ? "Run…" : "Run");
  const rehearse = make("button", {}, "Dry run");

  function parameters() {
    const entries = [];
    for (const [name, control, read] of fields) {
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
      app_id: appId,
      action: action.name,
      parameters: parameters(),
      verify_expression: expression.value.trim(),
      dry_run,
    };
    if (isIrreversible && !dry_run && !(await confirmed(mirror.facets.app_name, action, body.parameters))) return [];
    // With `verify`, a signature's postcondition is checked for every write.
    const result = await call("/action", { body: action.reversibility === "read" ? body : { ...body, verify: true } });
    if (dry_run) return [make("p", {}, "Every check passed, and nothing ran.")];
    onRun();
    return [make("p", {}, outcomePill(result), ` in ${result.latency_ms} ms`), ...details(result)];
  }

  async function onsubmit(event) {
    event.preventDefault();
    // Not `disabled`, which would drop the focus.
    if (run.ariaDisabled) return;
    run.ariaDisabled = "true";
    report.replaceChildren();
    try {
      report.append(...(await execute(event.submitter === rehearse)));
    } catch (error) {
      const caution = error.code === "unavailable" ? " The journal will tell whether the action ran." : "";
      report.append(make("p", { class: "error" }, visible(error.message) + caution));
    }
    run.ariaDisabled = null;
    report.scrollIntoView({ block: "nearest" });
  }

  return make(
    "form",
    { onsubmit, "aria-label": action.name },
    action.description && make("p", {}, visible(action.description)),
    ...fields.map(([name, control]) => labelled(visible(name), control)),
    labelled(
      "verify",
      expression,
      completing(expression, () => mirror),
    ),
    make("menu", {}, run, rehearse),
    report,
  );
}

export class Actions {
  #filter = byId("action-filter");
  #mirror = null;
  #appId = null;
  #onRun;

  constructor(onRun) {
    this.#onRun = onRun;
    this.#filter.addEventListener("input", () => this.draw());
  }

  show(mirror, appId) {
    this.#mirror = mirror;
    this.#appId = appId;
    this.#filter.value = "";
    byId("actions").replaceChildren();
    this.draw();
  }

  draw() {
    const all = Object.values(this.#mirror.facets.actions);
    const wanted = this.#filter.value.trim().toLowerCase();
    const listed = all
      .filter((action) => `${action.name} ${action.description}`.toLowerCase().includes(wanted))
      .slice(0, MAX_LISTED);
    byId("action-count").textContent =
      listed.length < all.length ? `${listed.length} of ${all.length}` : all.length || "";
    reconcile(
      byId("actions"),
      listed,
      (action) => stringify(action),
      (action) => this.#entry(action),
    );
  }

  #entry(action) {
    const [mirror, appId] = [this.#mirror, this.#appId];
    const names = make("span", {}, visible(`(${action.parameters.map(({ name }) => name).join(", ")})`));
    const title = make("code", { title: visible(action.name + names.textContent) }, visible(action.name), names);
    const entry = make("details", { name: "action" }, make("summary", {}, title, reversibilityPill(action)));
    entry.addEventListener("toggle", () => entry.append(formFor(action, appId, mirror, this.#onRun)), { once: true });
    return entry;
  }
}
