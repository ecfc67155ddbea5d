// State keys, as nsp_server/model/keys.py defines them, and the worth of a name.
const { reservedRoots } = require("settings");

const { stringify, parse } = JSON;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const STEP = /\.([A-Za-z_$][\w$]*)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]/y;
const MADE_UP = /^[_$#]*(?:[A-Za-z][\w$]?|0x[0-9a-f]+)?[_$]*$/;
const SHORT_WORD = /^[_$#]*(?:id|[xyzwh]|to|cc|ok|at|on|ip|db|ui|os|ts|by|[xy][012])$/;

function root(name) {
  const cleaned = name.replace(/[^\w$]/g, "_").replace(/^(?=\d|$)/, "_");
  return reservedRoots.includes(cleaned) ? `${cleaned}_` : cleaned;
}

function child(parent, step) {
  if (typeof step === "number") return `${parent}[${step}]`;
  return IDENTIFIER.test(step) ? `${parent}.${step}` : `${parent}[${stringify(step)}]`;
}

const join = (path) => path.reduce(child);

// The root and the steps, or undefined for text that is no key.
function split(key) {
  const path = /^[A-Za-z_$][\w$]*/.exec(key)?.slice();
  for (STEP.lastIndex = path?.[0].length; path && STEP.lastIndex < key.length; ) {
    const step = STEP.exec(key);
    if (!step) return undefined;
    path.push(step[1] ?? (step[2] ? Number(step[2]) : parse(step[3])));
  }
  return path;
}

const startsWith = (path, start) => start.length <= path.length && start.every((step, i) => step === path[i]);

// Whether `key` is `parent` or lies under it.
const contains = (parent, key) => key.startsWith(parent) && ".[".includes(key.charAt(parent.length));

const isMadeUp = (name) => typeof name === "string" && MADE_UP.test(name) && !SHORT_WORD.test(name);

// A name that can stand alone as a label.
const isTelling = (name) =>
  typeof name === "string" &&
  IDENTIFIER.test(name) &&
  /[A-Za-z][a-z]{2}|^[A-Z_]{3,}$/.test(name) &&
  /[aeiouy]|.{4}/i.test(name);

// A name for copies and wiring, which hold the app's data without being its model.
const isPlumbing = (name) =>
  typeof name === "string" &&
  /[cC]ache|^_*index(?:e[rs]s?)?$|[lL]ogger|[lL]isteners|[hH]andler|[cC]allbacks|[oO]bservers|[sS]ubscri(?:ptions|bers)|[dD]isposables|^jQuery\d|^__react|^_*(?:modules|plugins|i18n|locales?|translations)$|[sS]chemas?$|^_*(?:parent|owner|prev(?:ious)?|undo|redo|history)(?![a-z])/.test(
    name,
  );

// "todo-list" and "TodoList" become "todoList".
function camel(text) {
  const joined = text.replace(/^[\W_]+|[\W_]+$/g, "").replace(/[\W_]+(.)/g, (_, letter) => letter.toUpperCase());
  return joined.replace(/^[A-Z]+(?![a-z])|^[A-Z]/, (start) => start.toLowerCase()).slice(0, 40);
}

module.exports = { camel, child, contains, isMadeUp, isPlumbing, isTelling, join, root, split, startsWith };
