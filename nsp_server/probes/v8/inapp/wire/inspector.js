// What only the inspector can tell: a function's scopes, an object's private fields, a prototype's instances.
// A question has no answer when it is first asked. The daemon fetches it, and the asker comes back.
const MAX_WATCHED = 100;
const MAX_ASKED = 200;

const details = new WeakMap();
const instances = new Map();
const asked = new Set();
const queries = new Set();
let watched = [];
// Null between walks.
let used = null;
let watchVersion = 0;
let isRefreshed = false;

// `{scopes: [{description, object}], privates, target, boundThis}`, as they were when last fetched.
function detailsOf(object) {
  const known = details.get(object);
  if (!known && asked.size < MAX_ASKED) asked.add(object);
  return known;
}

// The same, and fetched again before every capture for as long as captures ask for it.
function liveDetailsOf(object) {
  if (used && !used.has(object) && used.size >= MAX_WATCHED) throw new RangeError("too many to fetch");
  used?.add(object);
  return detailsOf(object);
}

// Given once, so that the heap is not held on to.
function instancesOf(prototype) {
  const found = instances.get(prototype);
  if (!instances.delete(prototype)) queries.add(prototype);
  return found;
}

function take(questions) {
  const taken = [...questions];
  questions.clear();
  return taken;
}

// Each layout names the values that belong to one object: `[[Scopes]]` and the like, and `#fields`.
function learn(objects, layouts, ...values) {
  let next = 0;
  layouts.forEach((names, i) => {
    const known = { scopes: [], privates: { __proto__: null } };
    for (const name of names) {
      const value = values[next++];
      if (name === "[[Scopes]]") known.scopes = Array.from(value).filter(({ description }) => description !== "Global");
      else if (name === "[[TargetFunction]]") known.target = value;
      else if (name === "[[BoundThis]]") known.boundThis = value;
      else if (name === "[[BoundArgs]]") known.boundArguments = value;
      else known.privates[name] = value;
    }
    details.set(objects[i], known);
  });
}

// The private fields of all the watched objects, which the daemon has read by their names.
function learnPrivates(version, layouts, ...values) {
  isRefreshed = version === watchVersion;
  if (isRefreshed) learn(watched, layouts, ...values);
}

// Says whether the walk that just ended relied on something that was not fetched for it.
function endWalk() {
  const isNew = [...used].some((object) => !watched.includes(object));
  if (isNew || used.size !== watched.length) [watched, watchVersion] = [[...used], watchVersion + 1];
  used = null;
  return isNew;
}

module.exports = {
  detailsOf,
  endWalk,
  instancesOf,
  learn,
  learnPrivates,
  liveDetailsOf,
  ask: (object) => asked.add(object),
  beginWalk: () => (used = new Set()),
  // A scope's copy is large, and keeps alive what the app has let go of.
  take(object) {
    const known = details.get(object);
    if (!watched.includes(object)) details.delete(object);
    return known;
  },
  restore: (object, known) => details.has(object) || details.set(object, known),
  hasQuestions: () => asked.size + queries.size > 0,
  learnInstances: (prototype, found) => void instances.set(prototype, found),
  status: () => ({ asked: asked.size, queries: queries.size, watched: watched.length, version: watchVersion }),
  takeRefreshed() {
    const was = isRefreshed;
    isRefreshed = false;
    return was;
  },
  takeAsked: () => take(asked),
  takeQueries: () => take(queries),
  watched: () => watched,
};
