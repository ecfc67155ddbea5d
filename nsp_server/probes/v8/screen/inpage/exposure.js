// Which elements the page's style can show or hide with no mutation of them or of an ancestor: by the pointer, the
// focus, a sibling, a descendant or a variable. After most changes only these need another look. It errs towards more.
const PROPERTIES = ["display", "visibility", "opacity", "all"];
const ANY = "*";
const MAX_RULES = 30_000;

const ESCAPE = /\\(?:[\da-f]{1,6} ?|[^])/gi;
const STRING = /"[^"]*"/g;
const ATTRIBUTE = /\[(?:[\w*-]*\|(?!=))?([^\]=~|^$*\s]+)[^\]]*\]/g;
const INNERMOST_BRACKETS = /\([^()]*\)/;
// These depend on nothing but the element and its ancestors.
const PLAIN_PSEUDOS = /:(?:not|is|where|root|host)(?![\w-])/g;
const REACHES_INSIDE = /::(?:slotted|part|details-content)/;
const KEYS = [/[.#][^.#:[&]+/, /\[[^\]]+/, /^[\w-]+(?![\w|-])/];

const masked = (text) => text.replace(ESCAPE, "_").toLowerCase();

// What a rule can match, each by one class, id, attribute or tag that it must have. `outer` is that of its parent rule.
function subjectOf(selectorText, outer) {
  let text = masked(selectorText).replace(STRING, "").replace(ATTRIBUTE, "[$1]");
  if (REACHES_INSIDE.test(text)) return { keys: [ANY], isLocal: false };
  const isLocal = outer.isLocal && !/[:+~]/.test(text.replace(PLAIN_PSEUDOS, ""));
  while (INNERMOST_BRACKETS.test(text)) text = text.replace(INNERMOST_BRACKETS, "");
  const keys = text.split(",").flatMap((selector) => {
    const last = selector
      .trim()
      .split(/[\s>+~]+/)
      .pop();
    if (last.includes("::")) return [];
    return KEYS.map((key) => key.exec(last)?.[0]).find(Boolean) ?? (last.includes("&") ? outer.keys : ANY);
  });
  return { keys, isLocal };
}

class Exposure {
  // The browser's own style opens and closes popovers.
  #keys = new Set(["[popover"]);
  #room = MAX_RULES;
  #byClasses = new Map();

  constructor(sheets) {
    try {
      for (const sheet of sheets) this.#add(sheet.cssRules, () => ({ keys: [ANY], isLocal: true }));
    } catch {
      // A sheet of another origin cannot be read.
      this.#keys.add(ANY);
    }
  }

  get isTotal() {
    return this.#keys.has(ANY);
  }

  has(record) {
    if (record.exposure !== this) [record.isExposed, record.exposure] = [this.#matches(record), this];
    // A box that clips may lose its size with any change of layout. A field has nothing in it to hide.
    return record.isExposed || (record.clips && record.tag !== "input") || record.isPassing;
  }

  #matches({ element, tag }) {
    const has = (prefix) => (name) => this.#keys.has(prefix + masked(CSS.escape(name)));
    const read = (name) => Element.prototype.getAttribute.call(element, name) ?? "";
    const classes = read("class");
    if (!this.#byClasses.has(classes)) this.#byClasses.set(classes, classes.split(/\s+/).some(has(".")));
    return (
      this.#byClasses.get(classes) ||
      has("")(tag) ||
      has("#")(read("id")) ||
      Element.prototype.getAttributeNames.call(element).some(has("[")) ||
      read("style").includes("var(")
    );
  }

  // `outer` gives the subject of the rule that these are nested in.
  #add(rules, outer) {
    for (const rule of rules) {
      if (this.#room-- < 0) this.#keys.add(ANY);
      if (this.isTotal) return;
      if (rule instanceof CSSKeyframesRule) continue;
      const isConditional = rule instanceof CSSContainerRule || rule.constructor.name === "CSSScopeRule";
      const own = () =>
        rule.selectorText
          ? subjectOf(rule.selectorText, outer())
          : { ...outer(), ...(isConditional && { isLocal: false }) };
      const values = rule.style ? PROPERTIES.map((name) => rule.style.getPropertyValue(name)).join("") : "";
      const hidesContent = rule.style?.getPropertyValue("content-visibility");
      const { keys, isLocal } = values || hidesContent ? own() : { keys: [], isLocal: true };
      if (!isLocal || `${values}${hidesContent}`.includes("("))
        for (const key of hidesContent ? [ANY] : keys) this.#keys.add(key);
      this.#add((rule.styleSheet ?? rule).cssRules ?? [], own);
    }
  }
}

module.exports = { Exposure };
