// The control for one parameter, and how its text becomes a value.

import { make } from "./dom.js";
import { literal, parse, stringify } from "./values.js";

const EXAMPLES = { number: "a number", array: "a JSON array", object: "a JSON object" };

let serial = 0;

export function labelled(text, control, wrapper = control) {
  control.id = `field-${++serial}`;
  return make("div", { class: "field" }, make("label", { for: control.id }, text), wrapper);
}

// Where any type is allowed. Nothing that was typed is lost: `1.10` is text, and broken JSON is an error.
function guess(text, hint) {
  const isStructured = /^\s*["[{]/.test(text);
  try {
    const value = parse(text);
    return isStructured || hint === "number" || stringify(value) === text ? value : text;
  } catch (error) {
    if (!isStructured) return text;
    throw new Error('This is not JSON. Quote each name, as in {"sku": "B-2"}, or all of it to send it as text.', {
      cause: error,
    });
  }
}

function typeOf(value) {
  if (value === null || value === undefined) return value === null ? "null" : "";
  return Array.isArray(value) ? "list" : ({ string: "text", bigint: "number" }[typeof value] ?? typeof value);
}

// `read` gives the value, or undefined to leave it out, and throws if it is bad.
export function fieldFor(parameter) {
  const { type_name: type, type_is_guess: isGuess, default_value: fallback, required } = parameter;
  const choices = parameter.allowed_values?.length
    ? parameter.allowed_values
    : type === "boolean" && !isGuess && [true, false];
  if (choices) {
    const options = choices.map((choice) => make("option", {}, literal(choice, 80)));
    const control = make("select", { required: required && "" }, make("option", { value: "" }), ...options);
    return { control, element: control, read: () => choices[control.selectedIndex - 1] };
  }
  const hint = parameter.description.replaceAll("`", "") || (isGuess ? "JSON, or plain text" : EXAMPLES[type]);
  const placeholder = [!required && (fallback == null ? "optional" : `default ${literal(fallback, 40)}`), hint]
    .filter(Boolean)
    .join(" · ");
  const control = make("input", { placeholder, title: placeholder, autocomplete: "off", spellcheck: "false" });
  const read = () => {
    const text = control.value;
    if (type === "string" && !isGuess) return text || (required ? "" : undefined);
    if (!text.trim() && required) throw new Error('This is required. For empty text, type "".');
    if (!text.trim()) return undefined;
    if (isGuess) return guess(text, type);
    try {
      return parse(text);
    } catch (error) {
      throw new Error(`This must be ${EXAMPLES[type]}.`, { cause: error });
    }
  };
  if (!isGuess) return { control, element: control, read };
  const sentAs = make("small", { title: "What it is sent as" });
  control.addEventListener("input", () => {
    try {
      sentAs.textContent = typeOf(read());
    } catch {
      sentAs.textContent = control.value.trim() && "not JSON";
    }
  });
  return { control, element: make("div", { class: "guessed" }, control, sentAs), read };
}
