// A function's parameters, read from its source. JavaScript declares no types, so each is a guess.
const { isMadeUp } = require("keys");
const { isOpaqueFunction, own, sourceOf } = require("reflect");

// What a wrapper is taken to pass on, as its own source does not say.
const UNKNOWN_ARITY = 3;
const MAX_PARAMETERS = 12;
// In a longer function, a parameter may be optional in ways that no pattern sees.
const MAX_PLAIN_SOURCE = 600;
const TOKEN = /\/\*[^]*?\*\/|\/\/.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|[^]/y;
const USUALLY_OPTIONAL = /^(?:opt(?:ion)?s?|config|callback|cb|done|context|event|force|silent)$/i;

// The text of each parameter, and the body.
function declared(source) {
  const lone = /^(?:async\s+)?([\w$]+)\s*=>/.exec(source);
  if (lone) return [[lone[1]], source.slice(lone[0].length)];
  const texts = [""];
  TOKEN.lastIndex = source.indexOf("(") + 1;
  for (let depth = 0, token; (token = TOKEN.exec(source)?.[0]) && !(token === ")" && !depth); ) {
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token)) depth--;
    if (token === "," && !depth) texts.push("");
    else if (!/^\/[/*]/.test(token)) texts[texts.length - 1] += token;
  }
  return [texts.map((text) => text.trim()).filter(Boolean), source.slice(TOKEN.lastIndex)];
}

function guessType(text, name) {
  const initial = /^[\w$]+\s*=\s*(.*)/s.exec(text)?.[1] ?? text;
  if (initial[0] === "{" || /^(?:opt(?:ion)?s?|config|attrs|props|fields)$/.test(name)) return "object";
  if (initial[0] === "[") return "array";
  if (/^(?:true|false|![01])$/.test(initial)) return "boolean";
  return /^-?\d/.test(initial) || /^(?:amount|count|index|quantity|x|y)$/.test(name) ? "number" : "string";
}

function isTested(name, body) {
  const word = name.replaceAll("$", "\\$");
  return new RegExp(
    `(?:typeof |!|if ?\\(|(?:null|undefined|void 0) ?[!=]==? ?)${word}\\b(?![.[(])|\\b${word} ?(?:\\?|\\|\\||&&|[!=]==? ?(?:null|undefined|void 0))`,
  ).test(body);
}

const unnamed = (i) => ({ name: `arg${i + 1}`, type_name: "string", type_is_guess: true, required: false });

function parametersOf(fn) {
  const [texts, body] = !fn || isOpaqueFunction(fn) ? [["...rest"], ""] : declared(sourceOf(fn));
  const parameters = [];
  let required = body.length < MAX_PLAIN_SOURCE;
  for (const text of texts.filter((each) => !each.startsWith("...")).slice(0, MAX_PARAMETERS)) {
    const name = /^[\w$]*/.exec(text)[0];
    const isNamed = name && !isMadeUp(name) && !/^arg\d+$/.test(name);
    required &&= Boolean(isNamed) && text === name && !USUALLY_OPTIONAL.test(name) && !isTested(name, body);
    const fields = text[0] === "{" ? [...text.matchAll(/[{,]\s*([\w$]+)/g)].map((found) => found[1]) : [];
    parameters.push({
      ...unnamed(parameters.length),
      ...(isNamed && { name }),
      ...(fields.length && { description: `With ${fields.join(", ")}.` }),
      type_name: guessType(text, name),
      required,
    });
  }
  if (texts.at(-1)?.startsWith("...") || /\barguments\b/.test(body)) {
    const length = Math.min(
      MAX_PARAMETERS,
      Math.max(UNKNOWN_ARITY, parameters.length + 1, (fn && own(fn, "length")) | 0),
    );
    for (const parameter of parameters) parameter.required = false;
    while (parameters.length < length) parameters.push(unnamed(parameters.length));
  }
  return parameters;
}

const known = new WeakMap();

module.exports = {
  declared,
  parametersOf(fn) {
    if (fn && !known.has(fn)) known.set(fn, parametersOf(fn));
    return fn ? known.get(fn) : parametersOf();
  },
};
