// The walker keeps hold of what it has read, so it is given stand-ins for what must be free to be collected.
const { adapterOf } = require("read/adapters/index");
const { field, isList, isShown, namesOf, unwrap, viewOf } = require("read/view");
const { isObject } = require("reflect");

const standIns = new WeakMap();

// It reads as its object does, with stand-ins for the objects in that.
class StandIn {
  constructor(object) {
    this.nspHeld = new WeakRef(object);
  }

  view(most) {
    const view = viewOf(this.nspHeld.deref(), most);
    if (isList(view)) return Array.from({ length: Math.min(view.length, most) }, (_, i) => standInFor(field(view, i)));
    const copy = { __proto__: null };
    for (const name of namesOf(view).slice(0, most))
      copy[name] = isShown(name, view, true) ? standInFor(field(view, name)) : undefined;
    return copy;
  }

  size() {
    const object = this.nspHeld.deref();
    const view = viewOf(object);
    return adapterOf(object)?.size?.(object) ?? (isList(view) ? view : namesOf(view)).length;
  }
}

function standInFor(value) {
  const object = unwrap(value);
  if (!isObject(object)) return object;
  if (!standIns.has(object)) standIns.set(object, new StandIn(object));
  return standIns.get(object);
}

module.exports = { isStandIn: (object) => object instanceof StandIn, standInFor };
