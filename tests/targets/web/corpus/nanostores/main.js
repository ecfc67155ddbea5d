import { atom } from "nanostores";

const $films = atom([]);
const root = document.getElementById("app");
root.innerHTML = "<input><pre></pre>";

root.firstChild.addEventListener("change", ({ target }) => {
  $films.set([...$films.get(), { film: target.value, seen: false }]);
  target.value = "";
});
$films.subscribe((films) => (root.lastChild.textContent = films.map(({ film }) => film).join("\n")));
