// The worker's two steps: `prepare` takes the data in, and `evaluate`, under the time limit, runs the expression.
/* global newNode, patched, untag, Place, Notes */
/* exported prepare, evaluate */

const MAX_COMPILED = 512;
const MAX_RESULT_SIZE = 200_000;
const MAX_RESULT_DEPTH = 20;
const EXHAUSTED = /out of memory|call stack|stack overflow|string length|string too long|too large|too big/i;

const globalEval = eval;
const mirrors = new Map();
const compiled = new Map();
let pending = null;

function prepare(json) {
  const [syncs, forget, fetched, before, names, wantsTouched, expression] = JSON.parse(json);
  for (const gone of forget) mirrors.delete(gone);
  for (const [id, reset, steps] of syncs) mirrors.set(id, patched(reset ? newNode(id) : mirrors.get(id), steps, id));
  const trees = syncs.map(([id]) => mirrors.get(id));
  const mirror = trees.length === 1 ? trees[0] : { ...newNode({}), children: new Map(trees.flatMap((tree) => [...tree.children])) };
  pending = { now: patched(mirror, fetched, {}), before: before && patched(mirror, before, {}), names, wantsTouched, expression };
}

function evaluate() {
  const { now, before, names, wantsTouched, expression } = pending;
  pending = null;
  let run;
  try {
    run = compile(expression);
  } catch (error) {
    return JSON.stringify({ fault: syntaxFault(error, expression) });
  }
  const notes = new Notes(wantsTouched);
  const given = untag(names);
  if (before) given.before = new Place(before, null, "", "before", notes).proxy();
  const answer = attempt(run.call(scopeOf(new Place(now, null, "", "now", notes), given)), notes);
  if (notes.assigned !== null) {
    answer.fault = `It tries to change \`${notes.assigned.toWellFormed()}\`. Expressions only read; to compare, write ===.`;
  }
  answer.cut = notes.cut;
  answer.roots = [...notes.roots].map((name) => name.toWellFormed());
  answer.touched = notes.restsOn().map((key) => key.toWellFormed());
  answer.missing = [...notes.missing.values()];
  return JSON.stringify(answer);
}

function attempt(run, notes) {
  const readsSoFar = () => [...notes.reads].map(([key, value]) => [key, tag(value, { left: 1000 }, 0)]);
  try {
    const value = run();
    const reads = readsSoFar();
    if (typeof value === "function" || value instanceof Promise) {
      return { fault: "It gives a function or a promise, which would always count as true. Give a value." };
    }
    return { passed: Boolean(value), value: tag(value, { left: MAX_RESULT_SIZE }, 0), reads };
  } catch (error) {
    // QuickJS throws null when it has no memory left for an error.
    if (error === null || ((error instanceof InternalError || error instanceof RangeError) && EXHAUSTED.test(error.message))) {
      return { fault: `It needs too much memory or depth (${error?.message ?? "out of memory"}). Make it simpler.` };
    }
    const threw = error instanceof Error ? `${error.name}: ${error.message}` : "a value that is not an error";
    return { threw: threw.slice(0, 300).toWellFormed(), reads: readsSoFar() };
  }
}

function compile(expression) {
  let run = compiled.get(expression);
  if (run === undefined) {
    // Only a single expression parses inside both kinds of bracket. The throw keeps these two from running.
    for (const [open, close] of ["()", "[]"]) {
      try {
        globalEval(`"use strict"; throw 0; ${open}\n${expression}\n${close}`);
      } catch (error) {
        if (error !== 0) throw error;
      }
    }
    run = globalEval(`(function () { with (this) return function () { "use strict"; return (\n${expression}\n); }; })`);
    if (compiled.size >= MAX_COMPILED) compiled.clear();
    compiled.set(expression, run);
  }
  return run;
}

function syntaxFault(error, expression) {
  if (!(error instanceof SyntaxError)) return "It is nested too deeply. Make it simpler.";
  const [, line, column] = (/:(\d+):(\d+)/.exec(error.stack) ?? []).map(Number);
  const lines = expression.split("\n");
  if (!(line - 1 <= lines.length)) return `It ends too soon, at position ${expression.length + 1}. Complete it.`;
  const position = lines.slice(0, Math.max(line - 2, 0)).join("\n").length + (line > 2 ? 1 : 0) + column;
  return `Syntax error at position ${position}: ${error.message.toWellFormed()}. Write one JavaScript expression.`;
}

function scopeOf(root, given) {
  return new Proxy(Object.create(null), {
    has(_, name) {
      if (Object.hasOwn(given, name) || root.has(name)) return true;
      if (!(name in globalThis)) root.miss(name);
      return false;
    },
    get: (_, name) => (Object.hasOwn(given, name) ? given[name] : root.has(name) ? root.child(name) : undefined),
    set: (_, name) => root.refuse(name),
  });
}

// A result as the daemon takes it. Past the budget, "…" stands for the rest.
function tag(value, budget, depth) {
  budget.left -= 8;
  if (typeof value === "string") {
    const kept = value.length > budget.left ? `${value.slice(0, Math.max(budget.left, 0))}…` : value;
    budget.left -= kept.length;
    return kept.toWellFormed();
  }
  if (typeof value === "bigint") return ["bigint", tag(`${value}`, { left: 1000 }, 0)];
  if (typeof value === "number") return Math.abs(value) <= 2 ** 53 ? value : ["number", `${value}`];
  if (typeof value === "boolean") return value;
  if (typeof value !== "object" || value === null) return null;
  if (value instanceof Date) return tag(Date.prototype.toJSON.call(value), budget, depth);
  if (depth >= MAX_RESULT_DEPTH) return "…";
  const isList = Array.isArray(value) || value instanceof Set;
  const items = [];
  for (const item of isList || value instanceof Map ? value : Object.entries(value)) {
    const full = budget.left <= 0;
    if (isList) items.push(full ? "…" : tag(item, budget, depth + 1));
    else items.push(full ? ["…", "…"] : [tag(`${item[0]}`, budget, depth), tag(item[1], budget, depth + 1)]);
    if (full) break;
  }
  return [isList ? "list" : "map", items];
}
