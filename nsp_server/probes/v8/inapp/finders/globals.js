// Globals that the platform did not put there, top-level `let` and `const` included.
const { isOffered } = require("act/methods");
const { adapterOf } = require("read/adapters/index");
const { touch } = require("wire/hangs");
const { camel, isMadeUp } = require("keys");
const { field } = require("read/view");
const { attempt, hasMethods, isFunction, isNative, isObject, isReference, own, peek } = require("reflect");

const PLATFORM = new Set(
  `window self top parent frames document location chrome global globalThis process performance crypto navigator fetch
  atob btoa structuredClone queueMicrotask setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate
  localStorage sessionStorage`.split(/\s+/),
);
// Libraries and the plumbing of bundlers, test drivers and analytics.
const LIBRARY =
  /^(?:[_$]|jQuery\d*|Zepto|Backbone|React\w*|JSXTransformer|Vue\w*|angular|ng\w*|getAllAngular\w+|frameworkStabilizers|Zone|ko|Ember|Em|DS|[Hh]andlebars|Mustache|Modernizr|moment|d3|THREE|PIXI|Prism|hljs|marked|DOMPurify|ace|mermaid|sjcl|fastdom|jsonata|_marked|_commonjs\w+|monaco|Monaco\w+|CodeMirror|i18next\w*|axios|bootstrap|Popper|Polymer|lit\w+Versions|reactiveElementVersions|regeneratorRuntime|core|define|require|requirejs|AMDLoader|_amd\w+|module|exports|webpack\w*|rspack\w*|parcelRequire\w*|closure_\w+|Plotly\w*|PolyBool|nanostoresGlobal|tailwind|PropTypes|_babelPolyfill|htmx|Quasar|Chart|Highcharts|echarts|gsap|katex|MathJax|Stripe|posthog|mixpanel|Intercom|fbq|dataLayer|gtag|ga|google\w*|Sentry|__(?![A-Z_]*(?:STATE|DATA|STORE)__$).*)$/;

let lexicals = {};

const isLibrary = (name, value) =>
  LIBRARY.test(name) || hasMethods(value, "noConflict") || (isFunction(value) && hasMethods(value, "redraw", "render"));

function offer(path, get, owner, found) {
  const name = path.at(-1);
  const value = attempt(get);
  if (isReference(value) && !touch(value)) return found.state({ id: path.join("."), path, get, isOwn: true });
  const adapter = isReference(value) && attempt(() => adapterOf(value));
  if (adapter?.isPlatform || adapter?.isInternal || (isFunction(value) && isNative(value))) return;
  if (isLibrary(name, value)) return found.seed(value, { isLibrary: true });
  found.seed(value, { path, get });
  if (isFunction(value) && !adapter) {
    const bind = () => (isFunction(get()) ? (...values) => Reflect.apply(get(), owner, values) : undefined);
    if (isOffered(name, value)) found.action({ path, like: value, bind });
  } else if (!isMadeUp(name) || (isObject(value) && !peek(value, "prototype"))) {
    found.state({ id: path.join("."), path, get, isOwn: true });
  }
}

function find({ windows }, found) {
  for (const window of windows) {
    const frame = window === globalThis ? [] : [camel(window.name || window.frameElement.id || "frame") || "frame"];
    for (const name of Object.keys(window)) {
      const getter = Object.getOwnPropertyDescriptor(window, name).get;
      if (PLATFORM.has(name) || /^\d+$/.test(name) || (getter && attempt(() => field(window, name)) === undefined))
        continue;
      attempt(() =>
        offer([...frame, name], getter ? () => field(window, name) : () => own(window, name), window, found),
      );
    }
  }
  for (const [name, get] of Object.entries(lexicals))
    attempt(() => offer([name], () => attempt(get), undefined, found));
}

module.exports = {
  find,
  countGlobals: () => Object.keys(globalThis).length,
  learnLexicals: (getters) => (lexicals = getters),
};
