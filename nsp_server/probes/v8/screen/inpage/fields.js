// Works out how a person would put a value in a field, readies the field for that, and reads it back.
const { Blocked, controlAround, isInputOnly } = require("aim");
const changes = require("changes");
const { checkedOf, isDisabled, valueOf } = require("describe");
const { focused, isWithin, lineage, referred, squeeze } = require("dom");
const guard = require("guard");
const { CHECKABLE, isEditor, roleOf } = require("roles");
const { idle, nextFrame, timers } = require("settle");

const STEPPED = /^(?:date|time|datetime-local|month|week|range|color)$/;
const FORMATS = {
  date: "2031-12-24",
  time: "18:30",
  "datetime-local": "2031-12-24T18:30",
  month: "2031-12",
  week: "2031-W52",
  color: "#ff8800",
  range: "40",
  number: "40",
};
const FIELDS =
  "input:not([type=hidden]), textarea, select, [contenteditable], [role=textbox], [role=combobox], [role=slider]";
// An app that takes a value back does so within this time.
const ECHO_MS = 1000;
const MAX_LISTED = 20;

// Thrown when the request can never work.
class Refused {
  constructor(refused) {
    this.refused = refused;
  }
}

const fold = (text) => squeeze(`${text}`).toLowerCase();
const listed = (labels) =>
  labels
    .slice(0, MAX_LISTED)
    .map((label) => JSON.stringify(label))
    .join(", ") + (labels.length > MAX_LISTED ? ", ..." : "");

// The field that a target stands for: itself, that of a label, the editor around it, or the only one in it.
function fieldOf(record) {
  const element = record.field ?? (CHECKABLE.has(record.role) ? null : record.element.control) ?? record.element;
  const editor =
    element.isContentEditable && !element.matches("input, textarea, select") && lineage(element).find(isEditor);
  if (editor || element.matches("input, textarea, select")) return editor || element;
  const inner = [...element.querySelectorAll(FIELDS)].filter(
    (each) => each.checkVisibility() && each.ariaHidden !== "true",
  );
  if (roleOf(element) === "combobox") return inner.find((each) => each.matches("input:not([readonly])")) ?? element;
  return inner.length === 1 && !CHECKABLE.has(roleOf(element)) && !/^(?:listbox|radiogroup)$/.test(roleOf(element))
    ? inner[0]
    : element;
}

function kindOf(field) {
  const role = roleOf(field);
  if (checkedOf(field, role) !== undefined) return "toggle";
  if (field.localName === "select") return "select";
  if (field.localName === "input" && STEPPED.test(field.type)) return "stepped";
  if (field.type === "file") throw new Refused("That is a file input. Use `screen.upload`.");
  const isTyped = field.localName === "textarea" || (field.localName === "input" && role !== "button");
  const opensList = role === "combobox" || /^(?:listbox|menu|true)$/.test(field.ariaHasPopup);
  if (isInputOnly(field)) return "editor";
  if (isTyped && !(opensList && field.readOnly)) return "text";
  if (isEditor(field)) return "editor";
  if (role === "slider" || role === "spinbutton") return "slider";
  if (opensList) return "dropdown";
  if (role === "listbox" || role === "radiogroup") return "choices";
  if (role === "textbox") throw new Blocked("read_only");
  throw new Refused(
    `That is ${role ? `a ${role}` : "plain text"}, which holds no value. Name a field, or use \`screen.click\`.`,
  );
}

// Those that match best: by label as it is written, by value, or by label in any case.
function matching(options, wanted, labelOf, keyOf) {
  const tests = [
    (each) => labelOf(each) === `${wanted}`,
    (each) => keyOf(each) === `${wanted}`,
    (each) => fold(labelOf(each)) === fold(wanted),
  ];
  return tests.map((test) => options.filter(test)).find((found) => found.length) ?? [];
}

function optionsFor(select, value) {
  if (Array.isArray(value) && value.length !== 1 && !select.multiple) throw new Refused("This list takes one option.");
  const all = [...select.options];
  return [value].flat().map((wanted) => {
    const found = matching(
      all,
      wanted,
      (option) => option.label,
      (option) => option.value,
    );
    // The options may still be on their way.
    if (!found.length && all.length <= 1) throw new Blocked("loading");
    if (!found.length)
      throw new Refused(`The list has no such option. It has ${listed(all.map((option) => option.label))}.`);
    const usable = found.filter((option) => !option.matches(":disabled"));
    if (!usable.length) throw new Blocked("disabled");
    if (new Set(usable.map((option) => option.value)).size > 1)
      throw new Refused(
        `Several options have that label. Give one of their values: ${listed(usable.map((option) => option.value))}.`,
      );
    return usable[0];
  });
}

// What the field would hold, as the browser writes it. Refuses what it would drop.
function normalised(field, value) {
  const copy = Object.assign(document.createElement("input"), { type: field.type });
  if (field.type === "range") Object.assign(copy, { type: "number" });
  copy.value = value;
  const isDropped =
    field.type === "color"
      ? !/^#[\da-f]{6}$/i.test(value)
      : copy.value === "" && (value !== "" || field.type === "range");
  if (isDropped) throw new Refused(`A ${field.type} field takes a value such as ${FORMATS[field.type]}.`);
  return copy.value;
}

// The fill that is under way.
let current = null;

function plan(record, value) {
  const field = fieldOf(record);
  const kind = kindOf(field);
  if (isDisabled(field)) throw new Blocked("disabled");
  current = { field, kind, value, shown: record.element, options: null };
  if (kind === "toggle") {
    if (!/^(?:true|false)$/.test(value)) throw new Refused("A checkbox, switch or radio button takes true or false.");
    current.value = `${value}` === "true";
    if (!current.value && !holds() && /radio/.test(roleOf(field)))
      throw new Refused("A radio button is cleared by choosing another.");
  } else if (kind === "select") current.options = optionsFor(field, value);
  else if (Array.isArray(value) || typeof value === "boolean") throw new Refused("This field takes text or a number.");
  else if (kind === "stepped" || field.type === "number") current.value = normalised(field, `${value}`);
  else if (kind === "slider" && !Number.isFinite(parseFloat(value))) throw new Refused("A slider takes a number.");
  else current.value = `${value}`.replace(/\r\n?/g, "\n");
  if (kind === "text" && field.localName === "input" && current.value.includes("\n"))
    throw new Refused("This field holds one line. Leave out the line break, and use `screen.press` for Enter.");
  return current;
}

function focus(element) {
  // A frame keeps its active element while another frame has the keyboard.
  if (window !== top) window.focus();
  if (!isWithin(focused(), element) || element === document.body) element.focus({ preventScroll: true });
  return isWithin(focused(), element);
}

// Returns the keys to press, if any. The browser has no command that sets a list, a date or a slider, so the value is
// set in silence. One key then moves off it, unheard, and another moves back, which gives the app trusted events.
function prepare() {
  const { field, kind, options, value } = current;
  if (!focus(field)) throw new Blocked("hidden");
  // Some fields are read-only until they have the focus, to keep autofill away.
  if (field.readOnly || field.ariaReadOnly === "true") throw new Blocked("read_only");
  const armed = guard.arm("keys", { element: field, aim: null, isText: kind === "text" || kind === "editor" });
  if (kind === "text") field.select();
  if (kind !== "select" && kind !== "stepped") return [];
  if (holds()) return [];
  current.isSetSilently = true;
  if (options) for (const option of field.options) option.selected = options.includes(option);
  else field.value = value;
  // On a Mac, an arrow opens the list.
  if (field.multiple || field.type === "color" || value === "" || (options && navigator.platform.startsWith("Mac")))
    return [];
  armed.muted = 1;
  const isLast = options
    ? ![...field.options]
        .slice(field.selectedIndex + 1)
        .some((option) => !option.matches(":disabled") && !option.hidden)
    : field.type === "range" && field.valueAsNumber > (Number(field.min || 0) + Number(field.max || 100)) / 2;
  return isLast === Boolean(options) ? ["ArrowUp", "ArrowDown"] : ["ArrowDown", "ArrowUp"];
}

function read() {
  const { field, kind } = current;
  if (isInputOnly(field)) return null;
  if (kind === "toggle") return checkedOf(field, roleOf(field));
  if (kind === "dropdown") return field.value || squeeze(field.innerText);
  return valueOf(field, roleOf(field)) ?? null;
}

// An editor may draw only a part of its text, and hands over the whole when it is copied. No clipboard is touched.
function copied() {
  const clipboardData = new DataTransfer();
  const isAnswered = !sendClipboard("copy", clipboardData);
  const text = isAnswered ? clipboardData.getData("text/plain") : current.field.value || null;
  return text && text.replace(/\r\n/g, "\n");
}

const sendClipboard = (type, clipboardData) =>
  current.field.dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );

// A code editor indents and closes brackets as one types, and takes pasted text as it is.
function paste() {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", current.value);
  sendClipboard("paste", clipboardData);
}

function holds(held = read()) {
  const { field, kind, options, value } = current;
  if (options)
    return (
      field.selectedOptions.length === new Set(options).size &&
      options.every((option) => option.selected || (!option.isConnected && field.value === option.value))
    );
  if (kind === "slider" || field.type === "range" || (field.type === "number" && value !== ""))
    return parseFloat(held) === parseFloat(value);
  if (kind === "editor") return held?.replace(/\n+$/, "") === value.replace(/\n+$/, "");
  if (kind !== "dropdown" && kind !== "choices") return held === value;
  const { option, label } = current;
  if (option?.isConnected && (option.ariaSelected === "true" || checkedOf(option, roleOf(option)) === true))
    return true;
  // Many draw their choice beside the element that has the role.
  const shows = (each) =>
    !(option?.checkVisibility() && isWithin(option, each)) &&
    ` ${fold(each.value || each.innerText || "")} `.includes(` ${fold(label ?? value)} `);
  return (
    kind === "dropdown" &&
    (option
      ? lineage(field)
          .slice(0, field.localName === "input" ? 4 : 1)
          .some(shows)
      : fold(held) === fold(value))
  );
}

// Returns { verdict, holds, value }, once the app has had time to take the value, or to take it back.
async function readBack({ byCopy = false, isQuick = false }) {
  const { field } = current;
  if (current.isSetSilently && !guard.hasEdited())
    for (const type of ["input", "change"])
      field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  current.isSetSilently = false;
  const verdict = guard.disarm();
  await idle();
  if (!isQuick) await timers(ECHO_MS, ECHO_MS);
  for (let frames = 0; frames < (isQuick ? 0 : 3) && !holds(); frames++) await nextFrame();
  // An app may draw a new field in the old one's place.
  if (!field.isConnected) {
    const namesakes = document.getElementsByName(field.name ?? "");
    current.field = document.getElementById(field.id) ?? (namesakes.length === 1 ? namesakes[0] : field);
  }
  const value = byCopy ? copied() : read();
  return { verdict, holds: holds(value), value };
}

// The option to click in a list that the page draws itself. Returns { node }, or { labels } of those that there are.
function findOption() {
  const { field, kind, value } = current;
  const tree = changes.refresh(true);
  const lists =
    kind === "choices"
      ? [field]
      : ["aria-controls", "aria-owns"].flatMap((name) => referred(field, name)).filter(Boolean);
  const shown = [...tree.live.values()].filter(
    ({ node, isFaint }) =>
      /^(?:option|radio|menuitem\w*|treeitem)$/.test(node?.[2]) && (!isFaint || node[2] === "radio"),
  );
  const inLists = shown.filter(({ element }) => lists.some((list) => isWithin(element, list)));
  const isNew = ({ element }) => !current.before?.has(element);
  const options = inLists.length || kind === "choices" ? inLists : shown.filter(isNew);
  const found = matching(
    options,
    value,
    ({ node }) => node[4],
    ({ element }) => element.getAttribute("data-value") ?? element.getAttribute("value"),
  );
  if (found.length !== 1) return { labels: listed(options.map(({ node }) => node[4])) };
  Object.assign(current, { option: found[0].element, label: found[0].node[4] });
  return { element: found[0].element };
}

// Notes the options that are shown before a list opens, which are some other list's.
function noteOptions() {
  const { live } = changes.state.tree;
  current.before = new Set(
    current.field.ariaExpanded === "true"
      ? []
      : [...live.values()].filter(({ node }) => node?.[2]).map(({ element }) => element),
  );
}

// The file input that a target stands for, if it can be told without a click.
function fileInputOf(record) {
  const element = record.field ?? record.element.control ?? controlAround(record.element)?.control ?? record.element;
  return element.type === "file" ? element : null;
}

module.exports = { Refused, fileInputOf, findOption, focus, holds, noteOptions, paste, plan, prepare, readBack };
