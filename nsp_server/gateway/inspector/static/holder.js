// The key that the page holds: what it may do, and the consent that the owner gives to agents.

import { call } from "./api.js";
import { byId, reconcile, make } from "./dom.js";
import { prose, put, visible } from "./values.js";

const SCOPES = { read: "read", reversible_write: "write", irreversible_write: "irreversible" };

let holder = { name: "", scopes: [], apps: [], grants: null };
let app = null;

export const scopeFor = ({ reversibility }) => SCOPES[reversibility];

// Why the key may not do what needs this scope, or nothing.
export const lacks = (scope) =>
  holder.scopes.includes(scope) ? "" : `The key "${visible(holder.name)}" lacks the ${scope} scope.`;

// Says whether it is another key than before.
export async function refreshHolder(options) {
  const before = `${holder.name} ${holder.scopes}`;
  holder = await call("key", options);
  draw();
  return before !== `${holder.name} ${holder.scopes}`;
}

export function showConsentFor(shown) {
  app = shown;
  draw();
}

const endOfGrant = () => holder.grants?.[app?.id];

function draw() {
  const lines = [holder.scopes.join(", "), ...holder.apps.map((limit) => `only ${limit}`)];
  put(byId("holder-name"), holder.name);
  reconcile(byId("holder-rights"), lines, String, (line) => make("li", {}, visible(line)));
  const end = endOfGrant() && new Date(endOfGrant()).toLocaleTimeString("en-GB", { timeStyle: "short" });
  const button = byId("consent");
  button.hidden = !(holder.grants && app);
  put(button, end ? `Agents allowed until ${end} · Revoke` : "Allow agents…");
  button.classList.toggle("active", Boolean(end));
}

async function grant(allow) {
  try {
    holder = await call("grant", { body: { app_id: app.id, allow } });
    byId("allow").close();
  } catch (error) {
    byId("allow-error").replaceChildren(...prose(error.message));
    byId("allow").showModal();
  }
  draw();
}

byId("consent").addEventListener("click", () => {
  put(byId("allow-app"), app.name);
  byId("allow-error").replaceChildren();
  if (endOfGrant()) grant(false);
  else byId("allow").showModal();
});
byId("allow-it").addEventListener("click", () => grant(true));
