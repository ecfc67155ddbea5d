// What finders look through: the globals, and in a page every element, those in frames and shadow roots included.
const { announce } = require("wire/changes");
const { attempt } = require("reflect");
const { isPage } = require("settings");

const MAX_ELEMENTS = 30_000;

const WATCHED = { childList: true, characterData: true, subtree: true };

let hasChanged = true;
let trees = [];
let isObserving = false;

// It stops at the first change, so a page that nobody reads pays nothing.
const observer =
  isPage &&
  attempt(
    () =>
      new MutationObserver(() => {
        pause();
        hasChanged = true;
        announce();
      }),
  );

function pause() {
  if (observer) observer.disconnect();
  isObserving = false;
}

function observe() {
  if (!isObserving && observer) for (const tree of trees) observer.observe(tree, WATCHED);
  isObserving = true;
}

// `expandos` are `[element, name]` for each property that a script put on an element.
function survey() {
  const site = { isPage, windows: [globalThis], trees: [], elements: [], expandos: [] };
  hasChanged = false;
  if (!isPage) return site;
  site.trees.push(document);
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
  return site;
}

module.exports = { isPage, observe, pause, survey, hasChanged: () => hasChanged };
