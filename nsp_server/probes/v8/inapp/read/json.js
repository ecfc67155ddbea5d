// JSON as nsp_server/probes/wire.py reads it. It is written out here, so that no `toJSON` of the app's is run.
const { stringify } = JSON;
const { isArray } = Array;
const { keys } = Object;

function scalar(value) {
  switch (typeof value) {
    case "string":
      return stringify(value);
    case "number":
      return value > -(2 ** 53) && value < 2 ** 53 ? `${value}` : `{"$double":"${value}"}`;
    case "bigint":
      // No JSON parser need take a number of any length.
      return `${value}`.length > 1000 ? `{"$typed":["integer","${value}"]}` : `${value}`;
    default:
      return `${value}`;
  }
}

// For NSP's own lists and maps. What is undefined in a map is left out.
function encode(value) {
  if (typeof value !== "object" || value === null) return scalar(value ?? null);
  const names = isArray(value) ? null : keys(value);
  let text = "";
  for (let i = 0; i < (names ?? value).length; i++) {
    if (!names) text += `${text && ","}${encode(value[i])}`;
    else if (value[names[i]] !== undefined) text += `${text && ","}${stringify(names[i])}:${encode(value[names[i]])}`;
  }
  return names ? `{${text}}` : `[${text}]`;
}

// `stringify` escapes a surrogate only if it stands alone.
const wellFormed = (json) => json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length > 2 ? "\ufffd" : found));

module.exports = { encode, scalar, wellFormed };
