// Joins the panels to the app that is chosen, and keeps them live.

import { Actions } from "./actions.js";
import { call, signIn } from "./api.js";
import { App } from "./app.js";
import { drawApps, drawHeading, drawNotice, drawStatus } from "./apps.js";
import { Console } from "./console.js";
import { byId, oncePerFrame, pause } from "./dom.js";
import { lacks, refreshHolder, showConsentFor } from "./holder.js";
import { Journal } from "./journal.js";
import { Mirror } from "./mirror.js";
import "./page.js";
import { Plots } from "./plots.js";
import { Recorder } from "./recorder.js";
import { drawScreen, operationFor } from "./screen.js";
import { Tree } from "./tree.js";

const POLL_MS = 1500;
const POLL_TIMEOUT_MS = 15_000;
const NOTHING = new Mirror();

const plots = new Plots();
const journal = new Journal();
const expressions = new Console();
const actions = new Actions(() => journal.refresh());
const recorder = new Recorder(({ name }) => (learned = name));
const tree = new Tree({
  plot: (node) => plots.toggle(app.feed, node.key),
  read: (node) => expressions.ask(node.key),
  operate: (node) => actions.prepare(...operationFor(node)),
});

let apps = [];
let listError = null;
let app = null;
// The app that was asked for and is not attached: `listed` if it is in the list, `id`, and `error` once it has failed.
let wanted = null;
// An action whose form is to be opened once the app offers it.
let learned = null;
let linkFailure = "";

const draw = oncePerFrame(() => {
  const feed = wanted ? null : app?.feed;
  const isAway = listError || feed?.error?.code === "unavailable";
  drawApps(apps, wanted ? wanted.listed : app?.listed, isAway ? "away" : feed?.status, choose);
  if (wanted) drawHeading(wanted.listed?.app_name ?? wanted.id, NOTHING);
  else if (app) drawHeading(app.name, app.model.mirror);
  drawStatus(wanted ? (wanted.error ? "not attached" : "attaching") : feed?.status);
  drawScreen(wanted ? null : app);
  recorder.draw();
  if (wanted?.error && wanted.listed?.probe_status === "needs_consent")
    drawNotice(`${wanted.error.message} ${lacks("write")}`, !lacks("write") && "Send the signal and attach", () =>
      attach(wanted, true),
    );
  else if (wanted?.error) drawNotice(wanted.error.message, "Try again", () => attach(wanted));
  else if (feed?.status === "ended") drawNotice(feed.error.message, "Try again", () => attach({ id: app.id }));
  else if (feed?.error ?? listError) drawNotice((feed?.error ?? listError).message);
  else drawNotice(linkFailure, "OK", () => draw((linkFailure = "")));
});

function onChange(facets) {
  if (facets.actions) actions.draw();
  if (learned && app.actions[learned]) {
    actions.prepare(learned, {});
    learned = null;
  }
  plots.record();
  tree.draw();
  draw();
}

function show(next) {
  app?.stop();
  app = next;
  for (const panel of [plots, expressions, actions, journal, recorder]) panel.show(app);
  showConsentFor(app);
  tree.show(app?.feed.mirror ?? NOTHING);
}

function view(feed) {
  app.view(feed);
  tree.show(feed.mirror);
  onChange({ actions: true });
}

function choose(listed) {
  if (listed.app_id !== app?.id || wanted || app.feed.status === "ended") attach({ id: listed.app_id, listed });
}

// The same app keeps its plots, forms and journal, across its restarts too.
async function attach({ id, listed }, signal = false) {
  const mine = (wanted = { id, listed });
  // A restarted app is listed under a new id until it is attached.
  if (app && id !== app.id && listed?.identity !== app.listed.identity) show(null);
  sessionStorage.setItem("app", id);
  draw();
  const attached = await call("/attach", { body: { app_id: id, signal } }).catch((error) => ({ error }));
  if (wanted !== mine) return;
  if (attached.error && id === app?.id) {
    wanted = null;
    app.feed.error = attached.error;
  } else if (attached.error) {
    mine.error = attached.error;
    show(null);
  } else {
    wanted = null;
    sessionStorage.setItem("app", attached.app_id);
    if (attached.app_id === app?.id) app.listed = attached;
    else show(new App(attached, onChange));
    app.start();
    apps = apps.map((each) => (each.app_id === id ? attached : each));
  }
  draw();
}

async function poll() {
  try {
    if (await refreshHolder({ timeoutMs: POLL_MS * 2 })) actions.draw();
    ({ apps } = await call("/apps", { timeoutMs: POLL_TIMEOUT_MS }));
    listError = null;
    journal.refresh();
  } catch (error) {
    listError = error;
  }
  draw();
}

byId("view-model").addEventListener("click", () => view(app.model));
byId("view-screen").addEventListener("click", () => view(app.screen));
byId("dialog").addEventListener("click", ({ target }) => {
  if (target.dataset.accept) actions.prepare("screen.answer", { accept: target.dataset.accept });
});

show(null);
const link = await signIn();
const remembered = link.appId ?? sessionStorage.getItem("app");
linkFailure = link.failure;
await poll();
// An app that was chosen is never replaced unasked. Choosing attaches, so with none chosen only an attached one is shown.
if (remembered) attach({ id: remembered, listed: apps.find((each) => each.app_id === remembered) });
for (;;) {
  const first = !app && !wanted && apps.find((each) => each.probe_status === "active");
  if (first) choose(first);
  await pause(POLL_MS);
  if (!document.hidden) await poll();
}
