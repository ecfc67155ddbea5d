// The list of apps, and the heading of the one that is shown.

import { byId, make, reconcile } from "./dom.js";
import { prose, put, visible } from "./values.js";

const TONES = { live: "good", stale: "warn", reconnecting: "warn", ended: "bad", "not attached": "bad" };

// An app's id changes when it is first attached, and a tab's pid when it navigates.
const identityOf = (app) => app.window_id ?? `${app.pid}`;

// `health` is the status of the current app's feed, or "away" while the daemon does not answer.
export function drawApps(apps, current, health, choose) {
  const list = byId("apps");
  reconcile(list, apps, identityOf, () => make("li", {}, make("button", {}, make("b"), make("small"))));
  apps.forEach((app, index) => {
    const button = list.children[index].firstChild;
    const status = ["available", "active"].includes(app.probe_status)
      ? `pid ${app.pid}`
      : app.probe_status.replace("_", " ");
    button.onclick = () => choose(app);
    const isCurrent = identityOf(app) === (current && identityOf(current));
    const isDoubtful = health === "away" || (isCurrent && health && health !== "live");
    button.ariaCurrent = `${isCurrent}`;
    button.dataset.status = isDoubtful && app.probe_status === "active" ? "unknown" : app.probe_status;
    button.title = visible(app.status_detail || app.current_url || "").replaceAll("`", "");
    put(button.firstChild, app.app_name);
    put(button.lastChild, `${app.runtime_name} · ${status}`);
  });
  byId("no-apps").hidden = apps.length > 0;
}

export function drawHeading(name, { facets, size }) {
  const facts = {
    Confidence: facets.confidence?.toFixed(2),
    Keys: facets.app_id && size.toLocaleString("en"),
    View: facets.context.view,
    Schema: facets.schema_version,
    "App id": facets.app_id,
  };
  put(byId("name"), name);
  put(byId("where"), facets.context.url ?? "");
  const known = Object.entries(facts).filter(([, value]) => value);
  reconcile(byId("facts"), known, String, ([name, value]) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, visible(value))),
  );
}

export function drawStatus(status = "") {
  put(byId("status"), status);
  Object.assign(byId("status"), { className: `pill ${TONES[status] ?? ""}`, hidden: !status });
  // Values that may be out of date are dimmed.
  document.body.classList.toggle("behind", status in TONES && status !== "live");
}

export function drawNotice(message = "", label = "", onclick = null) {
  const notice = byId("notice");
  const [text, button] = notice.children;
  if (notice.message !== message) text.replaceChildren(...prose((notice.message = message)));
  put(button, label || "");
  Object.assign(button, { hidden: !label, onclick });
  notice.hidden = !message;
}
