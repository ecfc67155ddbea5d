// Node: the exports of the app's own modules, and the handles, timers and listeners that lead to their closures.
const { isOffered, method } = require("act/methods");
const { detailsOf } = require("wire/inspector");
const { camel, isTelling } = require("keys");
const { entriesOf, step } = require("read/view");
const { attempt, hasMethods, isFunction, isObject, isPlain, own, sourceOf } = require("reflect");

const AGENT = Symbol.for("nsp.node");
const MAX_SOURCE_BYTES = 30_000_000;
const MAX_PARSED_SOURCE = 300_000;
const MAX_EXPORTS = 200;
const MAX_QUERIED_BYTES = 64_000_000;
const MAX_QUERIED_SOURCE = 500_000;
const load = process[AGENT].require;
const [fs, path, url] = [load("node:fs"), load("node:path"), load("node:url")];

const { parentPort } = load("node:worker_threads");
const entry = attempt(() => fs.realpathSync(process.mainModule?.filename ?? load.resolve(process.argv[1])));
// An app that was installed as a package lives under `node_modules` itself.
const home = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+\//.exec(entry ?? "")?.[0];
const scope = /^.*\/node_modules\/(?=[^/]+\/$)/.exec(home ?? "") && `${path.dirname(home)}/@${path.basename(home)}/`;

function isOwnFile(file) {
  if (!path.isAbsolute(file) || file.endsWith("/v8/node/agent.cjs")) return false;
  const start = [home, scope].find((folder) => folder && file.startsWith(folder)) ?? "";
  return !file.slice(start.length).includes("node_modules/");
}

const compiled = new Map();

// Only the debugger knows of ES modules. It is on for this one synchronous moment, in which none of the app's code runs.
function loadedFiles() {
  const session = new (load("node:inspector").Session)();
  const files = new Map();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => {
    files.set(params.url.startsWith("file:") ? url.fileURLToPath(params.url) : params.url, params.scriptId);
  });
  session.post("Debugger.enable");
  // What runs of a TypeScript file is not what is on the disk.
  for (const [file, scriptId] of files) {
    if (/\.[cm]?tsx?$/.test(file) && isOwnFile(file) && !compiled.has(file))
      session.post("Debugger.getScriptSource", { scriptId }, (_, reply) => compiled.set(file, reply?.scriptSource));
  }
  session.disconnect();
  return [...files.keys()];
}

const files = new Set();
const texts = new Map();
const sent = new Set();
let bytes = 0;

let readings = 0;

function readSources() {
  // Listing scripts takes a while, so it is done ever more rarely.
  const scripts = Number.isInteger(Math.log2(++readings)) ? attempt(loadedFiles) : [];
  for (const file of [entry ?? "", ...Object.keys(load.cache), ...(scripts ?? [])]) files.add(file);
  for (const file of files) {
    if (texts.has(file) || !isOwnFile(file) || bytes > MAX_SOURCE_BYTES) continue;
    texts.set(file, compiled.get(file) ?? attempt(() => fs.readFileSync(file, "utf8")) ?? "");
    bytes += texts.get(file).length;
  }
  const inline = process.execArgv.findIndex((flag) => /^(?:-e|--eval)$/.test(flag));
  if (inline >= 0) texts.set("app", process.execArgv[inline + 1]);
}

function moduleNameOf(file) {
  const { name, dir } = path.parse(file);
  return camel(name === "index" ? path.basename(dir) : name) || "app";
}

const origins = new WeakMap();

// `{name, file}` of the app's module that a function was written in, or null for a library's.
function originOf(fn) {
  if (!origins.has(fn)) {
    const source = sourceOf(fn);
    // A very short function could be anyone's, but a class has its name.
    const isDistinct = source.length > 12 || /^class \w{3}/.test(source);
    const found = isDistinct && [...texts].find(([, text]) => text.includes(source));
    origins.set(fn, found ? { name: moduleNameOf(found[0]), file: found[0] } : null);
  }
  return origins.get(fn);
}

const isPending = (timer) => () => !timer._destroyed;

function seed(found) {
  readSources();
  for (const handle of process["_getActiveHandles"]())
    if (!handle[AGENT]) found.seed(handle, { isOpen: true, isLive: () => !handle.destroyed });
  found.seed(own(process, "_events"));
  for (const listener of parentPort ? load("node:events").getEventListeners(parentPort, "message") : [])
    found.seed(listener);
  // The lists of timers are in this function's closure.
  for (const { object } of detailsOf(load("node:timers").clearTimeout)?.scopes ?? []) {
    for (const list of Object.values(object.timerListMap ?? {})) {
      for (let timer = list._idleNext, n = 0; timer && timer !== list && n < 200; timer = timer._idleNext, n++)
        found.seed(timer._onTimeout, { isLive: isPending(timer) });
    }
  }
}

// Each by itself, as the module's other variables will stand beside them.
function offerExports(name, module, found) {
  for (const [field, value] of entriesOf(module.exports, MAX_EXPORTS)) {
    const get = () => step(module.exports, field);
    if (isOffered(field, value)) found.action(method([name], field, () => module.exports));
    else if (!isFunction(value))
      found.state({ id: `${name} ${field}`, source: "export", originOf, path: [name, field], get });
  }
}

// The source of the modules that the report's variables belong to, each once, for the daemon to parse.
function takeModules({ candidates }) {
  const named = [...candidates.values()].map(({ features }) => features.module);
  const wanted = named.filter(
    (file) => texts.get(file)?.length < MAX_PARSED_SOURCE && !sent.has(file) && sent.add(file),
  );
  return Object.fromEntries(wanted.map((file) => [file, texts.get(file)]));
}

function find(_, found) {
  if (!readings) readSources();
  found.takeModules = takeModules;
  found.uses = (name) => [...files].some((file) => file.replaceAll("\\", "/").includes(`/node_modules/${name}/`));
  for (const [file, module] of Object.entries(load.cache)) {
    if (!isOwnFile(file) || /\.(?:json|node)$/.test(file)) continue;
    const [name, get] = [moduleNameOf(file), () => module.exports];
    found.seed(get(), { path: [name], get });
    // An Express router is a function too.
    if (isFunction(get()) && !hasMethods(get(), "use", "handle") && isOffered(name, get()) && isTelling(name))
      found.action({ path: [name], like: get(), bind: get });
    else if (isObject(get()) && !isPlain(get()))
      found.state({ id: module, source: "export", originOf, path: [name], get });
    else if (isObject(get())) offerExports(name, module, found);
  }
  detailsOf(load("node:timers").clearTimeout);
  found.seedMore = () => seed(found);
  found.originOf = originOf;
  // A query pauses the app for a whole garbage collection.
  found.mayQueryHeap = () => {
    readSources();
    return load("node:v8").getHeapStatistics().used_heap_size < MAX_QUERIED_BYTES && bytes < MAX_QUERIED_SOURCE;
  };
}

module.exports = { find, appRequire: () => (entry ? load("node:module").createRequire(entry) : load) };
