// Completes state keys in a text box.

import { make } from "./dom.js";
import { preview, sizeOf } from "./row.js";
import { visible } from "./values.js";

const MOST = 50;
const NAME = String.raw`[A-Za-z_$][\w$]*`;
const KEY = String.raw`${NAME}(?:\??\.${NAME}|\[\d+\]|\["(?:[^"\\]|\\.)*"\])*`;
// A whole key and the start of one more step, or the start of a root.
const TYPED = new RegExp(String.raw`(?<![\w$.\]"'])(?:(${KEY})(\.[\w$]*|\[\d*|\["[^"]*)|(${NAME}))$`);
// `inbox.emails.some(email =>`, which makes `email` stand for an item.
const CALLBACK = new RegExp(String.raw`(${KEY})\.\w+\(\s*\(?(${NAME})[\w$, ]*\)?\s*=>`, "g");

let serial = 0;

function resolve(mirror, key, before) {
  const plain = key.replaceAll("?.", ".").replace(/^before(\.|$)/, "");
  const [head] = plain.match(/^[\w$]*/);
  const callback = [...before.matchAll(CALLBACK)].findLast((found) => found[2] === head);
  const list = callback && resolve(mirror, callback[1], before.slice(0, callback.index));
  return mirror.nodes.get(list?.size ? list.children[0].key + plain.slice(head.length) : plain);
}

// What could follow the text, and how many of its characters each would replace.
export function suggest(mirror, before) {
  const [, key = "", step, root] = TYPED.exec(before) ?? [];
  const typed = step ?? root;
  const parent = typed && resolve(mirror, key, before);
  if (!parent) return { typed: "", choices: [] };
  const wanted = typed.replace(/^(\.|\["?)/, "").toLowerCase();
  const choices = parent.isList && ".length".startsWith(typed) ? [{ text: ".length", note: sizeOf(parent) }] : [];
  for (const node of parent.isList && typed[0] === "." ? [] : parent.children) {
    if (choices.length === MOST) break;
    if (
      !node.step
        .replace(/^(\.|\["?)/, "")
        .toLowerCase()
        .startsWith(wanted)
    )
      continue;
    choices.push({
      text: key && !node.depth ? `.${node.step}` : node.step,
      note: node.size ? sizeOf(node) : preview(node),
    });
  }
  return { typed, choices: choices.filter(({ text }) => text !== typed) };
}

// Gives the element that wraps the input and its list. Keys that the list uses have their default prevented.
export function completing(input, currentMirror) {
  const list = make("ul", {
    id: `completions-${++serial}`,
    class: "completions",
    role: "listbox",
    tabindex: -1,
    hidden: "",
  });
  const wrapper = make("span", { class: "completing" });
  input.replaceWith(wrapper);
  wrapper.append(input, list);
  const attributes = {
    role: "combobox",
    "aria-controls": list.id,
    "aria-expanded": false,
    autocomplete: "off",
    spellcheck: false,
  };
  for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
  let offer = { choices: [] };
  // Until the user has moved in the list, Enter means "evaluate".
  let chosen = -1;

  function show(next) {
    offer = next;
    list.hidden = !offer.choices.length;
    input.ariaExpanded = `${!list.hidden}`;
    list.replaceChildren(...offer.choices.map(option));
    choose(-1);
  }

  function option({ text, note }, index) {
    const onmousedown = (event) => {
      event.preventDefault();
      accept(index);
    };
    const parts = [make("span", {}, visible(text.replace(/^\./, ""))), make("span", { class: "preview" }, note)];
    return make("li", { id: `${list.id}-${index}`, role: "option", onmousedown }, ...parts);
  }

  function choose(index) {
    chosen = index;
    [...list.children].forEach((item, position) => (item.ariaSelected = `${position === Math.max(index, 0)}`));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function accept(index) {
    const end = input.selectionStart;
    input.setRangeText(offer.choices[index].text, end - offer.typed.length, end, "end");
    close();
  }

  const close = () => show({ choices: [] });
  input.addEventListener("input", () => show(suggest(currentMirror(), input.value.slice(0, input.selectionStart))));
  for (const name of ["blur", "click"]) input.addEventListener(name, close);
  input.addEventListener("keydown", (event) => {
    const total = offer.choices.length;
    if (!total) return;
    if (event.key === "ArrowDown") choose((Math.max(chosen, 0) + 1) % total);
    else if (event.key === "ArrowUp") choose((Math.max(chosen, 0) + total - 1) % total);
    else if ((event.key === "Tab" && !event.shiftKey) || (event.key === "Enter" && chosen >= 0))
      accept(Math.max(chosen, 0));
    else if (event.key === "Escape") close();
    else return void (/^(Enter|Arrow|Home|End)/.test(event.key) && close());
    event.preventDefault();
  });
  return wrapper;
}
