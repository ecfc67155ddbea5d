// ARIA roles, as Chromium gives them.
const words = (text) => new Set(text.split(" "));

const OPERABLE = words(
  "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider " +
    "spinbutton switch tab textbox treeitem",
);
const STRUCTURAL = words(
  "alert alertdialog application article banner cell columnheader complementary contentinfo dialog document feed " +
    "figure form generic grid gridcell group heading img list listitem log main menu menubar meter navigation none " +
    "note paragraph presentation progressbar radiogroup region row rowgroup rowheader scrollbar search separator " +
    "status table tablist tabpanel timer toolbar tooltip tree treegrid",
);
// The others are named by a label alone: their content is their value, or too much for a name.
const NAMED_BY_CONTENT = words(
  "button cell checkbox columnheader gridcell heading link listitem menuitem menuitemcheckbox menuitemradio option " +
    "radio row rowheader switch tab treeitem",
);
const CHECKABLE = words("checkbox menuitemcheckbox menuitemradio radio switch");

const BY_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    button: "button",
    canvas: "img",
    dialog: "dialog",
    fieldset: "group",
    form: "form",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    img: "img",
    li: "listitem",
    main: "main",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    option: "option",
    output: "status",
    progress: "progressbar",
    summary: "button",
    table: "table",
    td: "cell",
    textarea: "textbox",
    tr: "row",
    ul: "list",
  }),
);
const BY_INPUT_TYPE = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

const isEditor = (element) =>
  Boolean(element.editContext) || (element.isContentEditable === true && !element.parentElement?.isContentEditable);

function implicitRole(element, tag) {
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "";
    case "input":
      return element.list && element.type !== "range" ? "combobox" : (BY_INPUT_TYPE[element.type] ?? "textbox");
    case "select":
      return element.size > 1 || (element.multiple && element.size !== 1) ? "listbox" : "combobox";
    case "th": {
      if (element.scope) return element.scope.startsWith("row") ? "rowheader" : "columnheader";
      const isBesideData = !element.closest("thead") && element.parentElement?.querySelector(":scope > td:not(:empty)");
      return isBesideData ? "rowheader" : "columnheader";
    }
    case "body":
      return isEditor(element) || document.designMode === "on" ? "textbox" : "";
    default:
      return BY_TAG.get(tag) ?? "";
  }
}

function roleOf(element, tag = element.localName) {
  const implicit = implicitRole(element, tag);
  if (!element.hasAttributes()) return implicit;
  const stated = element.getAttribute("role")?.toLowerCase().split(/\s+/);
  const role = stated?.find((each) => OPERABLE.has(each) || STRUCTURAL.has(each));
  const isPlain = role === "none" || role === "presentation" || role === "generic";
  // Some drop-downs put their menu's role on the button that opens it.
  if (role === "menu" && (implicit === "button" || element.hasAttribute("aria-haspopup"))) return "button";
  if (role && !isPlain) return role;
  if (OPERABLE.has(implicit)) return implicit;
  if ((element.hasAttribute("contenteditable") || element.editContext) && isEditor(element)) return "textbox";
  return isPlain ? "" : implicit;
}

module.exports = { CHECKABLE, NAMED_BY_CONTENT, OPERABLE, isEditor, roleOf };
