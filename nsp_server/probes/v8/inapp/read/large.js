// Any question about an object's names costs as much as all of them, so one that has very many is remembered.
const { now } = Date;

const MANY = 10_000;
const MAX_SAMPLED = 4000;
const SAMPLE_MS = 10_000;

const samples = new WeakMap();

// Gives the names back.
function noted(object, names) {
  if (names.length > MANY) samples.set(object, { names: names.slice(0, MAX_SAMPLED), until: now() + SAMPLE_MS });
  return names;
}

// Its first names as they lately were, for a look that needs no more than a sample. Undefined if it has few.
function sampleOf(object) {
  const sample = samples.get(object);
  return sample && now() < sample.until ? sample.names : undefined;
}

module.exports = { noted, sampleOf, isLarge: (object) => samples.has(object) };
