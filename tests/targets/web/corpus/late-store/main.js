const root = document.getElementById("app");
root.innerHTML = "<button>Open the auction</button>";
root.firstChild.addEventListener("click", async () => (await import("./auction.jsx")).open(root));
