<script>
  let shifts = [];
  let volunteer = "";
  $: open = shifts.filter((shift) => !shift.confirmed).length;

  function signUp() {
    shifts = [...shifts, { volunteer, confirmed: false }];
    volunteer = "";
  }
</script>

<form on:submit|preventDefault={signUp}><input name="volunteer" bind:value={volunteer} /></form>
{#each shifts as shift}
  <label><input type="checkbox" bind:checked={shift.confirmed} />{shift.volunteer}</label>
{/each}
<p>{open} to confirm</p>
