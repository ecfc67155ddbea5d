// Checks each event of our input as it arrives, and stops it if it would reach anything but the target.
const { Blocked, check, controlAround, reaches } = require("aim");
const changes = require("changes");
const { tell } = require("daemon");
const { elementAt, focused, isWithin, shadowOf } = require("dom");
const forms = require("forms");

const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const KEYS = ["keydown", "keypress", "beforeinput", "textInput", "keyup"];
const EDITS = ["input", "change"];
// If the daemon dies, the user must get the page back.
const LIFE_MS = 5000;

// `verdict` is "" until an event comes, then "passed", "changed" (all was stopped) or "replaced" (the click was).
let armed = null;
let isHandling = false;

function listen() {
  for (const type of [...PRESSES, ...KEYS, ...EDITS])
    addEventListener(type, judge, { capture: true, signal: changes.signal });
}

// `kind` is "press" or "keys". With no `target`, nothing in this document is to get any.
function arm(kind, target = null) {
  // `document.open` removes listeners.
  listen();
  armed = { kind, target, verdict: "", until: performance.now() + LIFE_MS, muted: 0, hasEdited: false };
  return armed;
}

function disarm() {
  const verdict = armed?.verdict ?? "";
  armed = null;
  forms.forget();
  return verdict;
}

function hitOf(event) {
  const [hit] = event.composedPath();
  // The path of an event leaves out what is in a closed shadow root.
  return hit instanceof Element && !hit.shadowRoot && shadowOf(hit) ? elementAt(event.clientX, event.clientY) : hit;
}

function isAsChosen({ aim }) {
  try {
    return !aim || Boolean(check(aim));
  } catch (error) {
    if (error instanceof Blocked) return false;
    throw error;
  }
}

// What the witnesses say. A press may well add a ripple or a tick to them, and that is no reason to stop its click.
function wording({ aim }) {
  const { live } = changes.refresh(false);
  const wordsOf = (record) =>
    record?.field ? "" : [record?.node?.[4], record?.node?.[1].filter((each) => typeof each === "string")];
  return JSON.stringify(aim?.witnesses.map((id) => wordsOf(live.get(id))));
}

function allowsPress(event) {
  const { target } = armed;
  const hit = hitOf(event);
  const isOnTarget = target !== null && hit instanceof Element && reaches(hit, target.element, target.surface);
  if (!armed.verdict) {
    armed.verdict = isOnTarget && isAsChosen(target) ? "passed" : "changed";
    if (armed.verdict === "passed") armed.wording = wording(target);
    else tell("verdict", armed.verdict);
  }
  if (armed.verdict !== "passed") return false;
  if (event.type === "click" && !armed.hasClicked) {
    armed.hasClicked = true;
    if (isOnTarget && armed.wording !== wording(target)) armed.verdict = "replaced";
    // With no verdict, the daemon asks for it, and so hears of a refusal first.
    if (!forms.mayBeRefused(event, hit)) tell("verdict", armed.verdict);
    if (armed.verdict === "replaced") return false;
  }
  // A label passes its click on to its field, and a drag ends elsewhere.
  if (isOnTarget || target.mayLeave || !(hit instanceof Element) || (event.type === "click" && event.detail === 0))
    return true;
  // The press has opened or moved something under the pointer, which must not take the rest for a click.
  const control = controlAround(hit);
  return !control || isWithin(target.element, control) || isWithin(target.element, control.labels?.[0] ?? control);
}

function allowsKey(event) {
  const { target } = armed;
  if (!armed.verdict) {
    const hasFocus = target !== null && isWithin(focused(), target.element);
    armed.verdict = hasFocus && isAsChosen(target) ? "passed" : "changed";
    if (!(event.key === "Enter" && forms.mayBeRefused(event, focused()))) tell("verdict", armed.verdict);
  }
  if (armed.muted) {
    event.stopImmediatePropagation();
    if (event.type === "keyup") armed.muted--;
    return true;
  }
  // Text is for its field alone, though a key such as Tab may end in another.
  const isAstray = target?.isText && event.type !== "keyup" && !isWithin(focused(), target.element);
  return armed.verdict === "passed" && !isAstray;
}

// What the page sends between these two messages, its handlers send. No timer or answer runs before such a task.
function tellHandling() {
  if (isHandling) return;
  tell("handling", (isHandling = true));
  globalThis.scheduler.postTask(() => tell("handling", (isHandling = false)), { priority: "user-blocking" });
}

function judge(event) {
  if (!armed || !event.isTrusted || event.timeStamp > armed.until) return;
  tellHandling();
  if (EDITS.includes(event.type)) {
    if (armed.muted) event.stopImmediatePropagation();
    else armed.hasEdited = true;
    return;
  }
  if ((armed.kind === "press") !== PRESSES.includes(event.type)) return;
  if (armed.kind === "press" ? allowsPress(event) : allowsKey(event)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

// Before the page's own listeners, in a new document.
listen();

module.exports = { arm, disarm, hasEdited: () => Boolean(armed?.hasEdited) };
