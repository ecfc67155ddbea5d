// What nothing in reach leads to, found by asking the inspector for every instance of a class.
const { holdsRecords, judge } = require("discover/judge");
const { shapeOf } = require("discover/naming");
const { touch } = require("hangs");
const inspector = require("inspector");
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

const offerOf = (held) => ({ id: held, path: ["items"], get: () => held.deref(), mark: () => shapeOf(held.deref()) });

// Offers of lists on the screen, as when only a timer or an animation frame holds them.
function* listsShown(screen) {
  const isShown = (list) =>
    touch(list) && holdsRecords(list) && judge(list).isPure && judge(list).isNamed && textsIn([list], screen).size;
  const lists = (yield* instancesOf(globalThis.Array)).filter((list) => attempt(() => isShown(list)));
  return lists.slice(0, MAX_LISTS).map((list) => offerOf(new WeakRef(list)));
}

// Seeds for Node, where a framework may keep the app's handlers too deep for any search.
function* ownFunctions({ originOf }) {
  const functions = yield* instancesOf(globalThis.Function);
  const [seeds, deadline] = [[], Date.now() + FUNCTIONS_MS];
  for (let i = 0; i < functions.length && seeds.length < MAX_FUNCTIONS && Date.now() < deadline; i++)
    if (attempt(() => originOf(functions[i]))) seeds.push({ value: functions[i] });
  return seeds;
}

module.exports = { listsShown, ownFunctions };
