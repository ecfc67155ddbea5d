// Offers this process's inspector on a Unix socket or a named pipe, as DevTools messages that each end
// with a NUL. Unlike Node's own inspector it opens no port and never keeps the process alive. Nothing here may throw
// into the app.
"use strict";

const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");

const IS_WINDOWS = process.platform === "win32";
const AGENT = Symbol.for("nsp.node");
const [SNAPSHOT_MARK, NUL] = [Buffer.from("#"), Buffer.from("\0")];
const MAX_COMMAND_BYTES = 256 * 1024 * 1024;
// An unfinished write keeps a process alive, so a daemon that stops reading is let go.
const STALL_MS = 30_000;

function serve(socket) {
  const session = new (require("node:inspector").Session)();
  let parts = [];
  let size = 0;
  let stall = null;

  const write = (data) => {
    if (socket.destroyed) return;
    socket.write(data);
    if (socket.writableLength > 0 && !stall) {
      stall = setTimeout(() => socket.destroy(), STALL_MS).unref();
      socket.write("", () => {
        clearTimeout(stall);
        stall = null;
      });
    }
  };
  const send = (message) => write(`${JSON.stringify(message)}\0`);
  // Through the inspector, each piece would be encoded three times over while the app stands still.
  const streamSnapshot = (answer) =>
    require("node:v8")
      .getHeapSnapshot()
      .on("data", (piece) => write(Buffer.concat([SNAPSHOT_MARK, piece, NUL])))
      .on("error", answer)
      .on("end", () => answer(null, {}));
  const run = ({ id, method, params }) => {
    const answer = (error, result) => send(error ? { id, error: { message: error.message } } : { id, result });
    if (method === "HeapProfiler.takeHeapSnapshot") streamSnapshot(answer);
    else session.post(method, params, answer);
  };
  const guarded = (work) => (argument) => {
    try {
      work(argument);
    } catch {
      socket.destroy();
    }
  };
  const read = (chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(0, start)) !== -1; start = end + 1) {
      const text = Buffer.concat([...parts, chunk.subarray(start, end)]).toString();
      [parts, size] = [[], 0];
      run(JSON.parse(text));
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
    if ((size += chunk.length - start) > MAX_COMMAND_BYTES) socket.destroy();
  };

  socket[AGENT] = true;
  socket.unref();
  socket.on("error", () => {});
  socket.on("close", () => session.disconnect());
  socket.on("data", guarded(read));
  session.on("inspectorNotification", guarded(send));
  guarded(() => session.connect())();
}

const entryNote = (file) => file.replace(/\.sock$/, ".entry");

function removeFiles(file) {
  for (const stale of [file, entryNote(file)]) {
    try {
      fs.unlinkSync(stale);
    } catch {
      // It is not there.
    }
  }
}

// Resolves to what went wrong, or to null. `entry` is noted for the daemon to read.
function listen(file, entry) {
  return new Promise((resolve) => {
    const agent = process[AGENT];
    if (agent?.server.listening && (IS_WINDOWS ? agent.file === file : fs.existsSync(file))) return resolve(null);
    agent?.server.close();
    removeFiles(file);
    // On Windows a title does not hide the command line.
    if (entry && !IS_WINDOWS) fs.symlinkSync(entry, entryNote(file));
    const server = net.createServer(serve).unref();
    server[AGENT] = true;
    server.on("error", (error) => resolve(error.message));
    const address = IS_WINDOWS ? `\\\\.\\pipe\\nsp-${path.basename(file)}` : file;
    // Without `exclusive`, a cluster's worker would ask its primary to listen.
    server.listen({ path: address, exclusive: true }, () => resolve(null));
    Object.defineProperty(process, AGENT, { value: { server, require, file }, configurable: true });
    if (!agent) process.on("exit", () => removeFiles(file));
  }).catch((error) => error.message);
}

// The way in through Node's inspector.
exports.inject = async (file, closeInspector) => {
  const problem = await listen(file);
  if (closeInspector) setImmediate(() => require("node:inspector").close());
  return problem;
};

const PERMISSION = /--(experimental-)?permission\b/;
const PRELOAD = /--require "[^"]*[/\\]agent\.cjs" ?/;

function isElectron(file) {
  const folder = path.dirname(file);
  const places = [path.join(folder, "resources"), path.join(folder, "..", "Resources")];
  return path.isAbsolute(file) && places.some((place) => fs.existsSync(path.join(place, "default_app.asar")));
}

// In a script such as `node --permission a.js && node b.js`, only the first must do without the preload. A script with
// quotes or other syntax is not taken apart.
function sparingOtherCommands([shell, flag, script, ...rest], envPairs) {
  if (IS_WINDOWS || flag !== "-c" || !/^[\w ./=,:@*+&;-]+$/.test(script)) return null;
  const commands = script.split(/(&&|;)/);
  const isRestricted = (command) => PERMISSION.test(command);
  if (!commands.filter(isRestricted).every((command) => /^ *node /.test(command))) return null;
  const options = envPairs.find((pair) => pair.startsWith("NODE_OPTIONS=")) ?? "NODE_OPTIONS=";
  const spared = commands.map((each) => (isRestricted(each) ? ` NODE_OPTIONS="$NSP_NODE_OPTIONS" ${each}` : each));
  const pairs = [...envPairs, `NSP_${options.replace(PRELOAD, "")}`];
  return { args: [shell, flag, spared.join(""), ...rest], envPairs: pairs };
}

// `options` is what child_process hands to the system: `file`, `args` with the program's name first, and `envPairs`.
function adapted(options) {
  const { file, args, envPairs, stdio } = options;
  // Before 22.17, Node dies of a preload that its permissions do not let it read.
  if (args.some((word) => PERMISSION.test(word))) {
    const withoutPreload = (pair) => (pair.startsWith("NODE_OPTIONS=") ? pair.replace(PRELOAD, "") : pair);
    return sparingOtherCommands(args, envPairs) ?? { envPairs: envPairs.map(withoutPreload) };
  }
  // The relay passes on no descriptor but the first three, as the debugging pipe takes the next two.
  const isTaken = (Array.isArray(stdio) && stdio.length > 3) || args.some((word) => word.startsWith("--remote-debug"));
  if (isTaken || envPairs.some((pair) => /^ELECTRON_RUN_AS_NODE=./.test(pair)) || !isElectron(file)) return {};
  const relay = JSON.parse(process.env.NSP_ELECTRON_RELAY);
  return { file: relay[0], args: [...relay, file, ...args.slice(1), "--remote-debugging-pipe"] };
}

// What `npm start` goes on to run is known only here. Every way to start a child without waiting ends in this method.
function adaptChildren() {
  const { prototype } = require("node:child_process").ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    try {
      Object.assign(options, adapted(options));
    } catch {
      // The child starts as it would have.
    }
    return spawn.call(this, options);
  };
}

// The way in through `nsp launch`, which preloads this file. Other runtimes heed NODE_OPTIONS too, and in Deno or under
// Node's permission model, even reading the environment or loading a module may be forbidden.
const { deno, bun, electron } = process.versions;
const isPlainNode = !deno && !bun && !electron && !process.permission;
if (module && isPlainNode && process.env.NSP_AGENT_FOLDER && require("node:worker_threads").isMainThread) {
  const entry = path.isAbsolute(process.argv[1] ?? "") && process.argv[1];
  listen(path.join(process.env.NSP_AGENT_FOLDER, `v8-node-${process.pid}.sock`), entry);
  adaptChildren();
}
