// What finders look through: the globals, and in a page every element, those in frames and shadow roots included.
const { attempt } = require("reflect");
const { isPage } = require("settings");
const { announce } = require("wire/changes");

const MAX_ELEMENTS = 30_000;
const WATCHED = { childList: true, characterData: true, subtree: true };

let edits = 0;
let trees = [];
let isObserving = false;

// It stops at the first change, so a page that nobody reads pays nothing.
function noteEdit() {
  pause();
  announce();
}

const observer = isPage && attempt(() => new MutationObserver(noteEdit));

function pause() {
  if (observer) observer.disconnect();
  if (isObserving) edits += 1;
  isObserving = false;
}

function observe() {
  if (!isObserving && observer) for (const tree of trees) observer.observe(tree, WATCHED);
  isObserving = true;
}

// A number that changes when the page does.
function version() {
  if (observer && observer.takeRecords().length) noteEdit();
  return edits;
}

// `expandos` are `[element, name]` for each property that a script put on an element.
function survey() {
  /** @type {{windows: any[], trees: any[], elements: Element[], expandos: any[][]}} */
  const site = { windows: [globalThis], trees: isPage ? [document] : [], elements: [], expandos: [] };
  for (const tree of site.trees) {
    for (const name of Object.keys(tree)) if (name !== "location") site.expandos.push([tree, name]);
    const elements = tree.querySelectorAll("*");
    for (let i = 0; i < elements.length && site.elements.length < MAX_ELEMENTS; i++) {
      const element = elements[i];
      site.elements.push(element);
      for (const name of Object.keys(element)) site.expandos.push([element, name]);
      if (element.shadowRoot) site.trees.push(element.shadowRoot);
      // Null for a frame of another origin, which is another app.
      if (element.localName === "iframe" && element.contentDocument) {
        site.trees.push(element.contentDocument);
        site.windows.push(element.contentWindow);
      }
    }
  }
  pause();
  trees = site.trees;
  observe();
  return site;
}

// Whether the server sent most of the page as it stands, text and all. Such a page seldom has a model to look for.
function isServerRendered() {
  const sent = performance.getEntriesByType("navigation")[0]?.["decodedBodySize"];
  const code = [...document.querySelectorAll("script, style")].reduce((sum, each) => sum + each.textContent.length, 0);
  const hasText = Boolean(document.body?.innerText.trim());
  return hasText && document.documentElement.outerHTML.length - code <= (sent - code) * 2 + 60;
}

const countElements = () =>
  trees.reduce((sum, tree) => sum + (tree.getElementsByTagName?.("*") ?? tree.querySelectorAll("*")).length, 0);

module.exports = {
  countElements,
  isPage,
  observe,
  pause,
  survey,
  version,
  isServerRendered: () => Boolean(isPage && attempt(isServerRendered)),
};
