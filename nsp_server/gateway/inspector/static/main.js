// Joins the panels to the app that is chosen, and keeps them live.

import { Actions } from "./actions.js";
import { call, events, signIn } from "./api.js";
import { drawApps, drawHeading, drawNotice, drawStatus, identityOf } from "./apps.js";
import { Console } from "./console.js";
import { byId, oncePerFrame, pause } from "./dom.js";
import { Journal } from "./journal.js";
import { Mirror } from "./mirror.js";
import { Plots } from "./plots.js";
import { Tree } from "./tree.js";

const POLL_MS = 1500;
const RETRY_MS = 1000;
const PASSING = ["unavailable", "unauthorized", "execution_timeout", "rate_limited"];
const SHORTCUTS = { "/": "search", e: "expression", a: "action-filter", t: "tree" };

const plots = new Plots();
const journal = new Journal();
const expressions = new Console();
const actions = new Actions(() => journal.refresh());
const tree = new Tree({ plot: (key) => plots.toggle(key), read: (key) => expressions.ask(key) });

let apps = [];
let current = null;
let watching = new AbortController();

function show(mirror, appId) {
  for (const panel of [tree, plots, expressions, actions]) panel.show(mirror, appId);
  journal.show(appId);
  journal.refresh();
}

async function choose(app, signal = false) {
  watching.abort();
  const mine = (watching = new AbortController());
  const mirror = new Mirror();
  current = app;
  show(mirror, null);
  drawApps(apps, current, choose);
  drawHeading(app, mirror);
  drawStatus("attaching");
  drawNotice(null);
  let appId = null;
  while (!mine.signal.aborted) {
    try {
      if (!appId) {
        appId = (await call("/attach", { body: { app_id: app.app_id, signal }, signal: mine.signal })).app_id;
        sessionStorage.setItem("app", appId);
        show(mirror, appId);
      }
      await follow(app, appId, mirror, mine.signal);
    } catch (error) {
      if (mine.signal.aborted) return;
      if (!PASSING.includes(error.code)) return giveUp(app, error, Boolean(appId));
      drawStatus("reconnecting", "warn");
      drawNotice(error.message);
      await pause(RETRY_MS);
    }
  }
}

function giveUp(app, error, wasLive) {
  drawStatus(wasLive ? "ended" : "not attached", "bad");
  if (!wasLive && app.probe_status === "needs_consent")
    drawNotice(error.message, "Send the signal and attach", () => choose(app, true));
  else
    drawNotice(error.message, "Try again", () =>
      choose(apps.find((listed) => identityOf(listed) === identityOf(app)) ?? app),
    );
}

// Returns when a change is too large for a message, and the state must be read again.
async function follow(app, appId, mirror, signal) {
  const id = encodeURIComponent(appId);
  const redrawHeading = oncePerFrame(() => signal.aborted || drawHeading(app, mirror));
  const redraw = (facets) => {
    if (facets.actions) actions.draw();
    plots.record();
    tree.draw();
    redrawHeading();
  };
  const { objects, cursor, ...facets } = await call(`/state/${id}`, { signal });
  signal.throwIfAborted();
  mirror.replace(objects, facets);
  redraw(facets);
  drawStatus("live", "good");
  drawNotice(null);
  for await (const change of events(`/watch/${id}?${new URLSearchParams({ cursor, state: false })}`, signal)) {
    if (signal.aborted || !change.complete) return;
    if (change.reason) mirror.replace(change.values, change.facets);
    else mirror.apply(change.values, change.removed_keys, change.facets);
    redraw(change.facets);
  }
}

async function poll(wanted) {
  try {
    ({ apps } = await call("/apps"));
  } catch (error) {
    if (!current) drawNotice(error.message);
    return;
  }
  drawApps(apps, current, choose);
  if (current) return journal.refresh();
  drawNotice(null);
  // Choosing attaches, so an app that is not attached waits to be asked for.
  const first = apps.find((app) => app.app_id === wanted) ?? apps.find((app) => app.probe_status === "active");
  if (first) choose(first);
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog"))
    return;
  const target = isTyping ? event.key === "Escape" && "tree" : SHORTCUTS[event.key];
  if (!target) return;
  if (!isTyping) event.preventDefault();
  byId(target).focus();
});

const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem("theme") ?? "";
byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", (dataset.theme = next === system ? "" : next));
});
// A new link opened in this tab changes only the fragment.
addEventListener("hashchange", () => location.reload());

show(new Mirror(), null);
const wanted = (await signIn()) ?? sessionStorage.getItem("app");
for (;;) {
  if (!document.hidden) await poll(wanted);
  await pause(document.hidden ? 200 : POLL_MS);
}
