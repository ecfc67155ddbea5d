const load = () => JSON.parse(localStorage.getItem("bookmarks") ?? "[]");

function show() {
  document.querySelector("pre").textContent = load()
    .map((bookmark) => bookmark.caption)
    .join("\n");
}

document.getElementById("app").innerHTML = "<input><pre></pre>";
document.querySelector("input").addEventListener("change", ({ target }) => {
  localStorage.setItem("bookmarks", JSON.stringify([...load(), { caption: target.value, visits: 0 }]));
  target.value = "";
  show();
});
addEventListener("storage", show);
show();
