// The REST gateway, and the key that opens it.

import { byId } from "./dom.js";
import { parse, stringify } from "./values.js";

const BASE = "../substrate/v1";
const STORED = "nsp_api_key";

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

let asking = null;

function askForKey(why) {
  asking ??= new Promise((resolve) => {
    sessionStorage.removeItem(STORED);
    byId("sign-in-error").textContent = why;
    byId("sign-in").onclose = () => {
      sessionStorage.setItem(STORED, byId("key").value.trim());
      byId("key").value = "";
      asking = null;
      resolve();
    };
    byId("sign-in").showModal();
  });
  return asking;
}

// Trades the link's ticket for a key, and gives the app that the link names, if any.
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  let why = "";
  if (given.has("ticket")) {
    const headers = { "X-Substrate-Ticket": encodeURIComponent(given.get("ticket")) };
    const reply = await (await fetch("redeem", { method: "POST", headers })).json();
    if (reply.key) sessionStorage.setItem(STORED, reply.key);
    else why = reply.message;
  }
  if (!sessionStorage.getItem(STORED)) await askForKey(why);
  return given.get("app");
}

async function send(path, { body, signal } = {}) {
  await asking;
  const headers = { "X-Substrate-Key": sessionStorage.getItem(STORED), "Content-Type": "application/json" };
  const request = { method: body ? "POST" : "GET", body: body && stringify(body), headers, signal };
  const reply = await fetch(BASE + path, request).catch(unreachable);
  if (reply.ok) return reply;
  const refusal = new Refusal(await reply.json());
  if (refusal.code === "unauthorized") await askForKey(refusal.message);
  throw refusal;
}

function unreachable() {
  throw new Refusal({ code: "unavailable", message: "The daemon does not answer. Start it with `nsp serve`." });
}

export async function call(path, options) {
  return parse(await (await send(path, options)).text().catch(unreachable));
}

// The messages of a watch. EventSource cannot send the key in a header.
export async function* events(path, signal) {
  const reader = (await send(path, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  let isError = false;
  try {
    for (;;) {
      const { value, done } = await reader.read().catch(unreachable);
      if (done) unreachable();
      const lines = value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const line of lines) {
        isError ||= line === "event: error";
        if (!line.startsWith("data: ")) continue;
        if (isError) throw new Refusal(parse(line.slice(6)));
        yield parse(line.slice(6));
      }
    }
  } finally {
    // This rejects if the stream has already failed.
    reader.cancel().catch(() => {});
  }
}
