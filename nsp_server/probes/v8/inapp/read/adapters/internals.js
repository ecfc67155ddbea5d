// The frameworks' own structures, which are never state.
const { hasMethods, own, peek } = require("reflect");

const hidden = (marker, is) => ({ marker, is, cell: () => undefined, isInternal: true });
const also =
  (...names) =>
  (object) =>
    names.every((name) => name in object);

module.exports = [
  hidden("$$typeof", (element) => typeof peek(element, "$$typeof") !== "string"),
  hidden("memoizedProps", also("stateNode", "return")),
  hidden("containerInfo", also("current")),
  // React's finder reads a component's instance. Anything else that points at one would repeat it.
  hidden("_reactInternals", also()),
  hidden("_reactInternalFiber", also()),
  hidden("sendBuffer", also("io", "nsp")),
  hidden("_internalRoot", also()),
  hidden("enqueueSetState", also("enqueueForceUpdate")),
  hidden("__v_isVNode", also()),
  hidden("subTree", also("vnode", "appContext")),
  hidden("componentOptions", also("elm")),
  hidden("_isVue", also("$options")),
  hidden("attrs", also("tag", "children")),
  hidden("onInvalidate_", also("observing_")),
  hidden("isNspInternal", also()),
  hidden("__k", (vnode) => "__e" in vnode && "props" in vnode),
  hidden("$$watchers", also("$root")),
  hidden("_$litType$", also()),
  hidden("jquery", (wrapper) => hasMethods(wrapper, "each")),
  // The finder of editors reads their text.
  hidden("getWrapperElement", also("getDoc")),
  hidden("sliceDoc", also("doc", "selection")),
  hidden("applyTransaction", also("doc", "selection")),
  hidden("textBetween", also("nodesBetween", "content")),
  hidden("contentDOM", also("dirty", "dom")),
  hidden("docView", also("state", "dom")),
  hidden("nativeEvent", also("isDefaultPrevented")),
  // Lumino's signals.
  hidden("sender", (signal) => hasMethods(signal, "connect", "disconnect", "emit")),
  // A window, perhaps of another origin, where most questions throw.
  hidden("window", (window) => own(window, "window") === window || "postMessage" in window),
];
