// Messages to the daemon.
const { name } = require("settings");

// JavaScript's strings may hold half a surrogate pair, and Python's decoder refuses that.
const wellFormed = (text) =>
  text.replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (found) => (found === "\\\\" ? found : "\ufffd"));

function encode(value) {
  const text = JSON.stringify(value ?? null);
  return text.includes("\\ud") ? wellFormed(text) : text;
}

// Speaks up between the daemon's calls. What is told arrives even if the document is about to go.
const tell = (kind, value = null) => globalThis[name]?.(encode([kind, value]));

module.exports = { encode, tell };
