// Accessible names (https://w3c.github.io/accname/), with Chromium's choices where that leaves any.
const { childrenOf, referred, squeeze } = require("dom");
const { NAMED_BY_CONTENT, roleOf } = require("roles");

const MAX_NAME = 1000;
// Icon fonts draw with these code points, which mean nothing as text.
const PRIVATE_USE = /\p{Co}/gu;
const BUTTON_TEXT = { submit: "Submit", reset: "Reset", button: "" };
// What is in these is no part of the name of a control around them.
const CONTAINERS = /^(?:alertdialog|dialog|grid|group|listbox|menu|menubar|tablist|tabpanel|toolbar|tree|treegrid)$/;

// The labels of each field. `field.labels` searches the whole document for each one.
let labels = new Map();
const labelsOf = (element) => labels.get(element) ?? [];

// Returns the fields whose labels are not the ones that they had.
function findLabels(roots) {
  const before = labels;
  labels = new Map();
  for (const root of roots)
    for (const label of root.querySelectorAll("label")) {
      const field = label.control;
      if (field) labels.set(field, [...labelsOf(field), label]);
    }
  const differs = (field) =>
    before.get(field)?.length !== labels.get(field)?.length ||
    labelsOf(field).some((label, i) => label !== before.get(field)[i]);
  return [...before.keys(), ...labels.keys()].filter(differs);
}

const buttonText = (input) => input.getAttribute("value") ?? BUTTON_TEXT[input.type];

function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content === "none" || content === "normal" || style.display === "none" || style.visibility !== "visible")
    return "";
  // Text after a slash is the alternative to what is before it.
  /** @type {string[]} */
  const tokens = content.match(/url\("(?:\\.|[^"\\])*"\)|"(?:\\.|[^"\\])*"|\//g) ?? [];
  const text = tokens
    .slice(tokens.indexOf("/") + 1)
    .filter((token) => token.startsWith('"'))
    .map((token) => token.slice(1, -1).replace(/\\(?:[\da-f]{1,6} ?|(.))/g, (_, plain) => plain ?? " "))
    .join("");
  return style.display === "inline" && !tokens.includes("/") ? text : ` ${text} `;
}

function contentOf(element, search) {
  let text = generated(element, "::before");
  for (const child of childrenOf(element)) {
    if (text.length > 4 * MAX_NAME) break;
    if (child.nodeType === Node.TEXT_NODE) text += child.data;
    else if (child.nodeType === Node.ELEMENT_NODE) text += partOf(child, search);
  }
  return text + generated(element, "::after");
}

// What an element adds to the name of one around it.
function partOf(element, search) {
  const tag = element.localName;
  if (tag === "br") return " ";
  if (element === search.named || /^(?:script|style|noscript|template|desc|title)$/.test(tag)) return "";
  const { display, visibility } = getComputedStyle(element);
  const isHidden = display === "none" || visibility !== "visible" || element.ariaHidden === "true";
  if (isHidden && !search.withHidden) return display === "none" || display.startsWith("inline") ? "" : " ";
  const role = roleOf(element);
  const stated = valueOf(element, role) ?? statedName(element, search);
  if (stated) return ` ${stated} `;
  if (tag === "select" || tag === "textarea" || (CONTAINERS.test(role) && !search.isReferred)) return " ";
  const content = contentOf(element, search);
  if (!content.trim() && (role || tag === "svg") && element.getAttribute("title"))
    return ` ${element.getAttribute("title")} `;
  return display === "inline" || display === "contents" ? content : ` ${content} `;
}

// A field inside a label stands for its value.
function valueOf(element, role) {
  if (element.localName === "select") return [...element.selectedOptions].map((option) => option.label).join(" ");
  if (/^(?:slider|spinbutton)$/.test(role)) return element.ariaValueText ?? element.ariaValueNow ?? element.value;
  if (/^(?:textbox|searchbox|combobox)$/.test(role) && element.type !== "password") return element.value || undefined;
  return undefined;
}

function fromElements(elements, search) {
  const texts = elements.map((element) => {
    search.read(element);
    if (!element) return "";
    const withHidden = !element.checkVisibility({ visibilityProperty: true }) || element.ariaHidden === "true";
    // What is out of sight can be removed, or its value set, with no sign.
    if (withHidden) search.read(null);
    const inner = { ...search, isReferred: true, withHidden };
    const stated = (element !== search.named && valueOf(element, roleOf(element))) || statedName(element, inner);
    return stated || contentOf(element, inner).trim() || element.getAttribute("title") || "";
  });
  // Chromium repeats a label that the page has given twice.
  return [...new Set(texts.map(squeeze))].join(" ").trim();
}

// The name that attributes and labels give.
function statedName(element, search) {
  if (!search.isReferred && element.hasAttribute("aria-labelledby")) {
    const name = fromElements(referred(element, "aria-labelledby"), search);
    if (name) return name;
  }
  const label = element.getAttribute("aria-label")?.trim();
  if (label) return label;
  if (element === search.named && !search.isReferred && labels.has(element)) {
    const name = fromElements(labels.get(element), search);
    if (name) return name;
  }
  const tag = element.localName;
  if (tag === "img" || tag === "area") return element.alt;
  if (tag === "input")
    return element.type === "image"
      ? element.alt || element.value
      : element.type in BUTTON_TEXT
        ? buttonText(element)
        : "";
  const caption =
    tag === "table" ? "caption" : tag === "fieldset" ? "legend" : element instanceof SVGElement && "title";
  return caption ? element.querySelector(`:scope > ${caption}`)?.textContent : "";
}

const tidy = (text) => squeeze((text ?? "").replace(PRIVATE_USE, "")).slice(0, MAX_NAME);

// `read` is told each other element that the name rests on, or null for one that is missing.
function nameOf(element, role, read) {
  const search = { named: element, read, isReferred: false, withHidden: false };
  const isField = element.localName === "input" || element.localName === "select" || element.localName === "textarea";
  return (
    tidy(statedName(element, search)) ||
    (NAMED_BY_CONTENT.has(role) && !isField && tidy(contentOf(element, search))) ||
    tidy(element.getAttribute("title")) ||
    tidy(element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder"))
  );
}

module.exports = { BUTTON_TEXT, buttonText, findLabels, labelsOf, nameOf, tidy };
