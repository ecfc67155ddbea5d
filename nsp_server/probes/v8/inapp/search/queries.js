// What nothing in reach leads to, found by asking the inspector for every instance of a class.
const { holdsLists, holdsRecords, judge } = require("discover/judge");
const { nameByContent, shapeOf } = require("discover/naming");
const { touch } = require("wire/hangs");
const inspector = require("wire/inspector");
const { isTelling } = require("keys");
const { attempt } = require("reflect");
const { textsIn } = require("search/screen");

const MAX_LISTS = 3;
const MAX_FUNCTIONS = 100;
const FUNCTIONS_MS = 150;

function* instancesOf({ prototype }) {
  inspector.instancesOf(prototype);
  yield;
  return inspector.instancesOf(prototype) ?? [];
}

const offerOf = (held, name, id = `adopted ${name}`) => ({
  id,
  path: [name],
  get: () => held.deref(),
  mark: () => shapeOf(held.deref()),
});

// Offers of lists on the screen, as when only a timer or an animation frame holds them.
function* listsShown(screen) {
  const isShown = (list) =>
    touch(list) && holdsRecords(list) && judge(list).isPure && judge(list).isNamed && textsIn([list], screen).size;
  const lists = (yield* instancesOf(globalThis.Array)).filter((list) => attempt(() => isShown(list)));
  return lists.slice(0, MAX_LISTS).map((list) => offerOf(new WeakRef(list), "items", {}));
}

// What a heap snapshot found under a minified name is mostly a library's, unless it holds records.
function adoptedOffer(name, object) {
  const held = new WeakRef(object);
  if (isTelling(name)) return offerOf(held, name);
  return touch(object) && holdsLists(object) && judge(object).isNamed
    ? offerOf(held, nameByContent(object), `adopted ${name}`)
    : undefined;
}

// Seeds for Node, where a framework may keep the app's handlers too deep for any search.
function* ownFunctions({ originOf }) {
  const functions = yield* instancesOf(globalThis.Function);
  const [seeds, deadline] = [[], Date.now() + FUNCTIONS_MS];
  for (let i = 0; i < functions.length && seeds.length < MAX_FUNCTIONS && Date.now() < deadline; i++)
    if (attempt(() => originOf(functions[i]))) seeds.push({ value: functions[i] });
  return seeds;
}

module.exports = { adoptedOffer, listsShown, ownFunctions };
