// The screen's text and dialog beside its tree, and the action that goes with a control.

import { byId } from "./dom.js";
import { put } from "./values.js";

const FILLED = ["textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"];

export const isControl = (node) => node.parent.key === "screen.controls" && node.size > 0;

export function verbFor(control) {
  const role = control.children.find((child) => child.name === "role")?.value;
  return FILLED.includes(role) ? "fill" : "click";
}

export const operationFor = (control) => [`screen.${verbFor(control)}`, { target: control.name }];

export function drawScreen(app) {
  const isShown = Boolean(app) && app.feed === app.screen;
  byId("views").hidden = !app?.hasScreen;
  byId("view-model").ariaPressed = `${!isShown}`;
  byId("view-screen").ariaPressed = `${isShown}`;
  byId("screen").hidden = !isShown;
  if (!isShown) return;
  const { nodes } = app.screen.mirror;
  const own = nodes.get("screen.dialogs")?.children.find(({ key }) => nodes.get(`${key}.browser`)?.value);
  put(byId("screen-text"), (nodes.get("screen.text")?.value ?? "").replaceAll("\t", " · "));
  byId("dialog").hidden = !own;
  put(byId("dialog-text"), nodes.get(`${own?.key}.text`)?.value ?? "");
}
