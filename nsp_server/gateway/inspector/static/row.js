// What one row of the tree holds.

import { make } from "./dom.js";
import { isControl, verbFor } from "./screen.js";
import { clip, count, isNumber, kindOf, literal, shown, visible } from "./values.js";

const CANNOT_BE_READ = ["unreadable", "unsupported"];
const PREVIEW_FIELDS = 6;
const MOST_CHARACTERS = 400;
const LEAD_CHARACTERS = 30;

export function sizeOf(node) {
  const size = Math.max(node.size, node.cut?.size ?? 0);
  return count(size, node.isList ? "item" : "key");
}

export function preview(node) {
  if (node.value !== undefined) return literal(node.value, 48);
  return node.isList ? "[…]" : "{…}";
}

function marked(text, query) {
  const start = query ? text.toLowerCase().indexOf(query) : -1;
  if (start < 0) return [text];
  const end = start + query.length;
  return [text.slice(0, start), make("mark", {}, text.slice(start, end)), text.slice(end)];
}

function valueOf({ value }, query) {
  const found = query && typeof value === "string" ? value.toLowerCase().indexOf(query) : 0;
  const text = found > 2 * LEAD_CHARACTERS ? `…${value.slice(found - LEAD_CHARACTERS)}` : value;
  return make("span", { class: `value ${kindOf(value)}` }, ...marked(literal(text, MOST_CHARACTERS), query));
}

// `button "Save"`, and then what else the control says of itself.
function controlOf(node) {
  const { role, name, ...rest } = node.data;
  const more = Object.entries(rest).map(([field, value]) => `${field}: ${literal(value, 60)}`);
  return [
    make("span", { class: "control" }, `${visible(`${role}`)} `, shown(name ?? "", 80)),
    make("span", { class: "preview" }, more.join(", ")),
  ];
}

function summaryOf(node, isOpen) {
  if (isControl(node)) return controlOf(node);
  if (!node.size && CANNOT_BE_READ.includes(node.cut?.reason)) return [];
  if (isOpen || node.isList || !node.size) return [make("span", { class: "count" }, sizeOf(node))];
  const fields = node.children
    .slice(0, PREVIEW_FIELDS)
    .map((child) => `${clip(visible(child.name), 40)}: ${preview(child)}`);
  return [make("span", { class: "preview" }, `{${fields.join(", ")}${node.size > PREVIEW_FIELDS ? ", …" : ""}}`)];
}

function cutOf({ cut }) {
  if (CANNOT_BE_READ.includes(cut.reason)) return make("span", { class: "pill warn" }, cut.reason);
  return make("button", { "data-does": "read", tabindex: -1, title: `Cut: ${cut.reason}` }, "cut · read it");
}

const button = (does, label, isPinned = false) =>
  make("button", { class: isPinned ? null : "on-hover", "data-does": does, tabindex: -1 }, label);

export function contentsOf(node, isOpen, query, isFoundRecord) {
  const isLeaf = node.value !== undefined && !node.size;
  // A search by key hides the fields that do not match, so an open item keeps its preview.
  return [
    make("span", { class: "name" }, ...marked(clip(visible(node.name), MOST_CHARACTERS), query)),
    ...(isLeaf ? [valueOf(node, query)] : summaryOf(node, isOpen && (isFoundRecord || !(query && node.parent.isList)))),
    isLeaf && node.was !== undefined && make("span", { class: "was" }, `was ${literal(node.was, 40)}`),
    node.cut && cutOf(node),
    isNumber(node.value) && button("plot", "plot"),
    isControl(node) && button("operate", `${verbFor(node)}…`),
    button("copy", "copy", isFoundRecord),
  ].filter(Boolean);
}
