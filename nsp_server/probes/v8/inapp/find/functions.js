// The functions in a searched graph that are worth offering as actions. Each goes by a name that the app gave it.
const { isOffered, method, methodNamesOf } = require("act/methods");
const { variableAbove } = require("find/leads");
const { FIELD, SEED, VARIABLE, routeTo } = require("find/route");
const { camel, isPlumbing, isTelling } = require("keys");
const { isList, unwrap } = require("read/view");
const { attempt, classNameOf, hasMethods, isObject, isPlain, own, peek, sourceOf } = require("reflect");

const VALUE = [{ name: "value", type_name: "string", type_is_guess: true }];

// Made out here, so that they do not keep the graph alive.
const constant = (value) => () => value;
const isStill = (get, value) => () => [get(), unwrap(get())].includes(value);
const dispatcher = (store, initiate) => () => (value) => store.dispatch(initiate(value)).unwrap();
const plain = (path, fn) => ({ path, like: fn, bind: constant(fn) });

// Promises, emitters and the like are any library's.
const isWorthCalling = ({ value, adapter, seed, by, name }) =>
  isObject(value) &&
  !isList(value) &&
  (!adapter || adapter.isModel) &&
  !(seed.isLibrary || seed.path || isPlumbing(name) || /^[$_]/.test(String(name)) || (by === SEED && isPlain(value))) &&
  !["then", "dispose"].some((each) => hasMethods(value, each));

// For as long as the offer is in the state: the methods of what owns it or closes over it, and its scope's functions.
function actionsBeside(place, { id, isLive }) {
  const { variable } = variableAbove(place);
  const scope = variable?.parent.isLarge || variable?.parent.origin ? undefined : variable?.parent;
  const owners = (scope?.users ?? []).filter((user) => user.by === FIELD).map((user) => user.parent);
  if (place.by === FIELD && !place.adapter?.store) owners.push(place.parent);
  const methods = [...new Set(owners)].filter(isWorthCalling).flatMap(({ value, name }) => {
    const root = camel([name, classNameOf(value)].find(isTelling) ?? "app");
    return methodNamesOf(value).map((each) => method([root], each, constant(value)));
  });
  const named = Object.entries(scope?.value ?? {}).filter(([name, fn]) => isTelling(name) && isOffered(name, fn));
  // They belong to this very scope or owner, and not to one that has taken its place.
  const anchor = scope && !scope.isOutermost ? scope.parent : place.by === FIELD ? place.parent : undefined;
  const isSame = anchor ? isStill(routeTo(anchor), anchor.value) : isLive;
  const actions = [...methods, ...named.map(([name, fn]) => plain([name], fn))];
  return actions.map((action) => ({ ...action, of: id, isLive: isSame }));
}

// In Node: the functions of the app's own modules.
const ofModules = ({ scopes, originOf }) =>
  scopes
    .flatMap((scope) => (scope.origin && scope.isLast ? Object.entries(scope.value) : []))
    .filter(([name, fn]) => isOffered(name, fn) && originOf(fn))
    .map(([name, fn]) => plain([originOf(fn).name, name], fn));

// The methods of a bundle's plain objects, which keep their names when the objects lose theirs. A library has many
// too, so the catalogue takes only those that the daemon has seen a control call.
function ofBundle({ scopes }) {
  const isHandler = ({ by, seed }) => by === SEED && seed.isNear && seed.element;
  return scopes.flatMap(({ isLarge, value: variables, users }) => {
    const handlers = isLarge ? users.filter(isHandler).map(({ value }) => sourceOf(value)) : [];
    return Object.entries(handlers.length ? variables : {})
      .filter(([name, value]) => handlers.some((source) => source.includes(`${name}.`)) && isObject(value))
      .flatMap(([, value]) =>
        (attempt(() => isPlain(value) && methodNamesOf(value)) || []).map((name) => [value, name]),
      )
      .map(([value, name]) => ({ ...method(["app"], name, constant(value)), mustBeCalled: true }));
  });
}

// RTK Query's mutations are thunks, for the store that has their slice.
function ofEndpoints({ places }, { offers }) {
  const stores = offers.map(({ id }) => id).filter((id) => isObject(id) && hasMethods(id, "dispatch", "getState"));
  return (stores.length ? places : [])
    .filter(({ by, value }) => by === VARIABLE && attempt(() => own(value, "injectEndpoints")))
    .flatMap(({ value: { reducerPath, endpoints } }) => {
      const store = stores.find((each) => peek(each.getState(), reducerPath));
      return Object.entries(store ? endpoints : {})
        .filter(([, endpoint]) => hasMethods(endpoint, "useMutation"))
        .map(([name, { initiate }]) => ({ path: [reducerPath, name], bind: dispatcher(store, initiate) }))
        .map((action) => ({ ...action, of: store, parameters: VALUE }));
    });
}

const actionsOfApp = (graph, found) =>
  (graph.originOf ? [ofModules] : [ofBundle, ofEndpoints]).flatMap((find) => attempt(() => find(graph, found)) ?? []);

module.exports = { actionsBeside, actionsOfApp };
