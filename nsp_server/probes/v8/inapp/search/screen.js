// The text that the user sees. Data that is on the screen is the surest sign of the model.
const { labelOf } = require("discover/components");
const { touch } = require("wire/hangs");
const { entriesOf, unwrap } = require("read/view");
const { attempt, isObject, isReference } = require("reflect");

const MAX_TEXTS = 5000;
const MAX_LENGTH = 400;
const MAX_EXPLAINING = 50_000;
const WORD = /[\p{L}\p{N}]+/u;
const WORDS = /[\p{L}\p{N}]+/gu;
const SHOW_TEXT = 4;

class Screen {
  // Each text, and the element that shows it.
  texts = new Map();
  // The texts that hold each word.
  byWord = new Map();

  constructor({ trees, elements }) {
    // What a canvas shows cannot be compared with data, and Node shows nothing.
    this.isBlind = !elements.length || elements.some(({ localName }) => localName === "canvas");
    for (const tree of trees) {
      const nodes = attempt(() => document.createTreeWalker(tree, SHOW_TEXT));
      while (nodes?.nextNode() && this.texts.size < MAX_TEXTS) {
        const { data, parentElement } = nodes.currentNode;
        if (!data.trim() || parentElement?.checkVisibility?.() === false) continue;
        for (const line of data.split("\n", 200)) this.add(line, parentElement);
      }
    }
    for (const element of elements) {
      if (/^(?:text|textarea|search|email|url)$/.test(element.type) && typeof element.value === "string")
        this.add(element.value, element);
    }
  }

  add(line, element) {
    const text = line.trim().slice(0, MAX_LENGTH);
    if (text.length < 3 || this.texts.has(text) || !/\p{L}/u.test(text)) return;
    this.texts.set(text, element);
    for (const word of new Set(text.match(WORDS))) {
      if (!this.byWord.has(word)) this.byWord.set(word, []);
      if (this.byWord.get(word).length < 20) this.byWord.get(word).push(text);
    }
  }

  // The text that shows the string, as a whole or as a fair part.
  textShowing(string) {
    if (string.length < 3) return undefined;
    const wanted = (
      string.length > MAX_LENGTH || string.includes("\n") ? string.slice(0, MAX_LENGTH).trim().split("\n")[0] : string
    ).trim();
    if (this.texts.has(wanted)) return wanted;
    // A lone lower-case word within a sentence is chance.
    if (wanted.length < 4 || /^[a-z]+$/.test(wanted)) return undefined;
    return this.byWord
      .get(WORD.exec(wanted)?.[0])
      ?.find((text) => text.length < wanted.length * 8 && text.includes(wanted));
  }

  // Whether the text is in a row of a list or a table, and is no part of the page's menus.
  isRow(text) {
    const element = this.texts.get(text);
    return (
      Boolean(element?.closest("li, td, [role=row], [role=listitem]")) &&
      !element.closest("a, button, nav, [role^=menu], [role=tab]")
    );
  }

  // What the page calls the list that shows the text.
  labelNear(text) {
    let element = this.texts.get(text);
    for (let n = 0; element && n < 5; n++, element = element.parentElement) {
      const label = /^(?:ul|ol|table|tbody|dl)$/.test(element.localName) && labelOf(element);
      if (label) return label;
    }
  }
}

// The texts on the screen that these values hold.
function textsIn(values, screen) {
  const texts = new Set();
  const queue = new Set(values);
  let room = MAX_EXPLAINING;
  for (const wrapped of queue) {
    if (room-- < 0) break;
    const value = isReference(wrapped) ? touch(wrapped) && attempt(() => unwrap(wrapped)) : wrapped;
    if (typeof value === "string") {
      for (const line of value.split("\n", 200)) texts.add(screen.textShowing(line));
    } else if (isObject(value) && queue.size < MAX_EXPLAINING) {
      for (const [, inner] of attempt(() => entriesOf(value, 2000)) ?? [])
        if (isReference(inner) || typeof inner === "string") queue.add(inner);
    }
  }
  texts.delete(undefined);
  return texts;
}

module.exports = { Screen, textsIn };
