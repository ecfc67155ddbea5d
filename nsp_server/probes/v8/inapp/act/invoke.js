// Turns a request into a call, and what comes of it into a reply.
const json = require("read/json");
const { unwrap } = require("read/view");
const { snapshot } = require("read/walker");
const { attempt, isFunction, isObject, isReference, peek } = require("reflect");
const { originalOf } = require("search/outline");

const encode = (reply) => json.wellFormed(json.encode(reply));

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
    const found = attempt(() => unwrap(resolve(value.$key)));
    // A string could be a secret, which the function might hand back in a form that is not redacted.
    if (isObject(found)) return originalOf(found);
    throw new Refusal(
      "invalid_request",
      `\`$key\` must name a list or a map in the state, and ${value.$key} does not.`,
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

const returned = (value, limits) => encode({ returned: snapshot(value, limits) ?? null });

function threw(error, limits) {
  const message = isReference(error) ? attempt(() => error.message) : String(error);
  if (typeof message !== "string") return encode({ threw: encode(snapshot(error, limits)).slice(0, 10_000) });
  const name = isReference(error) && attempt(() => error.name);
  return encode({ threw: `${typeof name === "string" ? `${name}: ` : ""}${message.slice(0, 10_000)}` });
}

// `settle` gives the framework time to draw. Some objects that have a `then` start work when it is called.
async function outcomeOf(call, settle, limits, onEnd) {
  try {
    let value = call();
    if (isFunction(peek(value, "then"))) value = await value;
    const reply = returned(value, limits);
    if (settle) await settle();
    return reply;
  } catch (error) {
    return threw(error, limits);
  } finally {
    onEnd();
  }
}

module.exports = { Refusal, argumentsFor, outcomeOf, returned, threw };
