// Looks at the app's objects without running their getters.
const { getOwnPropertyDescriptor, getPrototypeOf } = Object;
const { apply } = Reflect;
const functionText = Function.prototype.toString;

// A proxy can make a prototype chain endless.
const MAX_ANCESTORS = 40;
const sources = new WeakMap();

const isObject = (value) => typeof value === "object" && value !== null;
const isFunction = (value) => typeof value === "function";
const isReference = (value) => isObject(value) || isFunction(value);
const own = (object, name) => getOwnPropertyDescriptor(object, name)?.value;

function descriptorOf(object, name) {
  for (let n = 0; isReference(object) && n < MAX_ANCESTORS; n++, object = getPrototypeOf(object)) {
    const descriptor = getOwnPropertyDescriptor(object, name);
    if (descriptor) return descriptor;
  }
}

// The data property at the end of a path of names, own or inherited.
function peek(object, ...names) {
  for (let i = 0; i < names.length; i++) object = descriptorOf(object, names[i])?.value;
  return object;
}

const hasMethods = (object, ...names) => names.every((name) => isFunction(peek(object, name)));

// Nearest first, without the one that ends the chain.
function prototypesOf(object) {
  const chain = [];
  for (let at = getPrototypeOf(object); at && getPrototypeOf(at) && chain.length < MAX_ANCESTORS; ) {
    chain[chain.length] = at;
    at = getPrototypeOf(at);
  }
  return chain;
}

function isPlain(object) {
  const prototype = getPrototypeOf(object);
  return prototype === null || getPrototypeOf(prototype) === null;
}

function sourceOf(fn) {
  let source = sources.get(fn);
  if (source === undefined) sources.set(fn, (source = apply(functionText, fn, [])));
  return source;
}

function nameOf(fn) {
  const name = isFunction(fn) && own(fn, "name");
  return typeof name === "string" ? name : "";
}

const classNameOf = (object) => (isPlain(object) ? "" : nameOf(peek(object, "constructor")));
const isOpaqueFunction = (fn) => sourceOf(fn).length < 200 && /\{\s*\[native code\]\s*\}$/.test(sourceOf(fn));
// Bound functions and proxies hide their source too, but V8 prints them without a name.
const isNative = (fn) => isOpaqueFunction(fn) && !sourceOf(fn).startsWith("function ()");

function symbolOf(object, description) {
  return Object.getOwnPropertySymbols(object).find((symbol) => symbol.description === description);
}

// What the work gives, or undefined if the app's objects make it throw.
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

module.exports = {
  attempt,
  classNameOf,
  descriptorOf,
  hasMethods,
  isFunction,
  isNative,
  isObject,
  isOpaqueFunction,
  isPlain,
  isReference,
  nameOf,
  own,
  peek,
  prototypesOf,
  sourceOf,
  symbolOf,
};
