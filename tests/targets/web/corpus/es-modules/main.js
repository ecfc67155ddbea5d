import { changes, define, glossary } from "./glossary.js";

const root = document.getElementById("app");
root.innerHTML = "<input><pre></pre>";

root.firstChild.addEventListener("change", ({ target }) => {
  define(target.value);
  target.value = "";
});

changes.addEventListener("change", () => {
  root.lastChild.textContent = [...glossary.terms.values()].map((term) => term.word).join("\n");
});
