// A model of getters, sets, maps, cycles, shared objects and secrets. For each line on standard input it changes the
// model, and prints random conditions on it with the answers that Node itself gives.
"use strict";

let seed = Number(process.argv[2]);
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (choices) => choices[random(choices.length)];

const NAMES = [
  "id",
  "name",
  "parent",
  "size",
  "7",
  "a.b",
  "\ud83d",
  "hasErrors",
  "password",
  "confirmPassword",
  "save",
];
const SCALARS = [null, undefined, true, false, 0, 1, 7, 2.5, NaN, "", "7", "root", "abc"];
const SECRETS = ["first-secret-1", "other-secret-2", "", null];

class Form {
  errors = pick([[], ["empty"]]);
  get hasErrors() {
    return this.errors.length > 0;
  }
  save() {
    return true;
  }
}

const model = (globalThis.model = { name: "root" });
const containers = [model];

function make() {
  const roll = random(20);
  if (roll < 6) return pick(SCALARS);
  if (roll < 11) return pick(containers);
  if (roll < 12) return pick([Promise.resolve(), () => 0, Symbol("tag")]);
  const made = pick([
    {},
    { id: random(3) },
    [],
    [1, 2],
    new Map(),
    new Map([[7, 1]]),
    new Set(),
    new Form(),
    Object.create(Form),
  ]);
  containers[containers.length < 12 ? containers.length : 1 + random(11)] = made;
  return made;
}

function change() {
  const [target, name] = [pick([model, ...containers]), pick(NAMES)];
  const value = /password/i.test(name) ? pick(SECRETS) : make();
  const removes = random(5) === 0;
  if (Array.isArray(target)) removes ? target.reverse().pop() : target.push(make());
  else if (target instanceof Set) removes ? target.delete([...target][0]) : target.add(make());
  else if (target instanceof Map)
    removes
      ? target.delete([...target.keys()][0])
      : target.set(
          ...pick([
            [name, value],
            [name, value],
            [random(9), make()],
            [make(), 1],
          ]),
        );
  else if (removes) delete target[name];
  else {
    const how = random(6) ? { value, writable: true } : { get: () => [value][0] };
    Object.defineProperty(target, name, { ...how, enumerable: random(9) > 0, configurable: true });
  }
}

const quoted = (value) => (typeof value === "string" ? JSON.stringify(value) : String(value));
const isObject = (value) => typeof value === "object" && value !== null;

// The text that reaches a value as the app's own code would, and that value.
function path() {
  let [text, value] = ["model", model];
  for (let steps = 1 + random(4); steps && isObject(value); steps--) {
    if (value instanceof Map) {
      const key = pick([
        ...[...value.keys()].filter((each) => /string|number/.test(typeof each)),
        pick([7, "7", "id"]),
      ]);
      [text, value] = [`${text}.get(${quoted(key)})`, value.get(key)];
    } else if (value instanceof Set || Array.isArray(value)) {
      const index = random([...value].length + 1);
      [text, value] = [`${value instanceof Set ? `[...${text}]` : text}[${index}]`, [...value][index]];
    } else {
      const name = pick([...Object.getOwnPropertyNames(value), ...Object.keys(value), pick(NAMES)]);
      [text, value] = [`${text}[${quoted(name)}]`, value[name]];
    }
  }
  return [text, value];
}

function condition() {
  const [a, value] = path();
  // Half of the time, another way to the same value.
  let [b, other] = path();
  for (let tries = random(2) * 20; tries && other !== value; tries--) [b, other] = path();
  const plain = quoted(pick([...SCALARS, SECRETS[0]]));
  const forms = [
    `!${a}`,
    `${a} === ${b}`,
    `${a} !== ${b}`,
    `${a} === ${plain}`,
    `${a} != null`,
    `Object.is(${a}, ${b})`,
  ];
  forms.push(
    `typeof ${a} === "${pick(["object", "string", "undefined"])}"`,
    `new Set([${a}, ${b}]).size === 1`,
    `[${b}].includes(${a})`,
  );
  const collection = [
    `!${a}.size`,
    `${a}.size === ${random(3)}`,
    `${a}.has(${b})`,
    `${a}.has(${plain})`,
    `[...${a}.values()].includes(${b})`,
  ];
  if (value instanceof Map)
    return pick([...forms, ...collection, ...collection, `[...${a}.keys()][0] === ${plain}`, `${a} instanceof Map`]);
  if (value instanceof Set) return pick([...forms, ...collection, ...collection, `Array.isArray(${a})`]);
  if (Array.isArray(value))
    return pick([
      ...forms,
      `!${a}.includes(${b})`,
      `${a}.indexOf(${b}) === 0`,
      `${a}.every((x) => !x?.hasErrors)`,
      `${a}.length > 1`,
    ]);
  if (typeof value === "string") return pick([...forms, `${a}.length >= 8`, `${a}.startsWith("first")`, `${a} < "g"`]);
  if (!isObject(value)) return pick(forms);
  const name = quoted(pick(NAMES));
  return pick([
    ...forms,
    `${name} in ${a}`,
    `Object.hasOwn(${a}, ${name})`,
    `Object.keys(${a})[0] === ${name}`,
    `Object.keys(${a}).length === ${random(4)}`,
    `!${a}.hasErrors`,
    `${a}.parent?.name !== "root"`,
  ]);
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (count) => {
    for (let i = 0; i < 25; i++) change();
    const texts = Array.from({ length: Number(count) }, condition);
    const guarded = texts.map((text) => `[(() => { try { return Boolean(${text}); } catch { return "threw"; } })()]`);
    console.log(JSON.stringify(guarded.map((text) => [text, (0, eval)(text)])));
  });
console.log("ready");
