// Web storage, for apps that keep their model nowhere else.
const { attempt, isObject } = require("reflect");

const MAX_ENTRIES = 200;
const MAX_PARSED = 5_000_000;
const PARAMETERS = ["key", "value"].map((name) => ({ name, type_name: "string" }));

/** @typedef {"localStorage" | "sessionStorage"} Area */

function readerOf(/** @type {Area} */ area, key) {
  let text, value;
  return () => {
    const latest = window[area].getItem(key) ?? undefined;
    if (latest !== text) {
      const parsed = latest?.length < MAX_PARSED && attempt(() => JSON.parse(latest));
      [text, value] = [latest, isObject(parsed) ? parsed : latest];
    }
    return value;
  };
}

// The page is told as it would be if another tab had made the change.
function setterOf(/** @type {Area} */ area) {
  const setItem = (key, newValue) => {
    const oldValue = window[area].getItem(key);
    window[area].setItem(key, newValue);
    window.dispatchEvent(
      new StorageEvent("storage", { key, oldValue, newValue, storageArea: window[area], url: location.href }),
    );
  };
  return { path: [area, "setItem"], parameters: PARAMETERS, origin: "setter", bind: () => setItem };
}

const readers = new Map();

function find(_, found) {
  for (const area of /** @type {Area[]} */ (["localStorage", "sessionStorage"])) {
    // A sandboxed page has no storage, and throws.
    for (const key of (attempt(() => Object.keys(window[area])) ?? []).slice(0, MAX_ENTRIES)) {
      const id = `${area} ${key}`;
      if (!readers.has(id)) readers.set(id, readerOf(area, key));
      found.state({ id, source: "storage", path: [area, key], get: readers.get(id) });
      found.action({ ...setterOf(area), of: id });
    }
  }
}

module.exports = { find };
