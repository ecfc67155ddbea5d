// How much a walk may take of the heap. An app that runs out is aborted, and can catch nothing.
const { attempt } = require("reflect");
const { isNode } = require("settings");

const SHARE = 0.5;
// At their worst, the reply's text and its copies included.
const BYTES_PER_VALUE = 1000;
const BYTES_PER_CHARACTER = 12;
const LONG_TEXT = 2 ** 16;
// The limit counts the young generation, where nothing that lasts can stay.
const YOUNG_BYTES = 48 * 2 ** 20;

function nodeGauge() {
  const { getHeapStatistics } = require("find/frameworks/node").appRequire()("node:v8");
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(" ")}`;
  const megabytes = Number([...flags.matchAll(/max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1)?.[1]);
  return () => {
    const { heap_size_limit: limit, used_heap_size: used } = getHeapStatistics();
    return (megabytes ? megabytes * 2 ** 20 : Math.max(limit - YOUNG_BYTES, limit / 2)) - used;
  };
}

function pageGauge() {
  const { jsHeapSizeLimit, usedJSHeapSize } = performance["memory"];
  return jsHeapSizeLimit - YOUNG_BYTES - usedJSHeapSize;
}

const gauge = isNode ? attempt(nodeGauge) : pageGauge;

// The values and characters that there is room for.
function heapRoom() {
  const bytes = SHARE * Math.max(0, attempt(gauge) ?? Infinity);
  return { values: Math.floor(bytes / BYTES_PER_VALUE), text: Math.floor(bytes / BYTES_PER_CHARACTER) };
}

// V8 keeps a string that was built with `+` in pieces, and joins them all at the first look at any character.
const canJoin = (text) => text.length < LONG_TEXT || 2 * text.length < SHARE * (attempt(gauge) ?? Infinity);

// Two that cannot be joined are told apart by their lengths alone.
const isSameText = (a, b) =>
  typeof a === "string" && typeof b === "string" && a.length === b.length && (!canJoin(b) || a === b);

module.exports = { canJoin, heapRoom, isSameText };
