// A caller can give no function. NSP gives the callback that a function ends with, and waits for it.
const { described } = require("act/functions");
const { Refusal } = require("act/invoke");
const { isFunction, isObject, peek } = require("reflect");
const { isNode } = require("settings");
const { NativePromise } = require("wire/changes");

// These keep their callback, or call it for each item, so it tells nothing of their end.
const LISTENS =
  /^(?:on|once|off|watch|subscribe|observe|listen|register|each|forEach|use)(?![a-z])|(?:Listener|Callback|Handler|Hook)$/;

// Some callbacks are given a value alone, with no place for an error.
function isError(first, count) {
  if (count > 1 || !first) return Boolean(first);
  return typeof first === "string" || (isObject(first) && ["stack", "message", "code"].some((name) => name in first));
}

function awaited(call, position, isOptional) {
  return (...values) =>
    new NativePromise((resolve, reject) => {
      values[position] = (...given) => {
        if (isError(given[0], given.length)) reject(given[0]);
        else resolve(given.length > 2 ? given.slice(1) : given.at(-1));
      };
      const result = call(...values);
      if (isFunction(peek(result, "then"))) result.then((value) => isOptional && resolve(value), reject);
    });
}

// `count` is how many parameters the action has. A signature's may include the last one.
function withCallback(action, call, count) {
  const { callback, callback_is_optional: isOptional, needs_function: needed } = described(action.like);
  const position = (callback ?? -Infinity) + (action.leading?.length ?? 0);
  const listens = LISTENS.test(action.name.split(".").at(-1));
  if ((needed && !action.parameters) || (position >= count && listens && !isOptional)) {
    const cause = `\`${action.name}\` needs a function${needed ? ` as \`${needed}\`` : ""}, which no caller can give.`;
    throw new Refusal("invalid_request", `${cause} Declare an action that gives one, in a signature.`);
  }
  // In a page, a callback that may be left out is mostly for an animation's end.
  return position < count || listens || (isOptional && !isNode) ? call : awaited(call, position, isOptional);
}

module.exports = { withCallback };
