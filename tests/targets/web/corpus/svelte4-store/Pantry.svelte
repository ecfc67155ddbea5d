<script>
  import { jars } from "./jars.js";

  function changed({ target }) {
    jars.shelve(target.value);
    target.value = "";
  }
</script>

<input on:change={changed} />
{#each $jars as jar}<p>{jar.contents}</p>{/each}
