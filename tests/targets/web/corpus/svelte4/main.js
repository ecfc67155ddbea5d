import Rota from "./Rota.svelte";

new Rota({ target: document.getElementById("app") });
