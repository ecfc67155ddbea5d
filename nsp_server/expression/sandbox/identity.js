// Every way to compare two values without looking into them. No proxy can notice those, so nsp_server/expression/
// rewrite.py turns the operators into calls, and the built-ins that compare are replaced here.
/* global Names, REDACTED, Secret, Table, looksAlike, notes */
/* global checkMember, checkNumbers, computed, equalsTyped, ordered, tested */
/* exported OPERATORS, replaceBuiltIns, same */

// What other languages and libraries ask of a value that the state shows as a plain one.
const MEMBERS_OF_PLAIN_VALUES = ["value", "size", "Length", "Count", "isEmpty", "IsEmpty", "HasValue", "Value"];

const behind = (value) => (typeof value === "object" ? notes.behind.get(value) : undefined);

function checkText(text) {
  if (notes.hasMetSecret && text.includes(REDACTED)) notes.cannotTell("one of the names that it compares is redacted");
}

// It returns only if they are sure to be different objects.
function checkPlaces(a, b) {
  if (a.list !== b.list) return;
  if (a.tree === b.tree) {
    for (const place of [a, b]) if (place.isUnopened) notes.want(place);
    if (a.fetch === b.fetch || !looksAlike(a.node, b.node)) return;
  }
  notes.cannotTell(`\`${a.shown()}\` and \`${b.shown()}\` were read apart and may be one object; compare their fields`);
}

// `===`
function same(a, b) {
  if (typeof a === "string" && typeof b === "string") {
    checkText(a + b);
    if (a !== b && a.length === b.length && a.toWellFormed() === b.toWellFormed())
      notes.cannotTell("half a character is read as U+FFFD");
    return a === b || (notes.hasMetTyped && equalsTyped(a, b));
  }
  if (a === b) return true;
  if (typeof a === "number" && typeof b === "number") return (notes.hasMetTyped && checkNumbers(a, b), false);
  const [p, q] = [behind(a), behind(b)];
  if (p instanceof Secret) p.compare(b);
  else if (q instanceof Secret) q.compare(a);
  else if (p && q) checkPlaces(p, q);
  // eslint-disable-next-line eqeqeq
  else if (`${typeof a}${typeof b}`.match(/^(?:bigintnumber|numberbigint)$/) && a == b)
    notes.cannotTell("a BigInt below 2^53 is read as a number; leave out the `n`");
  else return Object(a) !== a && Object(b) !== b && equalsTyped(a, b);
  return false;
}

// `==`
function alike(a, b) {
  if (typeof a === typeof b && a !== null && b !== null) return same(a, b);
  if ((notes.typed.has(a) || notes.typed.has(b)) && Object(a) !== a && Object(b) !== b) return same(a, b);
  const secret = [behind(a), behind(b)].find((each) => each instanceof Secret);
  // eslint-disable-next-line eqeqeq
  return secret && (a === "" || b === "") ? false : a == b;
}

// For a value that is compared where NSP cannot see with what.
function keyed(value) {
  if (typeof value === "string") checkText(value);
  notes.keys.add(value);
  const found = behind(value);
  if (found instanceof Secret) found.doubt();
  if (found?.isUnopened) notes.want(found);
  if (
    found &&
    (notes.keyed ??= found) !== found &&
    (found.tree !== notes.keyed.tree || found.fetch !== notes.keyed.fetch)
  )
    notes.cannotTell(`\`${found.shown()}\` and \`${notes.keyed.shown()}\` were read apart; compare their fields`);
  return value;
}

const OPERATORS = Object.freeze({
  __proto__: null,
  "===": same,
  "!==": (a, b) => !same(a, b),
  "==": alike,
  "!=": (a, b) => !alike(a, b),
  "<": (a, b) => (notes.hasMetTyped ? ordered("<", a, b) : a < b),
  "<=": (a, b) => (notes.hasMetTyped ? ordered("<=", a, b) : a <= b),
  ">": (a, b) => (notes.hasMetTyped ? ordered(">", a, b) : a > b),
  ">=": (a, b) => (notes.hasMetTyped ? ordered(">=", a, b) : a >= b),
  "+": (a, b) => (notes.hasMetTyped ? computed("+", a, b) : a + b),
  "-": (a, b) => (notes.hasMetTyped ? computed("-", a, b) : a - b),
  "*": (a, b) => (notes.hasMetTyped ? computed("*", a, b) : a * b),
  "/": (a, b) => (notes.hasMetTyped ? computed("/", a, b) : a / b),
  "%": (a, b) => (notes.hasMetTyped ? computed("%", a, b) : a % b),
  "**": (a, b) => (notes.hasMetTyped ? computed("**", a, b) : a ** b),
  "&": (a, b) => (notes.hasMetTyped ? computed("&", a, b) : a & b),
  "|": (a, b) => (notes.hasMetTyped ? computed("|", a, b) : a | b),
  "^": (a, b) => (notes.hasMetTyped ? computed("^", a, b) : a ^ b),
  "<<": (a, b) => (notes.hasMetTyped ? computed("<<", a, b) : a << b),
  ">>": (a, b) => (notes.hasMetTyped ? computed(">>", a, b) : a >> b),
  ">>>": (a, b) => (notes.hasMetTyped ? computed(">>>", a, b) : a >>> b),
  tested: (value) => (notes.hasMetTyped ? tested(value) : value),
  keyed,
  typeOf: (value) => (behind(value) instanceof Secret ? behind(value).doubt() : typeof value),
});

// After the search, it looks again at the items that were passed over.
function checkedSearch(search, name) {
  return function (wanted, ...rest) {
    const found = Reflect.apply(search, this, [wanted, ...rest]);
    const isSure = typeof wanted === "string" ? wanted.isWellFormed() : !behind(wanted) && typeof wanted !== "bigint";
    if (found === true) return found;
    const isMiss = found === false || found < 0;
    if (!isSure || notes.hasMetSecret || notes.hasMetTyped) {
      const [from, to] = isMiss ? [0, this.length] : name === "indexOf" ? [0, found] : [found + 1, this.length];
      for (let i = from; i < to; i++) {
        if (!same(this[i], wanted) || this[i] === wanted) continue;
        return name === "includes" && !rest.length
          ? true
          : notes.cannotTell("an item equals it, but is written otherwise");
      }
    }
    if (isMiss) behind(this)?.checkMiss?.(wanted);
    return found;
  };
}

function keyedClass(base, name, methods) {
  const type = { [name]: class extends base {} }[name];
  for (const method of methods) {
    const value = function (key, ...rest) {
      return Reflect.apply(base.prototype[method], this, [keyed(key), ...rest]);
    };
    Object.defineProperty(type.prototype, method, { value });
  }
  return type;
}

function replaceBuiltIns() {
  const replace = (owner, name, value) => Object.defineProperty(owner, name, { value });
  for (const name of ["includes", "indexOf", "lastIndexOf"])
    replace(Array.prototype, name, checkedSearch(Array.prototype[name], name));
  const { is } = Object;
  replace(Object, "is", (a, b) => (same(a, b), is(a, b)));
  const { isArray } = Array;
  replace(Array, "isArray", (value) => isArray(value) && !notes?.behind.get(value)?.kind);
  replace(globalThis, "Set", keyedClass(Names, "Set", ["add", "has", "delete"]));
  replace(globalThis, "Map", keyedClass(Table, "Map", ["set", "get", "has", "delete"]));
  // Every name that a plain value lacks comes here.
  const lacking = new Proxy(Object.create(Object.prototype), {
    get(target, name, value) {
      if (notes === null || typeof name !== "string" || name in target) return Reflect.get(target, name, value);
      if (notes.hasFixedFields && MEMBERS_OF_PLAIN_VALUES.includes(name))
        notes.cannotTell(`it asks a plain value for \`.${name}\``);
      if (!/^(?:-?\d+|toJSON)$/.test(name)) checkMember(value, name);
    },
  });
  for (const type of [String, Number, Boolean, BigInt]) Object.setPrototypeOf(type.prototype, lacking);
  // A URL has a `search` too.
  const search = Object.freeze(String.prototype.search);
  Object.defineProperty(String.prototype, "search", {
    get() {
      if (notes.typed.has(this) && this.includes(":")) checkMember(this, "search");
      return search;
    },
  });
}
