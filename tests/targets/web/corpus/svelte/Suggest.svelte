<script>
  let { onsuggest } = $props();
  let answer = $state("");

  function submit(event) {
    event.preventDefault();
    onsuggest(answer);
    answer = "";
  }
</script>

<form onsubmit={submit}><input bind:value={answer} /></form>
