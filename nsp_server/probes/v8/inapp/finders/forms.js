// A handler that is written inline has no name, and takes an event. It is offered as the form or field that it serves.
const { nextTask } = require("wire/changes");
const { labelOf } = require("discover/components");
const { camel, isTelling } = require("keys");

const MAX_FORMS = 12;
const MAX_FIELDS = 20;
const TYPED = /^(?:text|textarea|search|email|url|tel|number|date|time|select-one)$/;
const ENTER = { key: "Enter", code: "Enter", keyCode: 13, which: 13 };

const isUsable = (field) =>
  field.isConnected && !field.matches(":disabled, [readonly], [inert] *") && field.checkVisibility?.() !== false;
const isField = (element) => /^(?:input|textarea|select)$/.test(element.localName) && TYPED.test(element.type);

// Says whether the app left the event to the browser.
function fire(target, kind, type, details) {
  const Kind = target.ownerDocument.defaultView[kind];
  return target.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, ...details }));
}

// React watches the element's own `value`, and would take a change made through it for no change.
function fill(field, value) {
  Reflect.set(Object.getPrototypeOf(field), "value", `${value}`, field);
  fire(field, "InputEvent", "input");
}

// The events come in the order that a keyboard gives them, and stop when the app has taken the text.
async function send(form, fields, values) {
  const last = fields.findLast((field) => field.localName === "input") ?? fields.at(-1);
  for (const [i, field] of fields.entries()) {
    if (values[i] === undefined) continue;
    fill(field, values[i]);
    if (field !== last) fire(field, "Event", "change");
    await nextTask();
  }
  const text = last.value;
  const isLeft =
    fire(last, "KeyboardEvent", "keydown", ENTER) &&
    fire(last, "KeyboardEvent", "keypress", { ...ENTER, charCode: 13 });
  if (isLeft && last.value === text) fire(last, "Event", "change");
  await nextTask();
  if (form && isLeft && last.value === text) submit(form);
  fire(last, "KeyboardEvent", "keyup", ENTER);
}

const buttonOf = (form) => [...form.querySelectorAll("button, input")].find(({ type }) => type === "submit");

function submit(form) {
  const submitter = buttonOf(form);
  if (submitter?.disabled || (!form.noValidate && !form.checkValidity()))
    throw new Error("The form was filled in, and does not accept these values.");
  if (fire(form, "SubmitEvent", "submit", { submitter }))
    throw new Error("The form was filled in and not sent, as it would load another page.");
}

function actionOf(form, fields) {
  const labels = fields.map((field) => labelOf(field));
  const button = form && camel(buttonOf(form)?.textContent ?? "");
  const name = [button, form && labelOf(form), ...labels].find(isTelling) ?? "submit";
  const parameters = fields.map((field, i) => ({
    name: labels[i] && labels.indexOf(labels[i]) === i ? labels[i] : `text${i ? i + 1 : ""}`,
    type_name: "string",
    required: fields.length === 1,
  }));
  return {
    path: ["forms", name],
    description: "Fills in the fields and presses Enter, which runs the app's own handlers.",
    parameters,
    bind: () => (fields.every(isUsable) ? (...values) => send(form, fields, values) : undefined),
    settle: nextTask,
  };
}

function find({ elements }, found) {
  const groups = new Map();
  for (const field of elements.filter(isField).slice(0, 200).filter(isUsable)) {
    // Enter in a lone text area is a new line, unless it is a chat's box of one row.
    if (field.form || field.localName === "input" || field.rows === 1)
      groups.set(field.form ?? field, [...(groups.get(field.form ?? field) ?? []), field]);
  }
  const actions = [...groups.values()]
    .filter(([{ form }]) => !form?.querySelector("[type=password], [autocomplete^=cc-]"))
    .map((fields) => actionOf(fields[0].form, fields.slice(0, MAX_FIELDS)));
  // Nothing tells apart two of one name, such as the fields of a list's rows.
  const isAlone = (action) => actions.every((other) => other === action || other.path[1] !== action.path[1]);
  for (const action of actions.filter(isAlone).slice(0, MAX_FORMS)) found.action(action);
}

module.exports = { find };
