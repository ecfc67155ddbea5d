let loans = [];
let nextId = 1;

const root = document.getElementById("app");
root.innerHTML = '<form><input name="tool"><button>Lend</button></form><button id="return-all">Return all</button><ul></ul>';
const [form, returnAll, list] = root.children;

function draw() {
  list.replaceChildren(...loans.map((loan) => Object.assign(document.createElement("li"), { textContent: loan.tool })));
}

function lend(tool) {
  loans.push({ id: nextId++, tool, overdue: false });
  draw();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  lend(form.tool.value);
  form.reset();
});
returnAll.addEventListener("click", () => {
  loans = [];
  draw();
});
