// What holds for the whole page: shortcuts, the theme, and one press for one intent.

import { byId } from "./dom.js";

const SHORTCUTS = { "/": "search", e: "expression", a: "action-filter", t: "tree" };

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
  // A held Enter would submit a form again and again, and then confirm it.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog"))
    return;
  const target = isTyping ? event.key === "Escape" && "tree" : SHORTCUTS[event.key];
  if (!target) return;
  if (!isTyping) event.preventDefault();
  byId(target).focus();
});

// The second half of a double click would run an action again, or press whatever has come under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("aside button, dialog button, header button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem("theme") ?? "";
byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", (dataset.theme = next === system ? "" : next));
});

// A new link opened in this tab changes only the fragment.
addEventListener("hashchange", () => location.reload());
