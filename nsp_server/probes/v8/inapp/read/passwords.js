// What a page's password fields hold. The app may copy it under any name, so the daemon must know it to hide it.
const { attempt } = require("reflect");

const MAX_REPORTED = 200;

// A field stays one when a "show" button has made it plain text.
const fields = new Set();
// What was last typed into each since the last report. The app may have cleared or removed the field by then.
const typed = new Map();
let trees = [];
let reported = "";

const isPassword = (input) =>
  input.type === "password" || (input.type === "text" && /-password|one-time-code/.test(input.autocomplete));
// A document keeps this list until its elements change, while a selector would search it every time.
const inputsOf = (tree) => tree.getElementsByTagName?.("input") ?? tree.querySelectorAll("input");

function onInput(event) {
  const [field] = event.composedPath();
  if (isPassword(field)) fields.add(field);
  if (fields.has(field) && field.value && typed.size < MAX_REPORTED) typed.set(field, field.value);
}

// The document, its open shadow roots and its frames of the same origin.
function* treesIn(tree) {
  yield tree;
  for (const element of tree.querySelectorAll("*")) {
    const inner = element.shadowRoot ?? element.contentDocument;
    if (inner) yield* treesIn(inner);
  }
}

function stop() {
  for (const tree of trees) (tree.defaultView ?? tree).removeEventListener("input", onInput, true);
  trees = [];
}

function survey() {
  stop();
  trees = [...treesIn(document)];
  for (const tree of trees) if (tree.defaultView) tree.defaultView.addEventListener("input", onInput, true);
}

function current(isFull, hasChanged) {
  if (isFull) survey();
  // A field that the app filled by itself matters only once the model has something new.
  for (const tree of hasChanged ? trees : [])
    for (const field of inputsOf(tree)) if (isPassword(field)) fields.add(field);
  const values = new Set([...typed.values(), ...[...fields].map((field) => field.value)]);
  for (const field of fields) if (!field.isConnected) fields.delete(field);
  typed.clear();
  return [...values].filter((value) => value && typeof value === "string").slice(0, MAX_REPORTED);
}

// The values, or null while they are as they were.
function report(isFull, hasChanged) {
  const values = attempt(() => current(isFull, hasChanged)) ?? [];
  const isSame = !isFull && values.join("\n") === reported;
  reported = values.join("\n");
  return isSame || !values.length ? null : values;
}

module.exports = { report, stop };
