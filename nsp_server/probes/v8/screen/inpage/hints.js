// Names for controls that have no accessible one: the text beside a field, a tooltip, an icon.
const { parentOf } = require("dom");
const { tidy } = require("names");
const { CHECKABLE } = require("roles");

const MAX_LABEL = 80;
const MAX_LEVELS = 4;
const FIELDS =
  "input:not([type=hidden], [aria-hidden=true]), select, textarea, [contenteditable], [role=combobox], [role=textbox], " +
  "[role=checkbox], [role=switch], [role=radio], [role=slider]";
const HEADINGS = "h1, h2, h3, h4, h5, h6";
const TOOLTIPS = /^(?:title|alt|aria-label|.*(?:tooltip|tip|-title|tippy-content|placeholder))$/;
const ICON_ATTRIBUTES = ["data-icon", "data-lucide", "data-feather", "icon", "fonticon", "svgicon"];
const ICON_CLASS =
  /^(?:fa|bi|mdi|pi|ti|ri|bx|ph|la|glyphicon|octicon|codicon|lucide|feather|anticon|ion|(?:\w+-)?icons?)[-_]+(.+)$|^(.+?)[-_]?[iI]con$/;
const ICON_STYLE =
  /^(?:\d?x[sl]?|\d+x?|sm|md|lg|fw|solid|regular|light|brands|spin|button|btn|only|left|right|small|large|svg|tabler|wrapper|container|has|with|mat|v|q|el|.*(?:ripple|touch-target|focus-indicator|no-color).*)$/i;

const DEEDS =
  /\b(?:add|back|cancel|clear|close|collapse|copy|delete|destroy|dismiss|download|drag|edit|expand|filter|help|menu|more|next|pause|play|prev(?:ious)?|refresh|remove|resize|save|search|settings|sort|star|toggle|upload)\b/;

const wordsOf = (text) => tidy(text.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.[\]]+/g, " ")).toLowerCase();
const fileStem = (url) => (url.startsWith("data:") ? "" : (/([^/#?]+?)(?:\.\w+)?(?:\?.*)?$/.exec(url)?.[1] ?? ""));

// The nearest text on one side of the element, if no other field is in between.
function textBeside(element, side, withHeadings) {
  for (let node = element[side]; node; node = node[side]) {
    const isElement = node.nodeType === Node.ELEMENT_NODE;
    if (isElement ? !node.checkVisibility() : node.nodeType !== Node.TEXT_NODE) continue;
    if (isElement && (node.matches(FIELDS) || node.querySelector(FIELDS))) return null;
    // A label whose own field is shown is that field's.
    if (isElement && (node.matches("button, [role=button], [role=toolbar]") || node.control?.checkVisibility()))
      continue;
    if (isElement && !withHeadings && (node.matches(HEADINGS) || node.querySelector(HEADINGS))) return null;
    const text = tidy(isElement && node.childElementCount ? node.innerText : node.textContent);
    if (/[\p{L}\p{N}]/u.test(text)) return text.length <= MAX_LABEL ? text.replace(/\s*[:*]+$/, "") : null;
  }
  return "";
}

function nearbyLabel(element, role, read, withHeadings) {
  const sides = CHECKABLE.has(role) ? ["nextSibling", "previousSibling"] : ["previousSibling"];
  for (let level = 0, each = element; level < MAX_LEVELS && each && each !== document.body; level++) {
    // What is before a row is another row.
    if (each.matches("li, tr, [role=row], [role=listitem], [role=treeitem]")) break;
    const parent = parentOf(each);
    if (parent) read(parent);
    const texts = sides.map((side) => textBeside(each, side, withHeadings));
    if (texts.some(Boolean)) return texts.find(Boolean);
    if (texts.includes(null)) break;
    each = parent;
  }
  // A floating label follows its field.
  const after = element.nextElementSibling;
  if (after?.localName === "label" && !after.control) return textOf(after);
  const isPair = after && element.parentElement?.childElementCount === 2;
  return (isPair && textBeside(element, "nextSibling", withHeadings)) || "";
}

function tooltip(element) {
  const found = element.getAttributeNames().filter((name) => TOOLTIPS.test(name));
  return found.map((name) => tidy(element.getAttribute(name))).find((text) => text && !/^(?:true|false)$/.test(text));
}

function icon(element) {
  const stated = ICON_ATTRIBUTES.map((name) => element.getAttribute(name)).find(Boolean);
  if (stated) return stated;
  if (element.localName === "use")
    return element.href.baseVal
      .split("#")
      .pop()
      .replace(/^icon-?/, "");
  if (element.localName === "img") return fileStem(element.getAttribute("src") ?? "");
  if (/icon/.test(element.localName) && element.hasAttribute("name")) return element.getAttribute("name");
  const names = [element.getAttribute("data-testid") ?? "", ...element.classList].map((name) => ICON_CLASS.exec(name));
  return names.map((found) => found?.[1] ?? found?.[2]).findLast((name) => name && !ICON_STYLE.test(name));
}

function picture(element) {
  const { content, backgroundImage } = getComputedStyle(element);
  return fileStem(/url\("([^"]*)"/.exec(content + backgroundImage)?.[1] ?? "");
}

// Ids that a framework made up mean nothing, and most classes only name a library's part.
function identifier(element) {
  const names = ["name", "data-name", "data-testid", "data-action", "id"].map((name) => element.getAttribute(name));
  return wordsOf(names.find((name) => /^[_@]*[a-z][a-z_.[\]-]{2,40}\d?$/i.test(name ?? ""))?.replace(/^@/, "") ?? "");
}

function className(element) {
  const classes = wordsOf(element.getAttribute("class") ?? "");
  return DEEDS.exec(classes)?.[0] ?? (/^[a-z]{3,}$/.test(classes) && !ICON_STYLE.test(classes) ? classes : "");
}

function textOf(element) {
  return tidy(element.querySelector("script, style") ? (element.innerText ?? "") : element.textContent);
}

function columnHeader(element, read) {
  const cell = element.closest("td");
  const header = cell?.closest("table")?.tHead?.rows[0];
  if (!header || header.cells.length !== cell.parentElement.cells.length) return "";
  read(header.cells[cell.cellIndex]);
  return textOf(header.cells[cell.cellIndex]).slice(0, MAX_LABEL);
}

function fieldHint(field, role, read) {
  return (
    columnHeader(field, read) ||
    // What stands before a field that only shows something is seldom its label.
    (field.readOnly && role === "textbox" && identifier(field)) ||
    nearbyLabel(field, role, read, false) ||
    tooltip(field) ||
    identifier(field) ||
    nearbyLabel(field, role, read, true) ||
    className(field) ||
    (field.localName === "input" && !/^(?:text|checkbox|radio)$/.test(field.type) ? field.type : "")
  );
}

function hintOf(element, role, read) {
  if (element.matches(FIELDS) && (role !== "button" || element.type === "file")) return fieldHint(element, role, read);
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 8)];
  const first = (find) => parts.reduce((found, part) => found || find(part), "") ?? "";
  const wrapper = element.parentElement?.childElementCount === 1 ? element.parentElement : null;
  return (
    first(tooltip) ||
    (wrapper && tooltip(wrapper)) ||
    textOf(element).slice(0, MAX_LABEL) ||
    wordsOf(first(icon) || first(picture)) ||
    identifier(element) ||
    className(element) ||
    (element.localName === "canvas" ? "canvas" : "")
  );
}

module.exports = { hintOf };
