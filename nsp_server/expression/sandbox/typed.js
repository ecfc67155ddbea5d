// Values that the state shows as text or as a double, and that are something else to the app: decimals, enums, dates.
// They stay plain values, so that every built-in takes them, and the operators know them again by what they hold.
/* global notes */
/* exported checkKeys, checkMember, checkNumbers, computed, equalsTyped, isZero, ordered, tested, typedValue */

const DATE = /^\d{4}-\d\d-\d\d(?:T|$)/;
const INSTANT = /^(\d{4}-\d\d(?:-\d\d)?)?T?(?:(\d\d:\d\d)(:\d\d)?(\.\d+)?(Z|[+-]\d\d:\d\d)?)?$/;
const DURATION = /^(-?)P(?=.*\d)(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?\d+(?:\.\d+)?)S)?)?$/;
const NUMBER = /^(-?\d+)(?:\.(\d+))?(?:e([+-]?\d{1,4}))?(?:\/(\d+))?$/i;
const AS_DATE = "a date is read as text; give it to `Date.parse` first";
// So many digits survive in a double.
const EXACT_DIGITS = 15;

const NATIVE = Object.fromEntries(
  "< <= > >= + - * / % ** & | ^ << >> >>>".split(" ").map((each) => [each, new Function("a, b", `return a ${each} b`)]),
);

const isDate = (value) => typeof value === "string" && value.charAt(4) === "-" && DATE.test(value);
const typeOf = (value) => (typeof value === "string" ? notes.typed.get(value) : undefined);
const isNumeric = (value) => typeof value === "number" || typeof value === "bigint";

function doubt({ place, name, kind }) {
  const remedy = kind === "decimal" ? "give it to `Number` for a near value" : "compare it with the text that it shows";
  place.doubt(name, `is read as text, but is not text in the app; ${remedy}`);
}

// What an expression gets for a leaf that has a mark, or may be a date.
function typedValue(place, name, { value, mark }) {
  if (!mark && !DATE.test(value)) return value;
  notes.hasMetTyped = true;
  if (!mark) notes.hasMetDate = true;
  else if (mark.kind === "integer" && /^-?\d+$/.test(value)) {
    notes.hasMetInteger = true;
    return BigInt(value);
  } else if (typeof value === "number") notes.decimals.add(value);
  else if (typeof value === "string") {
    const known = notes.typed.get(value);
    if (!known) notes.typed.set(value, { place, name, kind: mark.kind, equals: mark.equals });
    // Two enums may give one name different numbers.
    else if (known.equals !== mark.equals) known.equals = undefined;
  }
  if (mark?.kind === "decimal" && Math.abs(value) > notes.largestDecimal) notes.largestDecimal = Math.abs(value);
  return value;
}

// A measure is `[unit, numerator, denominator]`. Undefined for what has none.
function numberMeasure(value) {
  const [, whole, part = "", exponent = 0, divisor = 1] = NUMBER.exec(value) ?? [];
  const shift = exponent - part.length;
  const power = (digits) => 10n ** BigInt(Math.max(digits, 0));
  return whole && ["number", BigInt(whole + part) * power(shift), BigInt(divisor) * power(-shift)];
}

function timeMeasure(text) {
  const nanoseconds = (whole, rest) => BigInt(whole) * 10n ** 9n + BigInt(Math.round(rest * 1e9));
  const [isDuration, minus, days = 0, hours = 0, minutes = 0, seconds = 0] = DURATION.exec(text) ?? [];
  if (isDuration)
    return ["duration", nanoseconds(days * 86400 + hours * 3600 + minutes * 60, seconds), minus ? -1n : 1n];
  const [, day, time, second = ":00", part = 0, zone = "Z"] = INSTANT.exec(text) ?? [];
  const at = day || time ? Date.parse(`${day ?? "1970-01-01"}T${time ?? "00:00"}${second}${zone}`) : NaN;
  return Number.isNaN(at) ? undefined : [day ? "date" : "time", nanoseconds(at / 1000, part), 1n];
}

function measureOf(value, otherType) {
  if (typeof value !== "string") return isNumeric(value) ? numberMeasure(value) : undefined;
  const type = typeOf(value);
  if (typeof type?.equals === "number") return numberMeasure(type.equals);
  return (type ?? otherType)?.kind === "decimal" ? numberMeasure(value) : timeMeasure(value);
}

// Below, at or above zero as `a` is less than, equal to or more than `b`. Undefined if they have no common measure.
function differenceOf(a, b) {
  const x = measureOf(a, typeOf(b));
  const y = x && measureOf(b, typeOf(a));
  return y && x[0] === y[0] ? (x[1] * y[2] - y[1] * x[2]) * x[2] * y[2] : undefined;
}

// Before two doubles are compared. A built-in may have made NaN of text, or rounded a sum of decimals.
function checkNumbers(a, b) {
  if (a !== a || b !== b) {
    for (const type of notes.typed.values()) doubt(type);
    if (notes.hasMetDate) notes.cannotTell(AS_DATE);
  } else if (notes.largestDecimal && a !== b) {
    const isRounded = (number) =>
      !notes.decimals.has(number) && Number(number.toPrecision(EXACT_DIGITS - 1)) !== number;
    if (Math.abs(a - b) < 1e-12 * Math.max(notes.largestDecimal, Math.abs(a)) && (isRounded(a) || isRounded(b)))
      notes.cannotTell("it rests on how a double rounds the app's decimals; round both sides first");
  }
}

// `===` of two plain values that JavaScript holds to differ.
function equalsTyped(a, b) {
  const [p, q] = [typeOf(a), typeOf(b)];
  if (!p && !q) {
    // The state shows an integer past 64 bits as its digits, and a parameter carries it so.
    if (notes.hasMetInteger && typeof a !== typeof b && `${a}`.length > 18) return `${a}` === `${b}`;
    if (notes.hasMetDate && isDate(a) && isDate(b) && differenceOf(a, b) === 0n) notes.cannotTell(AS_DATE);
    return false;
  }
  const other = p ? b : a;
  if (typeof other !== "string" && !isNumeric(other)) return false;
  if ((p?.equals ?? a) === (q?.equals ?? b)) return true;
  if ((p ?? q).equals !== undefined) return false;
  const difference = differenceOf(a, b);
  if (difference !== undefined) return difference === 0n;
  if (isNumeric(other) || (!(p && q) && spelling(a) === spelling(b))) doubt(p ?? q);
  return false;
}

// Without what two ways to write one id, address or path may differ in.
const spelling = (text) => text.toLowerCase().replace(text.includes(":") ? /\b0+|:|\/$/g : /[-{}]|\/$/g, "");

// `<` and its like.
function ordered(operator, a, b) {
  const compare = NATIVE[operator];
  if (typeof a === "number" && typeof b === "number") return (checkNumbers(a, b), compare(a, b));
  const type = typeOf(a) ?? typeOf(b);
  if (type) return compare(a === b ? 0n : (differenceOf(a, b) ?? doubt(type)), 0n);
  const answer = compare(a, b);
  // Either may be a date or text to the app, so both readings must agree.
  if (
    typeof a !== typeof b
      ? isDate(a) || isDate(b)
      : isDate(a) && isDate(b) && compare(differenceOf(a, b), 0n) !== answer
  )
    notes.cannotTell(AS_DATE);
  return answer;
}

function operandOf(value) {
  const type = typeOf(value);
  if (isDate(value)) notes.cannotTell(AS_DATE);
  return !type ? value : typeof type.equals === "number" ? type.equals : doubt(type);
}

// The digits after its point.
function placesOf(number) {
  const text = `${number}`;
  if (text.includes("e")) return `${numberMeasure(text)[2]}`.length - 1;
  return text.includes(".") ? text.length - text.indexOf(".") - 1 : 0;
}

// Arithmetic. On decimals it is exact while a double has the digits.
function computed(operator, a, b) {
  const compute = NATIVE[operator];
  if (typeof a !== "number" || typeof b !== "number") {
    const isText = (value) => typeof value === "string" && !typeOf(value) && !isDate(value);
    return operator === "+" && (isText(a) || isText(b)) ? a + b : compute(operandOf(a), operandOf(b));
  }
  const result = compute(a, b);
  if (!notes.decimals.has(a) && !notes.decimals.has(b)) return result;
  const [m, n] = [placesOf(a), placesOf(b)];
  const places = operator === "*" ? m + n : "+-%".includes(operator) ? Math.max(m, n) : undefined;
  const size = Math.max(Math.abs(a), Math.abs(b), Math.abs(result));
  if (!(size * 10 ** places < 10 ** EXACT_DIGITS) || places > 100) {
    if (places !== undefined && Number.isFinite(size) && [a, b].every((each) => `${each}`.length <= EXACT_DIGITS + 1))
      notes.cannotTell("its arithmetic on decimals has more digits than a double holds");
    return result;
  }
  const scale = 10 ** places;
  const exact =
    operator === "%" ? (Math.round(a * scale) % Math.round(b * scale)) / scale : Number(result.toFixed(places));
  notes.decimals.add(exact);
  return exact;
}

// Text counts as true, and the enum or fraction that it stands for may not.
function isZero(value) {
  const type = typeOf(value);
  return type !== undefined && (type.equals === 0 || type.equals === "" || (type.kind === "decimal" && value === "0"));
}

const tested = (value) => (isZero(value) ? doubt(typeOf(value)) : value);

// For a name that JavaScript's text and numbers lack, such as a URL's `hostname` or a date's `year`.
function checkMember(value, name) {
  if (typeOf(value) || isDate(value) || notes.decimals.has(value))
    notes.cannotTell(`it asks for \`.${name}\` of what is read as a plain value`);
}

// After an evaluation: a Set, a Map or a `switch` has told an enum's name from its value.
function checkKeys() {
  for (const [text, type] of notes.typed)
    if (type.equals !== undefined && type.equals !== text && notes.keys.has(text) && notes.keys.has(type.equals))
      doubt(type);
}
