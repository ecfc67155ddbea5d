// Offers this process's inspector on a Unix socket that only the user can open, as DevTools messages that each end
// with a NUL. Unlike Node's own inspector it opens no port and never keeps the process alive. Nothing here may throw
// into the app.
"use strict";

const fs = require("node:fs");
const inspector = require("node:inspector");
const net = require("node:net");
const path = require("node:path");

const AGENT = Symbol.for("nsp.node");
const [SNAPSHOT_MARK, NUL] = [Buffer.from("#"), Buffer.from("\0")];
const MAX_COMMAND_BYTES = 256 * 1024 * 1024;
// An unfinished write keeps a process alive, so a daemon that stops reading is let go.
const STALL_MS = 30_000;

function serve(socket) {
  const session = new inspector.Session();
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
    if (agent?.server.listening && fs.existsSync(file)) return resolve(null);
    agent?.server.close();
    removeFiles(file);
    if (entry) fs.symlinkSync(entry, entryNote(file));
    const server = net.createServer(serve).unref();
    server[AGENT] = true;
    server.on("error", (error) => resolve(error.message));
    // Without `exclusive`, a cluster's worker would ask its primary to listen.
    server.listen({ path: file, exclusive: true }, () => resolve(null));
    Object.defineProperty(process, AGENT, { value: { server, require }, configurable: true });
    if (!agent) process.on("exit", () => removeFiles(file));
  }).catch((error) => error.message);
}

// The way in through Node's inspector.
exports.inject = async (file, closeInspector) => {
  const problem = await listen(file);
  if (closeInspector) setImmediate(() => inspector.close());
  return problem;
};

// The way in through `nsp launch`, which preloads this file.
if (module && process.env.NSP_AGENT_FOLDER && require("node:worker_threads").isMainThread) {
  const entry = path.isAbsolute(process.argv[1] ?? "") && process.argv[1];
  listen(path.join(process.env.NSP_AGENT_FOLDER, `v8-node-${process.pid}.sock`), entry);
}
