// The REST gateway, and the key that opens it.

import { byId } from "./dom.js";
import { parse, prose, stringify } from "./values.js";

const BASE = "../substrate/v1";
const STORED = "nsp_api_key";
const UNREACHABLE = { code: "unavailable", message: "The daemon does not answer. Start it with `nsp serve`." };
const SILENT = { code: "unavailable", message: "No answer has come: the app or the daemon is busy, paused or hung." };

class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

let asking = null;

function askForKey(why) {
  asking ??= new Promise((resolve) => {
    sessionStorage.removeItem(STORED);
    byId("sign-in-error").replaceChildren(...prose(why));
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

// Trades the link's ticket for a key, and gives the app that the link names, and why it failed if it did.
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  let why = "";
  if (given.has("ticket")) {
    const headers = { "X-Substrate-Ticket": encodeURIComponent(given.get("ticket")) };
    const reply = await fetch("redeem", { method: "POST", headers }).then(
      (answer) => answer.json(),
      () => UNREACHABLE,
    );
    if (reply.key) sessionStorage.setItem(STORED, reply.key);
    else why = reply.message;
  }
  const hasKey = Boolean(sessionStorage.getItem(STORED));
  if (!hasKey) await askForKey(why);
  return { appId: given.get("app"), failure: hasKey && why ? `${why} This tab keeps the key that it had.` : "" };
}

// A path that begins with `/` is a REST route. Any other is the inspector's own.
export async function call(path, { query, body, signal, timeoutMs, keepalive } = {}) {
  await asking;
  const url = `${path.startsWith("/") ? BASE : ""}${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const headers = { "X-Substrate-Key": sessionStorage.getItem(STORED), "Content-Type": "application/json" };
  const signals = [signal, timeoutMs && AbortSignal.timeout(timeoutMs)].filter(Boolean);
  const request = { method: body ? "POST" : "GET", body: body && stringify(body), headers, keepalive };
  const reply = await fetch(url, { ...request, signal: AbortSignal.any(signals) }).catch(unreachable);
  const answer = await reply.text().then(parse).catch(unreachable);
  if (reply.ok) return answer;
  if (answer.code === "unauthorized") await askForKey(answer.message);
  throw new Refusal(answer);
}

function unreachable(error) {
  throw new Refusal(error?.name === "TimeoutError" ? SILENT : UNREACHABLE);
}

// The messages of a watch. It is a WebSocket since a browser keeps only six requests to a host open, for all its tabs.
export async function* watch(query, signal) {
  const { ticket } = await call("tickets", { body: {}, signal });
  const url = new URL(`watch/${ticket}?${new URLSearchParams(query)}`, location.href.replace(/^http/, "ws"));
  const socket = new WebSocket(url);
  const texts = [];
  let isClosed = false;
  let wake = () => {};
  socket.onmessage = ({ data }) => wake(texts.push(data));
  socket.onclose = () => wake((isClosed = true));
  signal.addEventListener("abort", () => wake());
  try {
    while (!signal.aborted) {
      if (texts.length) {
        const message = parse(texts.shift());
        if (message.code) throw new Refusal(message);
        yield message;
      } else if (isClosed) unreachable();
      else await new Promise((resolve) => (wake = resolve));
    }
  } finally {
    socket.close();
  }
}
