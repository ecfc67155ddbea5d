// Questions for page_world.js, which sees what an isolated world cannot. A page can falsify the answers, so nothing
// that guards input rests on them.
const { name, scanned } = require("settings");

let answer;
const listeners = new Map();
const hear = (kind, listener) => performance.addEventListener(`${name}.${kind}`, listener);
hear("answer", ({ detail }) => (answer = detail));
hear("news", ({ detail }) => {
  const [news, value] = `${detail}`.split(" ");
  listeners.get(news)?.(value);
});

// Both worlds get the events of `performance`, and `document.open` leaves its listeners alone.
function ask(question, element = null) {
  answer = "";
  performance.dispatchEvent(new FocusEvent(`${name}.${question}`, { relatedTarget: element }));
  return typeof answer === "string" ? answer : "";
}

// Adds to the set those at and under an element that have a handler for clicks.
function findHandlers(element, found) {
  const places = ask("handlers", element);
  if (!places) return;
  const all = Element.prototype.querySelectorAll.call(element, scanned);
  for (const place of places.split(",")) if (place) found.add(place === "-1" ? element : all[place]);
}

module.exports = { ask, findHandlers, on: (news, listener) => listeners.set(news, listener) };
