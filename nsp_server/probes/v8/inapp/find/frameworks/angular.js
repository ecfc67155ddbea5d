// Angular 9 and later. An element holds only the number of its view, and the map of views is on the heap.
const { membersOf, offerComponents } = require("find/components");
const { instancesOf } = require("wire/inspector");
const { attempt, isObject, own, peek } = require("reflect");

// Places in a view, which is an array, and the flag that asks for it to be checked.
const [HOST, FLAGS, DIRTY] = [0, 2, 64];
const MARKED_DIRTY = 4;
const MAX_VIEWS = 20_000;

let views = null;
let queries = 0;

const isView = (value) => Array.isArray(value) && isObject(value[1]) && "blueprint" in value[1];

function viewOf(element) {
  const context = element.__ngContext__;
  if (typeof context !== "number") return isView(context) ? context : (context.lView ?? views?.get(context.lViewId));
  if (!views && queries < 2) {
    const maps = instancesOf(element.ownerDocument.defaultView.Map.prototype);
    if (maps) queries += 1;
    views = maps?.find((map) => attempt(() => isView(map.get(context))));
  }
  return views?.get(context);
}

// A view holds its children, directly or in containers, and its parent.
function allViews(starts) {
  const all = new Set(starts);
  for (const array of all) {
    if (all.size > MAX_VIEWS) break;
    for (const slot of array) if (isView(slot) || (Array.isArray(slot) && slot[1] === true)) all.add(slot);
  }
  return [...all].filter(isView);
}

const definitionOf = (instance) => isObject(instance) && peek(instance, "constructor", "ɵcmp");

function redraw(all) {
  for (const view of all) if (view[HOST]) view[FLAGS] |= DIRTY;
  const environment = all[0].find((slot) => isObject(slot) && own(slot, "changeDetectionScheduler"));
  environment?.changeDetectionScheduler.notify(MARKED_DIRTY);
}

function find({ expandos }, found) {
  const hosts = expandos.filter(([, name]) => name === "__ngContext__").map(([element]) => element);
  const all = allViews(hosts.slice(0, 200).map(viewOf).filter(Boolean));
  if (!all.length) return;
  const components = new Map();
  for (const view of all) {
    const instance = view[HOST] && view.slice(7, 10).find(definitionOf);
    if (!instance || components.has(instance)) continue;
    const isLive = () => view[HOST].isConnected;
    const tag = view[HOST].localName;
    const name = tag.includes("-") ? tag.replace(/^app-(?!root)|^app-root$/, "") : "";
    components.set(instance, {
      id: instance,
      isLive,
      type: instance.constructor,
      name,
      parent: null,
      props: () => ({}),
      ...membersOf(instance),
    });
    found.seed(instance, { isLive });
  }
  // The directives of Angular's own packages hold only the look of things.
  offerComponents(
    [...components.values()].filter(({ name }) => !/^(?:mat|cdk|router)-/.test(name)),
    found,
  );
  const tasks = expandos.flatMap(([element, name]) => (name.startsWith("__zone_symbol__") ? element[name] : []));
  const zone = tasks.find((task) => task?.zone?.name === "angular")?.zone;
  found.around((call) => {
    const run = () => {
      try {
        return call();
      } finally {
        redraw(all);
      }
    };
    return zone ? zone.run(run) : run();
  });
}

module.exports = { find };
