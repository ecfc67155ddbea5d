<script>
  import Suggest from "./Suggest.svelte";

  let choices = $state([]);
  const turnout = $derived(choices.reduce((sum, choice) => sum + choice.votes, 0));
</script>

<Suggest onsuggest={(answer) => choices.push({ answer, votes: 0 })} />
{#each choices as choice}
  <button onclick={() => choice.votes++}>{choice.answer}: {choice.votes}</button>
{/each}
<p>{turnout} votes</p>
