// The worker's two steps: `prepare` takes the data in, and `evaluate`, under the time limit, runs the expression.
/* global Notes, OPERATORS, Table, Tree, checkKeys, isZero, newNode, nodeOf, notes:writable, patched */
/* global proxyOf, shown, tag */
/* exported prepare, evaluate */

const MAX_COMPILED = 512;
const MAX_RESULT_SIZE = 200_000;
const EXHAUSTED = /out of memory|call stack|stack overflow|string length|string too long|too large|too big/i;

const globalEval = eval;
const mirrors = new Table();
const compiled = new Table();
let pending = null;

function prepare(json) {
  const job = JSON.parse(json);
  for (const gone of job.forget) mirrors.delete(gone);
  for (const [id, reset, steps] of job.syncs)
    mirrors.set(id, patched(reset ? newNode(id) : mirrors.get(id), steps, id));
  const trees = job.syncs.map(([id]) => mirrors.get(id));
  const roots = () => new Table(trees.flatMap((tree) => [...tree.children]));
  const mirror = trees.length === 1 ? trees[0] : { ...newNode({}), children: roots() };
  pending = {
    ...job,
    syncs: null,
    now: patched(mirror, job.fetched, {}),
    before: job.before && patched(mirror, job.before, {}),
    given: patched(nodeOf(job.names, job), job.about_names, job),
  };
}

function evaluate() {
  const job = pending;
  pending = null;
  let run;
  try {
    run = compile(job.expression, job.rewritten);
  } catch (error) {
    return JSON.stringify({ fault: syntaxFault(error, job.expression) });
  }
  notes = new Notes(job.wants_touched, job.fixed_fields);
  const answer = attempt(run.call(scopeOf(job)));
  if (notes.assigned !== null) {
    answer.fault = `It tries to change \`${notes.assigned.toWellFormed()}\`. Expressions only read; to compare, write ===.`;
  } else if (notes.wanted !== null || notes.unknown !== null) {
    Object.assign(answer, { passed: false, value: false, threw: null, wanted: notes.wanted, unknown: notes.unknown });
  }
  answer.roots = [...notes.roots].map((name) => name.toWellFormed());
  answer.touched = notes.restsOn().map((key) => key.toWellFormed());
  answer.missing = [...notes.missing.values()];
  notes = null;
  return JSON.stringify(answer);
}

function attempt(run) {
  const readsSoFar = () => [...notes.reads].map(([key, value]) => [key, tag(value, { left: 1000 }, 0)]);
  try {
    const value = run(OPERATORS);
    checkKeys();
    const reads = readsSoFar();
    if (typeof value === "function" || (!notes.behind.has(value) && value instanceof Promise)) {
      return { fault: "It gives a function or a promise, which would always count as true. Give a value." };
    }
    return { passed: Boolean(value) && !isZero(value), value: tag(value, { left: MAX_RESULT_SIZE }, 0), reads };
  } catch (error) {
    const isError = !notes.behind.has(error) && error instanceof Error;
    // QuickJS throws null when it has no memory left for an error.
    if (error === null || (isError && /^(?:Internal|Range)Error$/.test(error.name) && EXHAUSTED.test(error.message))) {
      return { fault: `It needs too much memory or depth (${error?.message ?? "out of memory"}). Make it simpler.` };
    }
    const threw = isError ? `${error.name}: ${error.message}` : "a value that is not an error";
    return { threw: threw.slice(0, 300).toWellFormed(), reads: readsSoFar() };
  }
}

// `rewritten` is null if the parser that rewrites could not follow the expression.
function compile(expression, rewritten) {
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
    if (rewritten === null) throw new RangeError();
    run = globalEval(`(function () { with (this) return function ($nsp) { "use strict"; return ${rewritten}; }; })`);
    if (compiled.size >= MAX_COMPILED) compiled.clear();
    compiled.set(expression, run);
  }
  return run;
}

function syntaxFault(error, expression) {
  if (!(error instanceof SyntaxError)) return "It is nested too deeply, or its syntax is too rare. Make it simpler.";
  const [, line, column] = (/:(\d+):(\d+)/.exec(error.stack) ?? []).map(Number);
  const lines = expression.split("\n");
  if (!(line - 1 <= lines.length)) return `It ends too soon, at position ${expression.length + 1}. Complete it.`;
  const position = lines.slice(0, Math.max(line - 2, 0)).join("\n").length + (line > 2 ? 1 : 0) + column;
  return `Syntax error at position ${position}: ${error.message.toWellFormed()}. Write one JavaScript expression.`;
}

function scopeOf(job) {
  // The screen is NSP's own making, so what it lacks is absent. `context` has a few names, and may hide the app's own.
  const fixes = (root) => root === "context" || (job.fixed_fields && root !== "screen");
  const { root } = new Tree("now", job.now, fixes);
  const given = new Tree("given", job.given, (name) => name === "$result" && job.fixed_result).root;
  const before = job.before && proxyOf(new Tree("before", job.before, fixes).root);
  const holderOf = (name) => [given, root].find((place) => place.node.children?.has(name));
  return new Proxy(Object.create(null), {
    has(_, name) {
      if (name === "$shown" || (name === "before" && before) || holderOf(name) === given) return true;
      if (!holderOf(name) && name in globalThis) return false;
      notes.roots.add(name);
      if (!root.has(name)) root.lacks(name);
      return root.has(name);
    },
    get(_, name) {
      if (name === "$shown") return shown;
      return name === "before" && before ? before : holderOf(name)?.child(name);
    },
    set: (_, name) => notes.refuse(name),
  });
}
