// Random object graphs, random changes to them, and a naive flattening to hold the walker against.
globalThis[Symbol.for("graphs")] = (seed) => {
  const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const pick = (choices) => choices[random(choices.length)];
  const NAMES = ["id", "name", "a.b", "", "0", "7", "é😀", 'say "hi"', "back\\slash", "line\n", "class", "__proto__", "length", "toJSON"];
  const SCALARS = [null, true, false, 0, 1, -7, 0.25, 2 ** 53, 1e300, NaN, -Infinity, 2n ** 62n, "", "1", "\u2028</script>"];
  const containers = [(globalThis.model = { kept: 1 })];

  function make() {
    const roll = random(10);
    if (roll < 4) return pick(SCALARS);
    if (roll < 6) return pick(containers);
    if (roll < 7) return pick([new Date(random(1e9) * 1000), undefined]);
    const made = pick([{}, {}, [], [], new Map(), new Set(), Object.create(null)]);
    if (containers.length < 9) containers.push(made);
    else containers[1 + random(8)] = made;
    return made;
  }

  function change() {
    const target = pick(containers);
    const removes = random(4) === 0;
    if (Array.isArray(target)) {
      if (removes) pick([() => target.shift(), () => target.reverse(), () => (target.length = random(3))])();
      else target.splice(random(target.length + 1), random(2), make());
    } else if (target instanceof Set) {
      if (removes) target.delete([...target][0]);
      else target.add(make());
    } else if (target instanceof Map) {
      if (removes) target.delete([...target.keys()][0]);
      else target.set(pick(NAMES), make());
    } else if (removes) delete target[pick(NAMES)];
    else Object.defineProperty(target, pick(NAMES), { value: make(), enumerable: true, configurable: true, writable: true });
  }

  // Each leaf as `[path, type, text]`.
  function leaves(value, path, ancestors) {
    if (value instanceof Date) value = value.toISOString();
    if (typeof value !== "object" || value === null) return [[path, typeof (value ?? null), String(value ?? null)]];
    if (ancestors.includes(value)) return [[path, "string", "[circular]"]];
    const isList = Array.isArray(value) || value instanceof Set;
    const entries = isList ? [...[...value].entries()] : value instanceof Map ? [...value] : Object.entries(value);
    if (!entries.length) return [[path, "empty", isList ? "[]" : "{}"]];
    const found = entries
      .filter(([, inner]) => isList || inner !== undefined)
      .flatMap(([step, inner]) => leaves(inner, [...path, step], [...ancestors, value]));
    return found.length || typeof path.at(-1) !== "number" ? found : [[path, "empty", "{}"]];
  }

  return (changes) => {
    while (changes--) change();
    return leaves(globalThis.model, ["model"], []);
  };
};
