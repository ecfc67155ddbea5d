// AngularJS, by its tree of scopes.
const { isOffered } = require("act/methods");
const { offerComponents } = require("find/components");
const { attempt, isFunction, own, peek } = require("reflect");

const MAX_SCOPES = 5000;

function describe(scope, parent) {
  const names = Object.keys(scope).filter((name) => name !== "this" && (name === "$ctrl" || !name.startsWith("$")));
  return {
    id: scope,
    isLive: () => !scope.$$destroyed,
    parent,
    isRow: parent?.isRow || Object.hasOwn(scope, "$index"),
    props: () => ({}),
    fields: names.map((name) => ({ name: name === "$ctrl" ? "controller" : name, get: () => own(scope, name) })),
    methods: names
      .filter((name) => isOffered(name, own(scope, name)))
      .map((name) => ({
        name,
        like: scope[name],
        bind:
          () =>
          (...values) =>
            scope[name](...values),
      })),
  };
}

// The element that an app was started on holds its injector.
function rootScopesOf({ windows, expandos }) {
  const marked = new Set(
    expandos.filter(([, name]) => /^(?:ng-?\d+|jQuery\d+)$/.test(name)).map(([element]) => element),
  );
  const scopes = new Set();
  for (const angular of windows
    .map((window) => own(window, "angular"))
    .filter((each) => isFunction(peek(each, "element")))) {
    for (const element of marked)
      scopes.add(attempt(() => angular.element(element).data("$injector")?.get("$rootScope")));
  }
  return [...scopes].filter(Boolean);
}

function find(site, found) {
  for (const root of rootScopesOf(site)) {
    const components = [describe(root, null)];
    for (const component of components) {
      for (let child = component.id.$$childHead; child && components.length < MAX_SCOPES; child = child.$$nextSibling) {
        components.push(describe(child, component));
      }
    }
    offerComponents(components, found);
    found.around((call) => {
      try {
        return call();
      } finally {
        if (!root.$$phase) root.$apply();
      }
    });
  }
}

module.exports = { find };
