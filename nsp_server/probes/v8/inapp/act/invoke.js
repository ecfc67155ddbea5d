// Turns a request into a call, and what comes of it into a reply.
const { encode } = require("read/json");
const { readResult } = require("read/subtree");
const { unwrap } = require("read/view");
const { attempt, isFunction, isObject, isReference, peek } = require("reflect");
const { limits } = require("settings");

const MAX_KEPT = 64;
const MAX_MESSAGE = 10_000;

// The objects that the latest calls returned, as mounts that no walk of the state takes.
const kept = [];
let keptCount = 0;

class Refusal {
  constructor(code, message) {
    this.reply = encode({ refused: message, code });
  }
}

// Undoes the tags. `{"$key": "todos[0]"}` stands for the app's own object at that key.
function decode(value, resolve) {
  if (!isObject(value)) return value;
  const names = Object.keys(value);
  const tag = names.length === 1 && typeof value[names[0]] === "string" && names[0];
  if (tag === "$double") return Number(value.$double);
  if (tag === "$bigint") return BigInt(value.$bigint);
  if (tag === "$key") {
    const found = attempt(() => resolve(value.$key));
    // What a call returned goes back as it came, be it a store or a function.
    if (/^\$returned\[\d+\]$/.test(value.$key) && isReference(found)) return found;
    const held = attempt(() => unwrap(found));
    // A string could be a secret, which the function might hand back in a form that is not redacted.
    if (isObject(held)) return held;
    throw new Refusal(
      "invalid_request",
      `\`$key\` must name a list or a map in the state, or one of the last ${MAX_KEPT} objects that calls ` +
        `returned, and ${value.$key} does not.`,
    );
  }
  for (const name of names) Object.defineProperty(value, name, { value: decode(value[name], resolve) });
  return value;
}

function argumentsFor(names, given, resolve) {
  const values = names.map((name) => (Object.hasOwn(given, name) ? decode(given[name], resolve) : undefined));
  while (values.length && values.at(-1) === undefined) values.pop();
  return values;
}

function keep(object) {
  const number = ++keptCount;
  if (kept.push({ key: `$returned[${number}]`, path: ["$returned", number], get: () => object }) > MAX_KEPT)
    kept.shift();
  return kept.at(-1).key;
}

function returned(result) {
  if (["Generator", "AsyncGenerator"].includes(attempt(() => peek(result, Symbol.toStringTag))))
    return threw("It returned a generator, whose body has not run. Call a function that iterates over it instead.");
  const { value, cuts, marks } = readResult(result, limits);
  return `{"returned":${value},"cuts":${cuts},"marks":${marks},"key":${encode(isReference(result) ? keep(result) : null)}}`;
}

function threw(error) {
  const message = isReference(error) ? attempt(() => error.message) : String(error);
  if (typeof message !== "string") return encode({ threw: readResult(error, limits).value.slice(0, MAX_MESSAGE) });
  const name = isReference(error) && attempt(() => error.name);
  return encode({ threw: `${typeof name === "string" ? `${name}: ` : ""}${message.slice(0, MAX_MESSAGE)}` });
}

// `settle` gives the framework time to draw. Some objects that have a `then` start work when it is called.
async function outcomeOf(call, settle, onEnd) {
  try {
    let value = call();
    if (isFunction(peek(value, "then"))) value = await value;
    const reply = returned(value);
    const drawn = settle?.();
    if (drawn) await drawn;
    return reply;
  } catch (error) {
    return threw(error);
  } finally {
    onEnd();
  }
}

module.exports = { Refusal, argumentsFor, kept, outcomeOf, returned, threw };
