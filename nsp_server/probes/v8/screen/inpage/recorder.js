// Tells the daemon what a person does, each thing with the document as it was just before.
const { controlAround } = require("aim");
const changes = require("changes");
const { tell } = require("daemon");
const { CONTROL, checkedOf, valueOf } = require("describe");
const { elementAt, focused, isWithin, lineage } = require("dom");
const { isEditor, roleOf } = require("roles");

const DRAG_PX = 12;
const DOUBLE_MS = 500;
// A menu opens this soon after the pointer comes to rest on it.
const HOVER_MS = 400;
const BUTTONS = ["left", "middle", "right"];
const MODIFIERS = ["Alt", "Control", "Meta", "Shift"];
// Their `input` event says all that a press on them, or a key in them, has done.
const SET_BY_INPUT = "select, option, input:is([type=checkbox], [type=radio], [type=range], [type=color], [type=file])";
const EDITING_KEYS = /^(?:.|Backspace|Delete|Home|End|ArrowLeft|ArrowRight|Insert|Dead|Process|Unidentified)$/u;

let stop = null;
let press = null;
let lastClick = null;
// The field that is being edited, with the document before the first change to it.
let edit = null;
// The controls that resting the pointer on an element has brought out, each with that element.
let revealed = new WeakMap();
let known = new WeakSet();
let hover = null;

function snapshot() {
  const tree = changes.refresh(true);
  if (tree.offers.size) tell("offers");
  const records = [...tree.live.values()].filter((record) => record.node);
  const ids = new Map(records.map(({ element, id }) => [element, id]));
  const idOf = (element) => ids.get(lineage(element).find((each) => ids.has(each))) ?? 0;
  return { idOf, screen: { nodes: records.map(({ node }) => node), root: tree.top.id, focus: idOf(focused()) } };
}

// `screen` is left out when it is that of the gesture before.
let lastSaid = null;
function say(before, input, element) {
  const opener = revealed.get(element);
  revealed = new WeakMap();
  if (opener?.isConnected) say(before, { kind: "hover" }, opener);
  const aim = element ? { node: before.idOf(element) } : undefined;
  tell("gesture", { input: { ...input, aim }, screen: before === lastSaid ? null : before.screen });
  lastSaid = before;
}

function lookForRevealed(over) {
  for (const { element, node } of changes.refresh(true).live.values()) {
    if (!(node?.[3] & CONTROL) || known.has(element)) continue;
    known.add(element);
    const around = over ? lineage(over).slice(0, 4) : [];
    const isNear = around.some((each) => each.ariaHasPopup || (each !== document.body && isWithin(element, each)));
    if (isNear && !isWithin(over, element)) revealed.set(element, revealed.get(over) ?? controlAround(over) ?? over);
  }
}

function fieldAt(element) {
  const field = lineage(element).find((each) => each.matches("input, textarea, select") || isEditor(each));
  return field && (roleOf(field) !== "button" || field.type === "file") ? field : null;
}

function valueIn(field) {
  const role = roleOf(field);
  return checkedOf(field, role) ?? valueOf(field, role);
}

function beginEdit(field) {
  if (field && edit?.field !== field) edit = { field, before: snapshot(), value: valueIn(field) };
}

function noteEdit() {
  const value = edit && valueIn(edit.field);
  if (!edit || JSON.stringify(value) === JSON.stringify(edit.value)) return;
  const { field, before } = Object.assign(edit, { value });
  const shown = field.checkVisibility() ? field : (field.labels?.[0] ?? field);
  if (field.type === "file")
    say(before, { kind: "upload", files: value.map((name) => ({ name, content: "" })) }, shown);
  else say(before, { kind: "fill", value }, shown);
}

const HANDLERS = {
  pointerover(event) {
    const over = elementAt(event.clientX, event.clientY);
    clearTimeout(hover);
    if (!over || press) return;
    lookForRevealed(over);
    hover = setTimeout(lookForRevealed, HOVER_MS, over);
  },

  pointerdown(event) {
    clearTimeout(hover);
    noteEdit();
    const hit = elementAt(event.clientX, event.clientY);
    const field = hit && (hit.closest("label")?.control ?? hit);
    edit = press = null;
    if (field?.matches(SET_BY_INPUT) && !hit.closest("a[href], button")) beginEdit(fieldAt(field));
    else if (hit) press = { before: snapshot(), element: controlAround(hit) ?? hit, event, box: null };
    if (press) press.box = press.element.getBoundingClientRect();
  },

  pointerup(event) {
    if (!press) return;
    const { before, element, box, event: down } = press;
    press = null;
    // What a click brings out is no hover's doing.
    hover = setTimeout(lookForRevealed, 0, null);
    if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG_PX) {
      // What is being dragged is often under the pointer itself.
      const to = document
        .elementsFromPoint(event.clientX, event.clientY)
        .find((each) => !isWithin(each, element) && before.idOf(each) !== before.idOf(each.parentElement));
      const isSelecting = !getSelection().isCollapsed || fieldAt(element);
      const isStillOn =
        event.clientX >= box.left &&
        event.clientX <= box.right &&
        event.clientY >= box.top &&
        event.clientY <= box.bottom;
      if (to && !isSelecting && !isStillOn) say(before, { kind: "drag", to: { node: before.idOf(to) } }, element);
      if (isSelecting || !isStillOn) return;
    }
    const isRepeat = lastClick?.element === element && event.timeStamp - lastClick.at < DOUBLE_MS;
    lastClick = { element, at: event.timeStamp, count: isRepeat ? lastClick.count + 1 : 1 };
    const at = element.localName === "canvas" ? [down.clientX - box.x, down.clientY - box.y] : null;
    const modifiers = MODIFIERS.filter((name) => down.getModifierState(name));
    say(
      before,
      { kind: "click", button: BUTTONS[down.button] ?? "left", count: lastClick.count, modifiers, at },
      element,
    );
  },

  drop: (event) => HANDLERS.pointerup(event),
  dragend: () => (press = null),
  // The browser's own menu takes the release.
  contextmenu: (event) => HANDLERS.pointerup(event),

  keydown(event) {
    if (MODIFIERS.includes(event.key) || event.isComposing) return;
    const element = focused();
    const field = fieldAt(element);
    const held = MODIFIERS.filter((name) => event.getModifierState(name));
    const isCommand = (event.ctrlKey || event.metaKey) && !/^(?:[acvxyz]|Backspace|Delete|Arrow\w+)$/i.test(event.key);
    const isLineBreak = event.key === "Enter" && field?.matches(":not(input, select)");
    const isSetting = field?.matches(SET_BY_INPUT) && /^(?:Arrow|Page)/.test(event.key);
    beginEdit(field);
    if (field && !isCommand && (EDITING_KEYS.test(event.key) || isSetting)) return;
    noteEdit();
    lastClick = null;
    const keys = [...held, event.key === " " ? "Space" : event.key].join("+");
    // In an editor, Enter is either a new line, which the text will show, or a command, such as to send it.
    const input = [snapshot(), { kind: "press", keys }, element === document.body ? null : element];
    if (isLineBreak && !isCommand) edit.enter = input;
    else say(...input);
    if (!isLineBreak) edit = null;
  },

  keyup() {
    const enter = edit?.enter;
    if (enter) edit.enter = null;
    const lines = (text) => `${text}`.split("\n").length;
    if (enter && lines(valueIn(edit.field)) <= lines(edit.value) && !edit.hasBroken) {
      say(...enter);
      edit = null;
    }
    if (edit) edit.hasBroken = false;
    // Some editors change their text themselves, with no `input` event.
    noteEdit();
  },

  beforeinput: () => beginEdit(fieldAt(focused())),

  input(event) {
    if (edit?.enter && /^insert(?:Paragraph|LineBreak)$/.test(event.inputType)) edit.hasBroken = true;
    const field = fieldAt(event.composedPath()[0]) ?? fieldAt(focused());
    // A picker, autofill or a button that opens a chooser changes a field with no warning.
    if (field && edit?.field !== field) edit = { field, before: snapshot(), value: null };
    noteEdit();
  },
};

function record(isOn) {
  stop?.abort();
  clearTimeout(hover);
  stop = press = lastClick = edit = lastSaid = null;
  if (!isOn) return;
  stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, changes.signal]);
  for (const [type, handler] of Object.entries(HANDLERS))
    addEventListener(type, (event) => event.isTrusted && handler(event), { capture: true, signal });
  known = new WeakSet();
  lookForRevealed(null);
  if (changes.state.tree.offers.size) tell("offers");
}

module.exports = { record };
