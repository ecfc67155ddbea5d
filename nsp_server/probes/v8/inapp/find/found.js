// What the finders in `frameworks/` fill in during one survey.
const { adapterOf } = require("read/adapters/index");
const { isReference } = require("reflect");

const MAX_OFFERS = 3000;

class Found {
  offers = [];
  actions = [];
  seeds = [];
  wrappers = [];
  components = 0;
  // Says whether the component that is being described is still mounted.
  isLive = undefined;

  // Whatever the work offers lasts only while `isLive()` holds.
  while(isLive, work) {
    const outer = this.isLive;
    this.isLive = isLive;
    try {
      return work();
    } finally {
      this.isLive = outer;
    }
  }

  // A place that may hold the app's data. nsp_server/probes/v8/ranking decides whether it does.
  //   id      the same at each survey
  //   source  the kind of place, one of `Source` in ranking/report.py
  //   path    the names that it goes by. The last is empty if it has none.
  //   get     () => its value as it is now
  //   group   the same for the fields of one component, or the variables of one scope
  //   mark    () => text that tells it from its namesakes, and is the same after a reload
  state(offer) {
    if (this.offers.length < MAX_OFFERS) this.offers.push({ isLive: this.isLive, ...offer });
  }

  // Offers the object if it is a store, and says whether it was. `get` gives the store that has taken its place.
  store(object, get = () => object, name = undefined) {
    const label = isReference(object) && adapterOf(object)?.store?.(object);
    if (label) this.state({ id: object, source: "store", path: [name ?? label], get });
    return Boolean(label);
  }

  // `{path, bind}`, where `bind` gives the function to call now. With `like` or `parameters`, and `origin`,
  // `description`, `reversibility` and `settle` if need be. `of` is the id of an offer that must be in the state. With
  // it, `verb` may stand for the path, so that `app.setGuests` sets `app.guests`.
  action(action) {
    this.actions.push({ isLive: this.isLive, ...action });
  }

  // Somewhere for the search to start. It must have a `get` or an `isLive` if the app can let go of it.
  seed(value, origin = {}) {
    if (isReference(value)) this.seeds.push({ value, isLive: this.isLive, ...origin });
  }

  // `(call) => result` runs around every action, for frameworks that must be told to draw.
  around(wrapper) {
    this.wrappers.push(wrapper);
  }
}

module.exports = { Found };
