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

function awaited(call, position, isOptional, follows) {
  return (...values) =>
    new NativePromise((resolve, reject) => {
      values[follows ? Math.max(position, values.length) : position] = (...given) => {
        if (isError(given[0], given.length)) reject(given[0]);
        else resolve(given.length > 2 ? given.slice(1) : given.at(-1));
      };
      const result = call(...values);
      if (isFunction(peek(result, "then"))) result.then((value) => isOptional && resolve(value), reject);
    });
}

function refusal(action, name) {
  const cause = `\`${action.name}\` needs a function${name ? ` as \`${name}\`` : ""}, which no caller can give.`;
  return new Refusal("invalid_request", `${cause} Declare an action that gives one, in a signature.`);
}

// `count` is how many parameters the action has. A signature's may include the last one.
function withCallback(action, call, values, count) {
  const { callback, callback_is_optional: isOptional, callback_follows: follows, called } = described(action.like);
  const offset = action.leading?.length ?? 0;
  for (const each of action.parameters ? [] : called) {
    const given = values[each.position + offset];
    const value = each.is_field ? peek(given, each.name) : given;
    if (!isFunction(value) && !(each.is_optional && value === undefined)) throw refusal(action, each.name);
  }
  const position = (callback ?? -Infinity) + offset;
  const isOwed = follows || position >= count;
  const listens = LISTENS.test(action.name.split(".").at(-1));
  if (isOwed && listens && !isOptional) throw refusal(action);
  // In a page, a callback that may be left out is mostly for an animation's end.
  return !isOwed || listens || (isOptional && !isNode) ? call : awaited(call, position, isOptional, follows);
}

module.exports = { withCallback };
