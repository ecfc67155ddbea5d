// Reads and writes values, with integers past 2^53 kept exact.

import { make } from "./dom.js";

const LONG_NUMBER = /\d{16}/;
// Characters that are invisible, or that reorder the text around them.
const HIDDEN = /[\u007f-\u009f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
const ONE_LINE = 90;

export const visible = (text) => text.replace(HIDDEN, (found) => `\\u{${found.codePointAt(0).toString(16)}}`);
export const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
export const isNumber = (value) => typeof value === "number" || typeof value === "bigint";
export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export function parse(json) {
  const exact = (_, value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source)
      ? BigInt(context.source)
      : value;
  // A reviver makes parsing several times slower.
  return JSON.parse(json, LONG_NUMBER.test(json) ? exact : undefined);
}

export function stringify(value, indent) {
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? JSON.rawJSON(`${item}`) : item), indent);
}

export function literal(value, most = 300) {
  return clip(visible(stringify(typeof value === "string" ? value.slice(0, most) : value)), most);
}

export function pretty(value, most) {
  const short = literal(value, ONE_LINE + 1);
  return short.length <= ONE_LINE ? short : clip(visible(stringify(value, 2)), most);
}

// Leaves an element that has this text alone, with its selection and a click that is under way.
export function put(element, text) {
  if (element.shown !== text) element.textContent = visible((element.shown = text));
}

// A message, with its `code` set as code. Backticks inside a quoted value are the value's own.
export function prose(text) {
  return visible(text)
    .split(/("(?:[^"\\]|\\.)*"|`[^`]+`)/)
    .map((part) => (/^`[^`]+`$/.test(part) ? make("code", {}, part.slice(1, -1)) : part));
}

export const kindOf = (value) => (value === "[redacted]" ? "redacted" : typeof value);
export const shown = (value, most) => make("span", { class: kindOf(value) }, literal(value, most));
