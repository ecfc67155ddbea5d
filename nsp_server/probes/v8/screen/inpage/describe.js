// What the daemon is told of one element: its role, traits, name and details (see nsp_server/model/screen.py).
const { elementAt, isWithin, lineage, squeeze } = require("dom");
const { hintOf } = require("hints");
const { labelsOf, nameOf } = require("names");
const { CHECKABLE, NAMED_BY_CONTENT, OPERABLE, isEditor, roleOf } = require("roles");

const [CONTROL, INLINE, DISABLED, INVALID, MODAL, SECRET] = [1, 2, 4, 8, 16, 32];
const MAX_OPTIONS = 1000;
const MAX_BARE_NAME = 100;
// A click handler on one of these serves what is in it.
const CONTAINER =
  /^(?:alertdialog|dialog|form|grid|group|list|main|menu|menubar|navigation|radiogroup|region|rowgroup|table|tablist|tabpanel|toolbar|tree|treegrid)$/;
const NAMED = /^(?:alertdialog|dialog|grid|group|img|radiogroup|table|treegrid)$/;
const DIALOGS = "dialog, [role=dialog], [role=alertdialog]";
const DIALOG_CLASS = /modal|dialog|popup|overlay/i;
const ERROR_CLASS =
  /(?:^|\s)(?!(?:text|bg|border|color|btn|badge|icon|no|has)\b)(?:\S*error(?:s|list|note|[-_]?(?:message|msg|text))?|invalid-feedback|alert-danger)(?:\s|$)/i;
const MAX_MESSAGE = 500;
// These may have a button of their own, such as the one that closes a tab.
const HAS_PARTS = /^(?:combobox|listbox|menuitem|option|tab|textbox|treeitem)$/;
const KEEPS_ROLE = /^(?:cell|columnheader|gridcell|heading|listitem|row|rowheader|alert|status)$/;

const flag = (text) => (text === "true" ? true : text === "false" ? false : undefined);
const isDisabled = (element) => element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null;

// As `innerText`, which counts the break after a paragraph twice, and an empty line's `<br>` too.
function editorText(element) {
  // Its `editContext` holds only the text near the caret.
  if (element.editContext && !element.firstChild) return undefined;
  const lines = [""];
  let isOpen = false;
  const endLine = () => (lines.push(""), (isOpen = false));
  (function read(parent) {
    for (const node of parent.childNodes) {
      if (node.nodeType === Node.TEXT_NODE) {
        const isKept = getComputedStyle(parent).whiteSpaceCollapse !== "collapse";
        const text = isKept ? node.data : node.data.replace(/[ \t\r\n]+/g, " ");
        if (!isKept && !isOpen && text === " ") continue;
        lines[lines.length - 1] += text;
        isOpen = true;
      } else if (node.localName === "br") endLine();
      else if (node.nodeType === Node.ELEMENT_NODE && node.ariaHidden !== "true" && node.checkVisibility()) {
        const isBlock = !getComputedStyle(node).display.startsWith("inline");
        if (isBlock && isOpen) endLine();
        read(node);
        if (isBlock && isOpen) endLine();
      }
    }
  })(element);
  if (!isOpen) lines.pop();
  return lines
    .join("\n")
    .replaceAll("\u00a0", " ")
    .replace(/[\u200b\ufeff]/g, "");
}

function valueOf(element, role) {
  const tag = element.localName;
  if (tag === "select") {
    const chosen = [...element.selectedOptions].map((option) => option.label);
    return element.multiple ? chosen : (chosen[0] ?? "");
  }
  if (tag === "input" && element.type === "file") return [...element.files].map((file) => file.name);
  if (tag === "input" && element.type === "range") return element.valueAsNumber;
  if (tag === "input" || tag === "textarea")
    return role === "button" || CHECKABLE.has(role) ? undefined : element.value;
  if (isEditor(element)) return editorText(element);
  if (role === "slider" || role === "spinbutton") {
    const now = parseFloat(element.ariaValueNow);
    return Number.isFinite(now) ? now : (element.ariaValueText ?? undefined);
  }
  return /^(?:combobox|textbox|searchbox)$/.test(role) ? squeeze(element.innerText ?? "") : undefined;
}

function checkedOf(element, role) {
  if (element.localName === "input" && (element.type === "checkbox" || element.type === "radio"))
    return element.indeterminate ? "mixed" : element.checked;
  const stated = CHECKABLE.has(role) ? (element.ariaChecked ?? "false") : element.ariaPressed;
  return stated === "mixed" ? stated : flag(stated);
}

function detailsOf(element, role) {
  const tag = element.localName;
  const options = tag === "select" ? element.options : tag === "input" ? element.list?.options : undefined;
  const details = {
    value: valueOf(element, role),
    checked: checkedOf(element, role),
    expanded: tag === "summary" ? element.parentElement?.open : flag(element.ariaExpanded),
    selected: tag === "option" ? element.selected : flag(element.ariaSelected),
    options: options && [...options].slice(0, MAX_OPTIONS).map((option) => option.label || option.value),
    href: tag === "a" ? (element.href?.baseVal ?? (element.href || undefined)) : undefined,
  };
  for (const name in details) if (details[name] !== undefined) return details;
  return null;
}

// What a script can change in a field with no mutation.
const liveState = (field) =>
  field.localName === "select"
    ? [...field.selectedOptions].map((option) => option.index).join()
    : `${field.checked}${field.indeterminate}${field.validity?.valid}${field.value}`;

// The one on top need not be the last in the page, nor have a role.
function isUnderAnother(dialog) {
  const box = dialog.getBoundingClientRect();
  const over = lineage(elementAt(box.x + box.width / 2, box.y + box.height / 2));
  const isDialog = (each) =>
    (each.matches(DIALOGS) || DIALOG_CLASS.test(each.getAttribute("class"))) &&
    !isWithin(dialog, each) &&
    getComputedStyle(each).position === "fixed" &&
    each.querySelector("button, [role=button]");
  return !over.includes(dialog) && over.some((each) => each.matches(":modal, [aria-modal=true]") || isDialog(each));
}

// Many dialogs do not say that they are modal, and just put a sheet over the page.
function isModal(dialog) {
  if (dialog.matches(":modal, [aria-modal=true]")) return true;
  const [right, bottom] = [visualViewport.width - 20, visualViewport.height - 20];
  const sheet = elementAt(2, 2);
  if (!sheet || sheet !== elementAt(right, bottom) || sheet !== elementAt(2, bottom)) return false;
  if (isWithin(sheet, dialog)) return true;
  const isBare = !sheet.textContent.trim() || squeeze(sheet.textContent) === squeeze(dialog.textContent);
  return isBare && /fixed|absolute/.test(getComputedStyle(sheet).position);
}

// Older libraries give their dialogs no role.
function isUnmarkedDialog(element, read) {
  if (!DIALOG_CLASS.test(element.getAttribute("class")) || element === document.body) return false;
  if (getComputedStyle(element).position !== "fixed" || element.closest(DIALOGS) || element.querySelector(DIALOGS))
    return false;
  read(null);
  return isModal(element);
}

// Most pages tell an error by its style alone. A class that only names a colour may be on any text.
function isErrorMessage(element, role) {
  const classes = element.getAttribute("class");
  if (!classes || !ERROR_CLASS.test(classes) || !/^(?:|alert|list|paragraph|status)$/.test(role)) return false;
  const text = element.textContent.trim();
  return (
    text.length < MAX_MESSAGE &&
    /\p{L}\S*\s+\S|\p{Lo}{4}/u.test(text) &&
    !element.querySelector("input, select, textarea")
  );
}

// Whether an element with no operable role is there to be clicked.
function isBareControl(record, role) {
  const { element } = record;
  if (!record.startsPointer && !record.hasHandler && record.tag !== "canvas") return false;
  if (CONTAINER.test(role) || element === document.body || element === document.documentElement) return false;
  if (record.tag === "canvas") return true;
  if (record.tag === "label" && element.control) return false;
  if (!element.textContent.trim() && !(element.getBoundingClientRect().height > 0)) return false;
  const text = squeeze(element.textContent);
  const { outer, only } = record;
  // Widgets put their handlers on wrappers, on parts, and on blank layers over the field, and are one control.
  if (only && (!text || text === only.node[4] || text === squeeze(only.element.textContent))) return false;
  if (!text && element.parentElement?.querySelector(":scope > input:is([type=checkbox], [type=radio])")) return false;
  if (outer) {
    const isSmall = element.getBoundingClientRect().width < outer.element.getBoundingClientRect().width / 2;
    const isItem = outer.role === "listbox" && !record.hasControls;
    return (
      record.hasHandler &&
      HAS_PARTS.test(outer.role) &&
      (isSmall || isItem) &&
      !(text && text === squeeze(outer.element.textContent))
    );
  }
  return record.isPointer || (!record.hasControls && text.length <= 2 * MAX_BARE_NAME);
}

// A label stands in for a checkbox or a file input that the page hides.
function hiddenFieldOf(record) {
  const field = record.tag === "label" && !OPERABLE.has(record.role) && record.element.control;
  const isHidden =
    field && /^(?:checkbox|radio|file)$/.test(field.type) && !field.checkVisibility({ visibilityProperty: true });
  return isHidden && labelsOf(field).find((label) => label.checkVisibility()) === record.element ? field : null;
}

// Returns its node. `read` is told the other elements that this rests on.
function describe(record, content, read) {
  const hidden = hiddenFieldOf(record);
  const element = hidden ?? record.element;
  let role = hidden ? roleOf(hidden) : record.role;
  let traits = record.isInline ? INLINE : 0;
  record.field = null;
  // A custom control often keeps a field of the browser's out of sight, for its form's sake.
  const isSpare =
    OPERABLE.has(role) && element.ariaHidden === "true" && element.tabIndex < 0 && (record.isFaint || element.readOnly);
  const isOperable = OPERABLE.has(role);
  if (isSpare || (!isOperable && !isBareControl(record, role))) {
    if (!role && record.hasControls && isUnmarkedDialog(element, read)) role = "dialog";
    if (isErrorMessage(element, role)) [role, traits] = ["alert", traits | INVALID];
    if (role === "dialog" || role === "alertdialog") {
      read(null);
      if (isModal(element) && !isUnderAnother(element)) traits |= MODAL;
    }
    return [record.id, content, role, traits, NAMED.test(role) ? nameOf(element, role, read) : "", null];
  }
  if (hidden) read(hidden);
  if (!isOperable && record.tag !== "canvas" && !KEEPS_ROLE.test(role)) role = record.tag === "a" ? "link" : "button";
  traits |= CONTROL;
  if (isDisabled(element)) traits |= DISABLED;
  if (element.matches(":user-invalid, .is-invalid, [aria-invalid]:not([aria-invalid=false], [aria-invalid=''])"))
    traits |= INVALID;
  if (/^(?:input|select|textarea)$/.test(element.localName)) {
    record.field = element;
    record.state = liveState(element);
    if (element.validity?.valid === false && !element.validity.valueMissing) traits |= INVALID;
    if (
      element.type === "password" ||
      /one-time-code/.test(element.autocomplete) ||
      (role === "textbox" && getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none")
    )
      traits |= SECRET;
  }
  const name =
    nameOf(element, isOperable || NAMED_BY_CONTENT.has(role) ? role : "button", read) || hintOf(element, role, read);
  return [record.id, content, role, traits, isOperable ? name : name.slice(0, MAX_BARE_NAME), detailsOf(element, role)];
}

module.exports = { CONTROL, INLINE, checkedOf, describe, isDisabled, liveState, valueOf };
