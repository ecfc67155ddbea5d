import Pantry from "./Pantry.svelte";

new Pantry({ target: document.getElementById("app") });
