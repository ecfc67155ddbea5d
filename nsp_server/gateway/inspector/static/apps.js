// The list of apps, and the heading of the one that is shown.

import { byId, make, reconcile } from "./dom.js";
import { visible } from "./values.js";

// An app's id changes when it is first attached, and a tab's pid when it navigates.
export const identityOf = (app) => app.window_id ?? `${app.pid}`;

export function drawApps(apps, current, choose) {
  const list = byId("apps");
  reconcile(list, apps, identityOf, () => make("li", {}, make("button", {}, make("b"), make("small"))));
  apps.forEach((app, index) => {
    const button = list.children[index].firstChild;
    const status = ["available", "active"].includes(app.probe_status)
      ? `pid ${app.pid}`
      : app.probe_status.replace("_", " ");
    button.onclick = () => choose(app);
    button.ariaCurrent = `${identityOf(app) === (current && identityOf(current))}`;
    button.dataset.status = app.probe_status;
    button.title = visible(app.status_detail || app.current_url || "");
    button.firstChild.textContent = visible(app.app_name);
    button.lastChild.textContent = `${app.runtime_name} · ${status}`;
  });
  byId("no-apps").hidden = apps.length > 0;
}

export function drawHeading(app, { facets, size }) {
  const facts = {
    Confidence: facets.confidence?.toFixed(2),
    Keys: facets.app_id && size.toLocaleString("en"),
    View: facets.context.view,
    Schema: facets.schema_version,
    "App id": facets.app_id,
  };
  byId("name").textContent = visible(facets.app_name ?? app.app_name);
  byId("where").textContent = visible(facets.context.url ?? "");
  const known = Object.entries(facts).filter(([, value]) => value);
  reconcile(byId("facts"), known, String, ([name, value]) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, visible(value))),
  );
}

export function drawStatus(text, tone = "") {
  const pill = byId("status");
  if (pill.textContent !== text) Object.assign(pill, { textContent: text, className: `pill ${tone}`, hidden: false });
}

export function drawNotice(message, label, onclick) {
  byId("notice").hidden = !message;
  byId("notice").replaceChildren(visible(message ?? ""), label ? make("button", { onclick }, label) : "");
}
